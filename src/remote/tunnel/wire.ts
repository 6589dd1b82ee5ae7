import type { RawData } from 'ws';
import { z } from 'zod';
import { MAX_REQUEST_BYTES } from '@/mcp/transports/limits';

/** A body is a string inside a message, where escaping can double it. */
export const MAX_MESSAGE_BYTES = 2 * MAX_REQUEST_BYTES + 65_536;

/**
 * Our addition to the format: `response_start`, `response_chunk`, `response_end` and `cancel`.
 * A tunnel announces it in this header, and the relay in `tunnel_established`.
 */
export const STREAMING = 'streaming';
export const FEATURES_HEADER = 'anki-mcp-features';

export const CLOSE = {
  signInFailed: 4001,
  revoked: 4002,
  signInRefused: 4003,
  accountRemoved: 4004,
  replaced: 4005,
  unavailable: 4008,
  shuttingDown: 4009,
} as const;

const requestId = z.string();
const body = z.string().nullish();
const headers = z.record(z.string(), z.unknown()).default({}).transform(mcpHeaders);
const head = { requestId, statusCode: z.int().min(200).max(599), headers };
const timestamp = z.unknown().optional();

export const fromRelay = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('tunnel_established'),
    url: z.string(),
    features: z.array(z.string()).default([]),
  }),
  z.object({
    type: z.literal('request'),
    requestId,
    method: z.string(),
    path: z.string(),
    headers,
    body,
  }),
  z.object({ type: z.literal('cancel'), requestId }),
  z.object({ type: z.literal('ping'), timestamp }),
  z.object({ type: z.literal('error'), code: z.unknown().optional(), message: z.string() }),
]);

export const fromTunnel = z.discriminatedUnion('type', [
  z.object({ type: z.literal('response'), ...head, body }),
  z.object({ type: z.literal('response_start'), ...head }),
  z.object({ type: z.literal('response_chunk'), requestId, body: z.string() }),
  z.object({ type: z.literal('response_end'), requestId }),
  z.object({ type: z.literal('pong'), timestamp }),
]);

export type FromRelay = z.output<typeof fromRelay>;
export type FromTunnel = z.output<typeof fromTunnel>;
export type RelayedRequest = Extract<FromRelay, { type: 'request' }>;

/** Undefined for junk, and for a type that a newer version has added. */
export function decode<T>(schema: z.ZodType<T>, data: RawData): T | undefined {
  try {
    return schema.parse(JSON.parse((data as Buffer).toString()));
  } catch {
    return undefined;
  }
}

/** Only what MCP needs crosses the tunnel: never a token, a cookie or a redirect. */
export function mcpHeaders(all: Record<string, unknown>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(all).flatMap(([name, value]) =>
      /^(accept|allow|content-type|last-event-id|mcp-[\w-]+)$/i.test(name) &&
      typeof value === 'string' &&
      /^[ -~]*$/.test(value)
        ? [[name.toLowerCase(), value]]
        : [],
    ),
  );
}

export function isEventStream(headers: Record<string, string>): boolean {
  return headers['content-type']?.startsWith('text/event-stream') ?? false;
}
