import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { ENGINE_FOLDER, ensurePython } from '@/anki/backends/python';
import { PACKAGE_ROOT } from '@/core/package';
import { DECLARATIONS } from '@/mcp/catalog';
import { outputSchemaOf } from '@/mcp/kit/schemas';
import { OLDEST_LIBRARY } from './oldest-library';

/** Written once, so that no test file has to load the server's source. */
function writeOutputSchemas() {
  const file = join(PACKAGE_ROOT, 'dev', 'output-schemas.json');
  const schemas = DECLARATIONS.map((tool) => [tool.name, z.toJSONSchema(outputSchemaOf(tool))]);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, JSON.stringify(Object.fromEntries(schemas)));
  return file;
}

/** Installs Anki's library once for all tests, and keeps them off a collection that is in use. */
export default async () => {
  process.env.TEST_OUTPUT_SCHEMAS = writeOutputSchemas();
  const home = join(PACKAGE_ROOT, '.cache');
  const options = { home, environment: process.env, onProgress: console.log };
  process.env.TEST_PYTHON = await ensurePython(options);
  await ensurePython({ ...options, requirements: OLDEST_LIBRARY });
  // Where PYTHONDONTWRITEBYTECODE is set, each engine would compile its source again.
  const engine = join(ENGINE_FOLDER, 'anki_mcp_engine');
  execFileSync(process.env.TEST_PYTHON, ['-m', 'compileall', '-q', engine]);

  const url = process.env.ANKI_TEST_URL;
  if (!url) return;
  const body = JSON.stringify({ action: 'findNotes', version: 6, params: { query: 'deck:*' } });
  const { result } = (await (await fetch(url, { method: 'POST', body })).json()) as any;
  if (result?.length !== 0) throw new Error('ANKI_TEST_URL must lead to an empty collection.');
};
