import { availableParallelism, homedir } from 'node:os';
import { resolve } from 'node:path';
import envPaths from 'env-paths';
import { z } from 'zod';
import { isLoopback } from './loopback';

export const TOOLSETS = [
  'study',
  'notes',
  'cards',
  'decks',
  'tags',
  'media',
  'noteTypes',
  'stats',
  'history',
  'system',
  'gui',
  'api',
] as const;
export type Toolset = (typeof TOOLSETS)[number];

const list = z
  .string()
  .transform((text) => text.split(',').flatMap((item) => item.trim() || []))
  .default([]);

const wholeNumber = (min: number, max: number, unit = ''): z.ZodCoercedNumber =>
  z.coerce
    .number({ error: `expected a whole number from ${min} to ${max}${unit}` })
    .int()
    .min(min)
    .max(max);

// A client's settings file is not a shell, so nothing has expanded `~` yet.
const path = z.string().transform((text) => resolve(text.replace(/^~(?=$|[\\/])/, homedir)));

const ankiUrl = z
  .url({
    protocol: /^https?$/,
    error: 'expected an address like http://127.0.0.1:8765',
    abort: true,
  })
  .transform((text) => new URL(text))
  .refine((url) => !url.username && !url.password, 'put the key in ANKI_CONNECT_API_KEY instead')
  .transform((url) => {
    // AnkiConnect listens on IPv4 alone, and `localhost` may resolve to ::1.
    if (url.hostname === 'localhost') url.hostname = '127.0.0.1';
    return url.href.replace(/(\/api\/v1)?\/?$/, '');
  });

/** Tokens and passphrases travel to this address, so it needs TLS unless it is on this computer. */
const secureUrl = (protocol: RegExp, example: string): z.ZodType<URL, string> =>
  z
    .url({ protocol, error: `expected an address like ${example}`, abort: true })
    .transform((text) => new URL(text))
    .refine(
      (url) => !url.username && !url.password && !url.search && !url.hash,
      `expected a bare address like ${example}`,
    )
    .refine(
      (url) => /^(https|wss):/.test(url.protocol) || isLoopback(url.hostname),
      `beyond this computer it needs TLS, like ${example}`,
    );

const publicUrl = secureUrl(/^https?$/, 'https://anki.example.com')
  .refine((url) => url.pathname === '/', 'expected an address with no path')
  .transform((url) => url.origin);

const relayUrl = secureUrl(/^(ws|http)s?$/, 'wss://relay.example.com').transform((url) =>
  url.href.replace(/^http/, 'ws').replace(/\/$/, ''),
);

const switchedOn = z.stringbool({ error: 'expected true or false' }).default(false);

const readOnly = z
  .union([z.literal('strict'), z.stringbool()], { error: 'expected true, false or strict' })
  .transform((value) => (value === 'strict' ? value : value ? 'on' : 'off'));

export const settings = z.object({
  port: wholeNumber(0, 65535).default(3000),
  host: z.string().default('127.0.0.1'),
  allowedHosts: list,
  allowedOrigins: list,
  sessionIdleSeconds: wholeNumber(1, 604_800).default(3600),
  authToken: z
    .string()
    .regex(/^[!-~]+$/, 'expected ASCII with no spaces')
    .optional(),
  oauth: switchedOn,
  noAuth: switchedOn,
  ngrok: switchedOn,
  passphrase: z.string().min(12, 'expected at least 12 characters').optional(),
  publicUrl: publicUrl.optional(),
  tokenSeconds: wholeNumber(1, 86_400).default(3600),
  clientHosts: list,
  tunnel: relayUrl.optional(),
  tunnelClientId: z.string().default('ankimcp-cli'),
  heartbeatSeconds: wholeNumber(1, 30).default(15),
  // Other programs use this variable too, so only the relay may object to its value.
  redisUrl: z.string().optional(),
  nodeUrl: z
    .url({ protocol: /^http$/, error: 'expected an address like http://10.0.0.2:3000' })
    .optional(),
  ankiConnect: ankiUrl.optional(),
  apiKey: z.string().optional(),
  apiVersion: wholeNumber(5, 99).default(6),
  timeoutMs: wholeNumber(1, 3_600_000, ' milliseconds').default(20_000),
  readOnly: readOnly.default('off'),
  logLevel: z
    .string()
    .toLowerCase()
    .pipe(z.enum(['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent']))
    .default('info'),
  mediaAllowedTypes: list,
  mediaImportDir: path.optional(),
  mediaAllowedHosts: list,
  collection: path.optional(),
  backend: z.enum(['desktop', 'embedded', 'auto']).optional(),
  autoSync: switchedOn,
  syncQuietSeconds: wholeNumber(0, 86_400).default(300),
  syncUrl: z
    .url({ protocol: /^https?$/, error: 'expected an address like https://sync.example.com' })
    .optional(),
  syncUsername: z.string().optional(),
  syncPassword: z.string().optional(),
  matchByMeaning: z.stringbool({ error: 'expected true or false' }).default(true),
  modelThreads: wholeNumber(1, 16).default(() =>
    Math.min(Math.ceil(availableParallelism() / 3), 4),
  ),
  modelHub: z
    .url({ protocol: /^https?$/, error: 'expected an address like https://models.example.com' })
    .transform((url) => url.replace(/\/+$/, ''))
    .optional(),
  toolsets: list.pipe(z.array(z.enum([...TOOLSETS, 'core', 'default', 'all']))),
  include: list,
  exclude: list,
  enable: list,
  home: path.default(() => envPaths('anki-mcp', { suffix: '' }).data),
});

