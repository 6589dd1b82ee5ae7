import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { TestAnki } from '../support/anki';
import { connect, TestClient, startServer } from '../support/client';
import {
  atEnd,
  modeForOthers,
  png,
  PYTHON,
  scratchCollection,
  scratchFolder,
  scratchHome,
  withLibrary,
} from '../support/files';
import { enginePids, launch, overStdio, until } from '../support/program';
import { freePort, listen } from '../support/proxy';

const PASSWORD = 'correct horse';
const note = (Front: string, more = {}) => ({
  deckName: 'Default',
  modelName: 'Basic',
  fields: { Front, Back: 'b' },
  ...more,
});

/** Anki's own sync server, behind a relay that can be told to fail. */
async function syncServer() {
  const port = String(await freePort());
  const env = {
    ...process.env,
    SYNC_USER1: `me:${PASSWORD}`,
    SYNC_BASE: scratchFolder(),
    SYNC_HOST: '127.0.0.1',
    SYNC_PORT: port,
  };
  const child = spawn(PYTHON, ['-m', 'anki.syncserver'], { env, stdio: 'ignore' });
  atEnd(() => (child.kill('SIGKILL'), once(child, 'close')));
  await until(() => fetch(`http://127.0.0.1:${port}/health`).catch(() => false));

  const server: { url: string; cuts: (path: string) => unknown } = { url: '', cuts: () => false };
  const relay = createServer((incoming, outgoing) => {
    if (server.cuts(incoming.url!)) return void outgoing.destroy();
    const { url: path, method, headers } = incoming;
    const onward = request(
      { host: '127.0.0.1', port, path, method, headers, agent: false },
      (reply) => reply.pipe(outgoing.writeHead(reply.statusCode!, reply.headers)),
    );
    incoming.pipe(onward.on('error', () => outgoing.destroy()));
  });
  server.url = await listen(relay);
  return server;
}

function device() {
  const variables = { ANKI_COLLECTION: scratchCollection(), ANKI_MCP_HOME: scratchHome() };
  const shell = (args: string[], input = '') => {
    const program = launch(['sync', ...args], variables);
    program.child.stdin.end(input);
    return program.ended;
  };
  const essence = async () => {
    const anki = await TestAnki.start({ file: variables.ANKI_COLLECTION });
    return anki.essence().finally(anki.stop);
  };
  return { variables, shell, essence };
}

let server: Awaited<ReturnType<typeof syncServer>>;
const [a, b] = [device(), device()];
let onA: TestClient;
let onB: TestClient;
const fronts = async (client: TestClient) =>
  (await client.call('findNotes', { query: '', fields: ['Front'] })).notes
    .map(({ text }) => text)
    .sort();

// One story: each test goes on from the one before.
beforeAll(async () => {
  server = await syncServer();
  [onA, onB] = await Promise.all([connect(a.variables), connect(b.variables)]);
});
afterEach(() => void (server.cuts = () => false));

it('says how to sign in, and keeps nothing after a wrong password', async () => {
  expect((await onA.fails('sync')).hint).toContain('sync --login');

  expect(await a.shell(['--login', server.url], 'me\nwrong\n')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('refused'),
  });
  expect(readdirSync(a.variables.ANKI_MCP_HOME)).not.toContain('sync');
});

it('keeps only the key, and leaves the first upload to a person', async () => {
  await onA.call(
    'addNote',
    note('first', { media: [{ field: 'Back', data: png().toString('base64') }] }),
  );

  expect((await a.shell(['--login', server.url], `me\n${PASSWORD}\n`)).stdout).toContain(
    'sync --upload',
  );

  const folder = join(a.variables.ANKI_MCP_HOME, 'sync');
  const file = join(folder, readdirSync(folder)[0]!);
  expect([modeForOthers(file), Object.keys(JSON.parse(readFileSync(file, 'utf8')))]).toEqual([
    0,
    ['format', 'key', 'endpoint'],
  ]);
  expect((await onA.fails('sync')).code).toBe('conflict');
  expect(await a.shell(['--upload'])).toMatchObject({ code: 0 });
});

it('refuses to upload an empty collection over a full one, and offers the download', async () => {
  const answers = `me\n${PASSWORD}\n`;

  expect(await b.shell(['--login', server.url, '--upload'], answers)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('empty one'),
  });
  expect(await b.shell(['--login', server.url], `${answers}y\n`)).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('Download'),
  });

  expect(await fronts(onB)).toEqual(['first']);
  expect((await onB.call('getMediaFilesNames')).count).toBe(1);
});

