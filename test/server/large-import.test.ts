import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { TestAnki } from '../support/anki';
import { scratchFolder } from '../support/files';
import { overStdio } from '../support/program';

it('refuses a file of ten million rows in a heap that could never hold them', async () => {
  const anki = await TestAnki.start();
  const path = join(scratchFolder(), 'huge.csv');
  writeFileSync(path, Buffer.alloc(40_000_000, 'a,b\n'));
  const { client } = await overStdio([], {
    ANKI_CONNECT_URL: anki.url,
    NODE_OPTIONS: '--max-old-space-size=150',
  });

  const { error } = await client.fails('importNotes', { path, deckName: 'Default' });

  expect([error, await anki.noteIds()]).toEqual([
    expect.stringContaining('at most 100000 rows'),
    [],
  ]);
});
