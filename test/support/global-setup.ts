import { join } from 'node:path';
import { ensurePython } from '@/anki/engine/python';

/** Installs Anki's library once for all tests, and keeps them off a collection that is in use. */
export default async () => {
  process.env.TEST_PYTHON = await ensurePython({
    home: join(__dirname, '..', '..', '.cache'),
    environment: process.env,
    onProgress: console.log,
  });

  const url = process.env.ANKI_TEST_URL;
  if (!url) return;
  const body = JSON.stringify({ action: 'findNotes', version: 6, params: { query: 'deck:*' } });
  const { result } = (await (await fetch(url, { method: 'POST', body })).json()) as any;
  if (result?.length !== 0) throw new Error('ANKI_TEST_URL must lead to an empty collection.');
};
