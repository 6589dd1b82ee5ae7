import { ConfigError } from '@/config/config';

/** The version of the data in a store, and in a credentials file. */
export const FORMAT = 1;

export function checkFormat(found: unknown, what: string): void {
  if (found === FORMAT) return;
  throw new ConfigError(
    Number.isInteger(found) && (found as number) > FORMAT
      ? `${what} was written by a newer anki-mcp. Update this one.`
      : `${what} is damaged: it has no format version.`,
  );
}
