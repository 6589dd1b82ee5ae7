import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { delimiter, join } from 'node:path';
import { ENGINE_FOLDER } from '@/anki/backends/python';
import { TestAnki } from '../support/anki';
import { connect } from '../support/client';
import {
  atEnd,
  opening,
  PYTHON,
  python,
  scratchCollection,
  scratchFolder,
  scratchHome,
  withLibrary,
} from '../support/files';
import { PANIC } from '../support/panic';
import { enginePids, isRunning, overStdio, until } from '../support/program';

const note = (Front: string) => ({ deckName: 'Default', modelName: 'Basic', fields: { Front } });
const noteCount = (file: string) => withLibrary(file, 'result = col.note_count()');

it('serves two servers on one collection', async () => {
  const ANKI_COLLECTION = scratchCollection();
  const clients = await Promise.all([connect({ ANKI_COLLECTION }), connect({ ANKI_COLLECTION })]);

  await Promise.all(
    clients.flatMap((client, c) =>
      [0, 1, 2, 3, 4].map((n) => client.call('addNote', note(`${c} ${n}`))),
    ),
  );

  for (const client of clients)
    expect((await client.call('findNotes', { query: '' })).count).toBe(10);
});

it('is started again after it dies', async () => {
  const { client, output } = await overStdio(['--collection', scratchCollection(), '--debug']);
  await client.call('addNote', note('before'));
  const pid = await until(() => enginePids(output.stderr)[0]);

  process.kill(pid, 'SIGKILL');
  await until(() => !isRunning(pid));

  await client.call('addNote', note('after'));
  expect((await client.call('findNotes', { query: '' })).count).toBe(2);
});

it("lives through a panic in Anki's library, and says what happened", async () => {
  // Python runs this at its start. It makes one search panic.
  const folder = scratchFolder();
  writeFileSync(
    join(folder, 'sitecustomize.py'),
    `from anki.collection import Collection
find = Collection.find_notes
def find_or_panic(col, query, *rest, **named):
    if "boom" in query:
        ${PANIC}
    return find(col, query, *rest, **named)
Collection.find_notes = find_or_panic`,
  );
  const engine = spawn(
    PYTHON,
    ['-m', 'anki_mcp_engine', '--collection', scratchCollection(), '--backups', folder, '--port=0'],
    { env: { ...process.env, PYTHONPATH: [ENGINE_FOLDER, folder].join(delimiter) } },
  );
  atEnd(() => engine.kill());
  const { port } = JSON.parse(String((await once(engine.stdout, 'data'))[0]));
  const client = await connect({ ANKI_CONNECT_URL: `http://127.0.0.1:${port}` });
  await client.call('addNote', note('before'));

  expect((await client.fails('findNotes', { query: 'boom' })).error).toContain(
    "Anki's library failed",
  );

  await client.call('addNote', note('after'));
  expect((await client.call('findNotes', { query: '' })).count).toBe(2);
});

it('lets go of the file when idle, and takes it up again', async () => {
  const file = scratchCollection();
  const client = await connect({ ANKI_COLLECTION: file });
  await client.call('addNote', note('a'));

  await expect(noteCount(file)).rejects.toThrow('already open');
  await until(() =>
    withLibrary(file, 'result = col.decks.id("Made elsewhere")').catch(() => false),
  );

  expect((await client.call('listDecks')).total).toBe(2);
});

it.each([
  ['', ''],
  [
    ', also after a backup has dropped its lock',
    'col.decks.id("A"); open(col.path, "rb").close()\n',
  ],
])('says when desktop Anki holds the file%s, and works once it lets go', async (_, before) => {
  const file = scratchCollection();
  const holder = spawn(PYTHON, [
    '-c',
    `${opening()}${before}print("open", flush=True)\nsys.stdin.read()\ncol.close()`,
    file,
  ]);
  atEnd(() => holder.kill());
  await once(holder.stdout, 'data');
  const client = await connect({ ANKI_COLLECTION: file });

  for (const [tool, args] of [
    ['addNote', note('a')],
    ['get_due_cards', {}],
  ] as const) {
    expect(await client.fails(tool, args)).toMatchObject({
      code: 'ankiBusy',
      hint: expect.stringContaining('Desktop Anki'),
    });
  }
  holder.stdin.end();
  await once(holder, 'close');
  expect((await client.call('addNote', note('a'))).success).toBe(true);
});

