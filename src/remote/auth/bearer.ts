import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { SCOPE } from './site';

export const RESOURCE_METADATA_PATH = '/.well-known/oauth-protected-resource';
export const TOKEN_REQUIRED = 'This needs a valid token in the Authorization header.';

export function bearerToken({ headers }: IncomingMessage): string | undefined {
  return /^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1];
}

export function isSameToken(given: string, expected: string): boolean {
  const digest = (token: string): Buffer => createHash('sha256').update(token).digest();
  return timingSafeEqual(digest(given), digest(expected));
}

/** The `WWW-Authenticate` header of a 401. Given an address, it leads a client to our OAuth. */
export function challenge(request: IncomingMessage, address?: string): string {
  const parts = ['realm="anki-mcp"'];
  if (bearerToken(request)) parts.push('error="invalid_token"');
  if (address) {
    const { origin, pathname } = new URL(address);
    const metadata = origin + RESOURCE_METADATA_PATH + pathname.replace(/\/$/, '');
    parts.push(`resource_metadata="${metadata}"`, `scope="${SCOPE}"`);
  }
  return `Bearer ${parts.join(', ')}`;
}