it('brings two collections together after adds, edits, reviews, media and an undone delete', async () => {
  const { cardIds, noteId } = await onA.call('addNote', note('studied'));
  await onA.call('rate_card', { card_id: cardIds[0], rating: 4 });
  await onB.call(
    'addNote',
    note('from b', { media: [{ field: 'Back', data: png(1).toString('base64') }] }),
  );
  await onB.call('replaceInNotes', { query: 'first', find: 'first', replace: 'edited' });
  expect(await onA.call('sync')).toMatchObject({
    sent: { notes: 1, reviews: 1 },
    received: { notes: 0 },
    mediaSynced: true,
  });
  expect(await onB.call('sync')).toMatchObject({
    sent: { notes: 2 },
    received: { notes: 1, reviews: 1 },
  });

  // Twice, since it is the second deletion of a restored note that can break a sync.
  await onA.call('deleteNotes', { notes: [noteId], confirmDeletion: true });
  await onA.call('sync');
  expect((await onB.call('sync')).received.deletions).toBe(1);
  expect((await onA.call('undoChange')).differs[0]).toContain('synced');
  for (const client of [onA, onB]) await client.call('sync');

  // A deletion or a reset that has not been synced is taken back whole, and never reaches the other.
  const studied = { query: 'studied' };
  const { noteIds } = await onB.call('findNotes', studied);
  for (const [tool, more] of [
    ['deleteNotes', { confirmDeletion: true }],
    ['forgetCards', {}],
  ] as const) {
    await onB.call(tool, { ...studied, ...more });
    expect((await onB.call('undoChange')).differs).toBeUndefined();
  }
  await onB.call('sync');
  expect((await onA.call('sync')).received).toMatchObject({ deletions: 0, reviews: 0 });
  expect((await onA.call('findNotes', studied)).noteIds).toEqual(noteIds);
  await onA.call('deleteNotes', { ...studied, confirmDeletion: true });
  for (const client of [onA, onB]) await client.call('sync');
  expect(await fronts(onB)).toEqual(['edited', 'from b']);
  await onA.call('undoChange');
  for (const client of [onA, onB]) await client.call('sync');

  const [inA, inB] = await Promise.all([a.essence(), b.essence()]);
  expect(inA).toEqual(inB);
  expect([
    await fronts(onA),
    inA.media.length,
    inA.notes.flatMap(({ cards }) => cards[0].log).length,
  ]).toEqual([['edited', 'from b', 'studied'], 2, 1]);
});

it('loses nothing to a server that is out of reach, or to a sync that is killed midway', async () => {
  const { client, output } = await overStdio(['--debug'], a.variables);
  await client.call('addNote', note('patient'));

  server.cuts = () => true;
  expect(await client.fails('sync')).toMatchObject({
    code: 'ankiUnreachable',
    hint: expect.stringContaining('Nothing is lost'),
  });
  server.cuts = (path) =>
    path.includes('sanityCheck') && process.kill(enginePids(output.stderr)[0]!, 'SIGKILL');
  expect(await client.fails('sync')).toMatchObject({
    code: 'outcomeUnknown',
    hint: expect.stringContaining('sync again'),
  });
  server.cuts = () => false;
  await client.call('sync');
  await onB.call('sync');

  expect(await fronts(onB)).toEqual(['edited', 'from b', 'patient', 'studied']);
});

it('syncs by itself before the first call, after any write, after a failure, and when it stops', async () => {
  await onB.call('addNote', note('waiting'));
  await onB.call('sync');
  const auto = await startServer({
    ...a.variables,
    ANKI_MCP_AUTO_SYNC: 'true',
    ANKI_MCP_TOOLSETS: 'all',
  });
  const client = await TestClient.at(auto.url);

  expect(await fronts(client)).toContain('waiting');
  // Two devices that sync at once cut each other off, so this watches the wire.
  const paths: string[] = [];
  server.cuts = (path) => path.startsWith('/sync/') && paths.push(path) === 1;
  await client.call('decks_create', { name: 'Soon' });
  await until(() => paths.some((path) => path.endsWith('/finish')));
  await client.call('addNote', note('last'));
  await auto.close();
  await onB.call('sync');

  expect(await fronts(onB)).toContain('last');
  expect((await onB.call('listDecks')).decks).toContainEqual({ name: 'Soon' });
});

it('explains both ways of a forced full sync, and backs up the side that a person replaces', async () => {
  await onA.call('addModelField', { modelName: 'Basic', fieldName: 'Extra' });
  await onB.call('addNote', note('only on b'));
  expect((await onA.fails('sync')).hint).toMatch(/--upload.*discards.*--download.*discards/);
  await a.shell(['--upload']);

  expect((await onB.fails('sync')).hint).toContain('1 note,');
  expect((await b.shell(['--download', '--read-only'])).stderr).toContain('A full sync is blocked');
  expect(await fronts(onB)).toContain('only on b');
  const backup = /backed up in (.+)/.exec((await b.shell(['--download'])).stdout)![1];

  expect(await b.essence()).toEqual(await a.essence());
  const restore = `
col.close()
col._backend.import_collection_package(col_path=col.path, backup_path=${JSON.stringify(backup)}, media_folder=col.media.dir(), media_db=col.path + ".db")
col.reopen()
result = len(col.find_notes('"only on b"'))`;
  expect(await withLibrary(scratchCollection(), restore)).toBe(1);
});

it('never syncs the sample', async () => {
  const ANKI_MCP_HOME = scratchHome();
  const client = await connect({
    ANKI_MCP_HOME,
    ANKI_COLLECTION: join(ANKI_MCP_HOME, 'sample', 'collection.anki2'),
  });

  expect((await client.fails('sync')).error).toContain('sample');
});