export type Setting = keyof typeof settings.shape;

export const VARIABLES: Record<Setting, string> = {
  port: 'PORT',
  host: 'HOST',
  allowedHosts: 'ALLOWED_HOSTS',
  allowedOrigins: 'ALLOWED_ORIGINS',
  sessionIdleSeconds: 'ANKI_MCP_SESSION_IDLE_SECONDS',
  authToken: 'ANKI_MCP_AUTH_TOKEN',
  oauth: 'ANKI_MCP_OAUTH',
  noAuth: 'ANKI_MCP_NO_AUTH',
  ngrok: 'ANKI_MCP_NGROK',
  passphrase: 'ANKI_MCP_PASSPHRASE',
  publicUrl: 'ANKI_MCP_PUBLIC_URL',
  tokenSeconds: 'ANKI_MCP_TOKEN_SECONDS',
  clientHosts: 'ANKI_MCP_CLIENT_HOSTS',
  tunnel: 'TUNNEL_SERVER_URL',
  tunnelClientId: 'TUNNEL_AUTH_CLIENT_ID',
  heartbeatSeconds: 'ANKI_MCP_HEARTBEAT_SECONDS',
  redisUrl: 'REDIS_URL',
  nodeUrl: 'ANKI_MCP_NODE_URL',
  ankiConnect: 'ANKI_CONNECT_URL',
  apiKey: 'ANKI_CONNECT_API_KEY',
  apiVersion: 'ANKI_CONNECT_API_VERSION',
  timeoutMs: 'ANKI_CONNECT_TIMEOUT',
  readOnly: 'READ_ONLY',
  logLevel: 'LOG_LEVEL',
  mediaAllowedTypes: 'MEDIA_ALLOWED_TYPES',
  mediaImportDir: 'MEDIA_IMPORT_DIR',
  mediaAllowedHosts: 'MEDIA_ALLOWED_HOSTS',
  collection: 'ANKI_COLLECTION',
  backend: 'ANKI_MCP_BACKEND',
  autoSync: 'ANKI_MCP_AUTO_SYNC',
  syncQuietSeconds: 'ANKI_MCP_SYNC_QUIET_SECONDS',
  syncUrl: 'ANKI_MCP_SYNC_URL',
  syncUsername: 'ANKI_MCP_SYNC_USERNAME',
  syncPassword: 'ANKI_MCP_SYNC_PASSWORD',
  matchByMeaning: 'ANKI_MCP_MATCH_BY_MEANING',
  modelThreads: 'ANKI_MCP_MODEL_THREADS',
  modelHub: 'HF_ENDPOINT',
  toolsets: 'ANKI_MCP_TOOLSETS',
  include: 'ANKI_MCP_INCLUDE',
  exclude: 'ANKI_MCP_EXCLUDE',
  enable: 'ANKI_MCP_ENABLE',
  home: 'ANKI_MCP_HOME',
};
