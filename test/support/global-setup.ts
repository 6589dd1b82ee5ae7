import { join } from 'node:path';
import { ensurePython } from '@/anki/engine/python';

/** The pins of the oldest Anki that is supported. */
export const OLDEST_LIBRARY = 'requirements-oldest.txt';

/** Installs Anki's library once for all tests, and keeps them off a collection that is in use. */
export default async () => {
  const home = join(__dirname, '..', '..', '.cache');
  const options = { home, environment: process.env, onProgress: console.log };
  process.env.TEST_PYTHON = await ensurePython(options);
  await ensurePython({ ...options, requirements: OLDEST_LIBRARY });

  const url = process.env.ANKI_TEST_URL;
  if (!url) return;
  const body = JSON.stringify({ action: 'findNotes', version: 6, params: { query: 'deck:*' } });
  const { result } = (await (await fetch(url, { method: 'POST', body })).json()) as any;
  if (result?.length !== 0) throw new Error('ANKI_TEST_URL must lead to an empty collection.');
};
