import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT, VERSION } from '@/core/package';
import { DECLARATIONS } from '@/mcp/catalog';

const read = (name: string): string => readFileSync(join(PACKAGE_ROOT, name), 'utf8');

/** The bundle's manifest, with today's version and tools. */
export function manifest(): string {
  const tools = DECLARATIONS.filter(({ appOnly }) => !appOnly).map(({ name, description }) => ({
    name,
    description,
  }));
  const kept = JSON.parse(read('manifest.json')) as object;
  return `${JSON.stringify({ ...kept, version: VERSION, tools }, null, 2)}\n`;
}

export function registryEntry(): string {
  const text = read('server.json');
  return text.replaceAll((JSON.parse(text) as { version: string }).version, VERSION);
}