it('names a file that is no collection', async () => {
  const file = scratchCollection();
  writeFileSync(file, 'shopping list '.repeat(100));

  expect((await (await connect({ ANKI_COLLECTION: file })).fails('listDecks')).error).toContain(
    'cannot be opened',
  );
});

describe('the backup', () => {
  const backupsIn = (home: string) =>
    readdirSync(home, { recursive: false }).includes('backups')
      ? readdirSync(join(home, 'backups'), { recursive: true, encoding: 'utf8' }).filter((name) =>
          name.endsWith('.colpkg'),
        )
      : [];

  it("is made before the day's first write, and holds the collection as it was", async () => {
    const [home, file] = [scratchHome(), scratchCollection()];
    await withLibrary(file, 'col.decks.id("Before")');
    const client = await connect({ ANKI_COLLECTION: file, ANKI_MCP_HOME: home });

    await client.call('get_due_cards');
    expect(backupsIn(home)).toEqual([]);
    await client.call('createDeck', { deckName: 'After' });
    await client.call('addNote', note('a'));

    expect(backupsIn(home)).toHaveLength(1);
    const restore = `
col.close()
backup = ${JSON.stringify(join(home, 'backups', backupsIn(home)[0]!))}
col._backend.import_collection_package(col_path=col.path, backup_path=backup, media_folder=col.media.dir(), media_db=col.path + ".db")
col.reopen()
result = [deck.name for deck in col.decks.all_names_and_ids()]`;
    expect(await withLibrary(scratchCollection(), restore)).toEqual(['Before', 'Default']);
  });

  it('must succeed, or nothing is written', async () => {
    const home = scratchHome();
    writeFileSync(join(home, 'backups'), 'not a folder');
    const client = await connect({ ANKI_COLLECTION: scratchCollection(), ANKI_MCP_HOME: home });

    expect((await client.fails('addNote', note('a'))).error).toContain('backup failed');
    expect((await client.call('findNotes', { query: '' })).count).toBe(0);
  });
});

it('wants a key when the server starts it, and keeps that key to itself', async () => {
  const { client, output } = await overStdio(['--collection', scratchCollection(), '--debug']);
  await client.call('listDecks');
  const [, port] = await until(() => /"port":(\d+)/.exec(output.stderr));

  await expect(new TestAnki(`http://127.0.0.1:${port}`).deckNames()).rejects.toThrow('api key');
  expect(output.stderr).not.toMatch(/[0-9a-f]{64}/);
});

it.each([{ host: 'evil.example' }, { origin: 'https://evil.example' }])(
  'refuses a request with %j',
  async (headers) => {
    const { url } = await TestAnki.start();

    const [response] = await once(
      request(url, { method: 'POST', headers }).end('{"action":"deckNames"}'),
      'response',
    );

    expect(response.resume().statusCode).toBe(403);
  },
);

it('reads the queue without changing the collection or its selected deck', async () => {
  const file = scratchCollection();
  const state = 'result = [col.mod, col.decks.selected()]';
  await withLibrary(file, 'col.decks.id("A"); col.decks.select(col.decks.id("B"))');
  const before = await withLibrary(file, state);
  const anki = await TestAnki.start({ file });

  await (await connect({ ANKI_CONNECT_URL: anki.url })).call('get_due_cards', { deck: 'A' });
  await anki.stop();

  expect(await withLibrary(file, state)).toEqual(before);
});

it('makes a new collection although its file is locked for a moment, as on Windows', async () => {
  const file = join(scratchFolder(), 'collection.anki2');
  const script = `
import sys, anki.collection, anki.lang
from pathlib import Path
from unittest.mock import patch
from anki_mcp_engine.headless.collection_file import CollectionFile
anki.lang.set_lang("en")
replace, locks = Path.replace, [PermissionError(), PermissionError()]
def locked(source, target):
    if locks: raise locks.pop()
    return replace(source, target)
with patch.object(Path, "replace", locked):
    CollectionFile(Path(sys.argv[1])).create_if_missing(lambda col: col.decks.id("Filled"))
print(len(locks))`;

  expect((await python(['-c', script, file])).trim()).toBe('0');
  expect(await withLibrary(file, 'result = col.decks.by_name("Filled")["name"]')).toBe('Filled');
});
