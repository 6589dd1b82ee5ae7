import { TestAnki } from '../support/anki';
import { connect, ERAS, type TestClient } from '../support/client';
import { png } from '../support/files';
import { launch, overStdio } from '../support/program';

const MB = 1024 * 1024;
const note = (fields) => ({ deckName: 'Default', modelName: 'Basic', fields });
const numbers = (count) => Array.from({ length: count }, (_, index) => index + 1);
const LONG = 'x'.repeat(2_000_001);

let anki: TestAnki;
let client: TestClient;
beforeAll(async () => {
  anki = await TestAnki.start({ classic: true });
  client = await connect({ ANKI_CONNECT_URL: anki.url });
});
afterEach(() => anki.empty());

// An item that is wrong shows that the list is refused before its items are looked at.
it.each<[string, string, () => object]>([
  ['addNotes', 'notes has 1001 items', () => ({ notes: Array(1001).fill({ wrong: 1 }) })],
  ['deleteNotes', 'notes has 100001 items', () => ({ notes: numbers(100_001) })],
  ['addTags', 'tags has 100001 items', () => ({ query: '', tags: numbers(100_001).join(' ') })],
  ['addNote', 'fields has 100001 items', () => note({ ...numbers(100_001) })],
  ['addNote', 'fields.Front has 2000001 characters', () => note({ Front: LONG })],
  ['addNote', 'fields.content has 2000001 characters', () => note({ content: LONG })],
  ['findNotes', 'query has 2000001 characters', () => ({ query: LONG })],
])('%s names the limit when %s', async (tool, problem, args) => {
  const { error } = await client.fails(tool, args());

  expect(error).toMatch(new RegExp(`^${problem}, and the limit is \\d+\\.$`));
});

it('takes a file that is longer than a text may be', async () => {
  const bytes = Buffer.concat([png(), Buffer.alloc(2 * MB)]);
  const media = [{ field: 'Back', filename: 'a.png', data: bytes.toString('base64') }];

  await client.call('addNote', { ...note({ Front: 'a' }), media });

  expect((await anki.file('a.png'))!.equals(bytes)).toBe(true);
});

it.each(ERAS)('refuses a %s request of 40 MB over stdio, and goes on serving', async (era) => {
  const { client } = await overStdio(['-a', anki.url], {}, era);

  const huge = client.raw('storeMediaFile', { filename: 'a.png', data: 'A'.repeat(40 * MB) });

  await expect(huge).rejects.toThrow('at most 32 MB');
  await client.call('storeMediaFile', { filename: 'b.png', data: png().toString('base64') });
  expect(await anki.files()).toEqual(['b.png']);
});

it('refuses too much on the standard input of `call` before it ends', async () => {
  const { child, ended } = launch(['call', 'addNote', '-', '-a', anki.url]);

  child.stdin.on('error', () => undefined).write(Buffer.alloc(33 * MB, ' '));

  expect(await ended).toMatchObject({ code: 1, stdout: expect.stringContaining('at most 32 MB') });
});
