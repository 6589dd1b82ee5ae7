import { ConfigError } from '@/config/config';

/**
 * The steps that bring stored data from the format `found` up to date. `migrations[0]` leads from
 * format 1 to format 2, so the current format is one more than their number.
 */
export function migrationsFrom<Step>(found: unknown, migrations: Step[], what: string): Step[] {
  if (typeof found !== 'number' || !Number.isInteger(found) || found < 1) {
    throw new ConfigError(`${what} is damaged: it has no format version.`);
  }
  if (found > currentFormat(migrations)) {
    throw new ConfigError(`${what} was written by a newer anki-mcp. Update this one.`);
  }
  return migrations.slice(found - 1);
}

export function currentFormat(migrations: unknown[]): number {
  return migrations.length + 1;
}
