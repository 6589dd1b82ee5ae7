import type { LoggerService } from '@nestjs/common';
import pino from 'pino';

const secrets = new Set<string>();

/** From now on this value is blanked wherever it appears in a log line. */
export function keepSecret(secret: string | undefined): void {
  if (secret) secrets.add(JSON.stringify(secret).slice(1, -1));
}

function redact(line: string): string {
  return [...secrets].reduce((text, secret) => text.replaceAll(secret, '[secret]'), line);
}

/** Writes to stderr, because stdout may carry the protocol. */
export const log = pino({ base: null, hooks: { streamWrite: redact } }, process.stderr);

export const nestLogger: LoggerService = {
  log: (message: unknown) => log.debug(message),
  warn: (message: unknown) => log.warn(message),
  error: (message: unknown, detail: unknown) => log.error({ err: detail }, String(message)),
};
