import { symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { TestAnki } from '../support/anki';
import { connectOverHttp, type TestClient } from '../support/client';
import { pdf, saved } from '../support/documents';

const DOCUMENT = pdf(['The kidney filters the blood']);

let anki: TestAnki;
beforeAll(async () => {
  anki = await TestAnki.start();
});

/** What each tool that takes a document's path answers. */
async function answersTo(client: TestClient, path: string): Promise<string[]> {
  const note = {
    deckName: 'Default',
    modelName: 'Basic',
    fields: { Front: 'a', Back: 'b' },
    media: [{ field: 'Back', path, page: 1 }],
  };
  const results = [
    await client.raw('readDocument', { path }),
    await client.raw('matchNotes', { path }),
    await client.raw('knownWords', { path, language: 'en' }),
    await client.raw('storeMediaFile', { filename: 'a.png', path, page: 1 }),
    await client.raw('addNote', note),
  ];
  return results.map(({ data }) => data.error ?? 'read');
}

const fromAll = (answer: string) => Array(5).fill(expect.stringContaining(answer));

it('over HTTP, reads no document without MEDIA_IMPORT_DIR', async () => {
  const client = await connectOverHttp({ ANKI_CONNECT_URL: anki.url });
  expect(await answersTo(client, saved('a.pdf', DOCUMENT))).toEqual(fromAll('Paths are off'));
});

it('over HTTP, reads documents only inside MEDIA_IMPORT_DIR', async () => {
  const [inside, outside] = [saved('a.pdf', DOCUMENT), saved('b.pdf', DOCUMENT)];
  const link = join(dirname(inside), 'link.pdf');
  symlinkSync(outside, link);
  const client = await connectOverHttp({
    ANKI_CONNECT_URL: anki.url,
    MEDIA_IMPORT_DIR: dirname(inside),
  });

  for (const path of [outside, link])
    expect(await answersTo(client, path)).toEqual(fromAll('outside MEDIA_IMPORT_DIR'));
  expect(await answersTo(client, inside)).toEqual(Array(5).fill('read'));
});
