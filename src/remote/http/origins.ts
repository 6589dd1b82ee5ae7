import type { IncomingMessage, ServerResponse } from 'node:http';
import { localhostAllowedOrigins, validateOriginHeader } from '@modelcontextprotocol/server';
import type { Config } from '@/config/config';

export const ORIGIN_REFUSAL =
  'This Origin is not allowed. ALLOWED_ORIGINS lists the ones that are.';

export const PREFLIGHT_HEADERS = {
  'Access-Control-Allow-Methods': 'GET, POST, DELETE',
  'Access-Control-Allow-Headers': '*, Authorization',
};

/** True if there is no Origin, or it is local or listed. Sets the CORS headers for such an origin. */
export function checkOrigin(
  { allowedOrigins }: Config,
  { headers: { origin } }: IncomingMessage,
  response: ServerResponse,
): boolean {
  if (!origin) return true;
  // Whole origins, and bare host names that stand for any scheme and port.
  const listed = allowedOrigins.map((allowed) => allowed.toLowerCase().replace(/\/$/, ''));
  const allowed = [...localhostAllowedOrigins(), ...listed];
  if (!allowed.includes(origin) && !validateOriginHeader(origin, allowed).ok) return false;
  response
    .setHeader('Access-Control-Allow-Origin', origin)
    .setHeader('Access-Control-Expose-Headers', '*')
    .setHeader('Vary', 'Origin');
  return true;
}
