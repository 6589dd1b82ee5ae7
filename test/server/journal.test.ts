import { cpSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { JournalFolder } from '@/changes/journal-folder';
import { TestAnki } from '../support/anki';
import { connect, ERAS, startServer } from '../support/client';
import {
  atEnd,
  modeForOthers,
  png,
  scratchCollection,
  scratchFolder,
  scratchHome,
} from '../support/files';
import { isRunning, overStdio, until } from '../support/program';
import { Proxy } from '../support/proxy';

const batch = (count: number) => ({
  deckName: 'Default',
  modelName: 'Basic',
  notes: Array.from({ length: count }, (_, i) => ({ fields: { Front: `word ${i}` } })),
});
const journalIn = (home: string) => join(home, 'journal', readdirSync(join(home, 'journal'))[0]!);

let anki: TestAnki;
let variables: { ANKI_CONNECT_URL: string; ANKI_MCP_HOME: string };
beforeAll(async () => void (anki = await TestAnki.start({ classic: true })));
beforeEach(async () => {
  await anki.empty();
  variables = { ANKI_CONNECT_URL: anki.url, ANKI_MCP_HOME: scratchHome() };
});

/** Kills a server once Anki has taken the first chunk of a call. */
async function killedDuring(action: string, tool: string, args: object) {
  const proxy = await Proxy.before(anki.url);
  const { client, pid } = await overStdio([], { ...variables, ANKI_CONNECT_URL: proxy.url });
  proxy.once(action, async ({ forward }) => [await forward(), process.kill(pid, 'SIGKILL')]);
  await expect(client.call(tool, args)).rejects.toThrow('closed');
  await until(() => !isRunning(pid));
}

it('shows a call that kill -9 cut short, and undoes the half that was made', async () => {
  const { noteId: twin } = await anki.add('Default', { Front: 'word 0' });
  await killedDuring('addNote', 'addNotes', { ...batch(60), allowDuplicate: true });
  expect(await anki.noteIds()).toHaveLength(26);

  const proxy = await Proxy.before(anki.url);
  const asked: number[] = [];
  proxy.fault = ({ actions, forward }) => {
    for (const { action, params } of actions)
      if (action === 'notesInfo') asked.push(...(params.notes ?? []));
    return forward();
  };
  const made = await anki.noteIds();
  const { client } = await overStdio([], { ...variables, ANKI_CONNECT_URL: proxy.url });

  expect((await client.call('listChanges')).changes).toMatchObject([
    { tool: 'addNotes', interrupted: true },
  ]);
  expect(await client.call('undoChange')).toMatchObject({ restored: 25 });
  expect(await anki.noteIds()).toEqual([twin]);
  expect(asked.filter((id) => !made.includes(id))).toEqual([]);
});

it('restores no note twice after an undo was cut short', async () => {
  const client = await connect(variables);
  await client.call('addNotes', batch(40));
  const before = await anki.essence();
  const { changeId } = await client.call('deleteNotes', { query: 'deck:*', confirmDeletion: true });
  await killedDuring('importPackage', 'undoChange', { changeId });

  const { hint } = await client.fails('undoChange', { changeId });
  await client.call('undoChange', { changeId: hint!.split(' ')[1] });
  await client.call('undoChange', { changeId });

  expect(await anki.essence()).toEqual(before);
});

it('restores no note twice when another server undoes the same deletion meanwhile', async () => {
  const proxy = await Proxy.before(anki.url);
  const quick = await connect(variables);
  const slow = await connect({ ...variables, ANKI_CONNECT_URL: proxy.url });
  await quick.call('addNotes', batch(3));
  const before = await anki.essence();
  const { changeId } = await quick.call('deleteNotes', { query: 'deck:*', confirmDeletion: true });
  proxy.once('notesInfo', ({ forward }) => quick.call('undoChange', { changeId }).then(forward));

  expect((await slow.fails('undoChange', { changeId })).code).toBe('conflict');

  expect((await slow.call('undoChange', { changeId })).restored).toBe(0);
  expect(await anki.essence()).toEqual(before);
  expect((await slow.call('listChanges')).total).toBe(3);
});

it("is shared by two servers, and each client's latest change is its own", async () => {
  const [a, b, idle] = await Promise.all([
    connect(variables),
    connect(variables),
    connect(variables),
  ]);
  await Promise.all([
    a.call('createDeck', { deckName: 'A' }),
    b.call('createDeck', { deckName: 'B' }),
  ]);

  expect((await idle.fails('undoChange')).code).toBe('notFound');
  await a.call('undoChange');

  expect(await anki.deckNames()).toEqual(['B', 'Default']);
  expect((await idle.call('listChanges')).total).toBe(3);
});

it('brings back no burial that the end of the day would have ended', async () => {
  const client = await connect(variables);
  const { cardId } = await anki.add('Default', 'a');
  await anki.setCard(cardId, { queue: -3 });
  const { changeId } = await client.call('suspend', { cards: [cardId] });
  const file = join(journalIn(variables.ANKI_MCP_HOME), changeId, 'entry.jsonl');
  writeFileSync(
    file,
    readFileSync(file, 'utf8').replace(/"at":\d+/, `"at":${Date.now() - 86_400_000}`),
  );

  await client.call('undoChange');

  expect((await anki.card(cardId)).queue).toBe(0);
});

it('is never applied to another collection, not even at the same path', async () => {
  const file = scratchCollection();
  const first = await TestAnki.start({ file });
  const client = await connect({ ...variables, ANKI_CONNECT_URL: first.url });
  await first.add('Default', 'a');
  const { changeId } = await client.call('deleteNotes', { query: 'a', confirmDeletion: true });
  await first.stop();
  rmSync(file);

  for (const other of [anki, await TestAnki.start({ file })]) {
    const stranger = await connect({ ...variables, ANKI_CONNECT_URL: other.url });
    expect((await stranger.fails('undoChange', { changeId })).code).toBe('notFound');
    expect([(await stranger.call('listChanges')).changes, await other.noteIds()]).toEqual([[], []]);
  }
});

it('is private to the user, and passes over an entry that is damaged or of a later format', async () => {
  const client = await connect(variables);
  await anki.store('a.png', png());
  const { changeId } = await client.call('deleteMediaFile', { filename: 'a.png' });
  const journal = journalIn(variables.ANKI_MCP_HOME);
  const paths = readdirSync(journal, { recursive: true, encoding: 'utf8' });
  expect(paths.map((path) => modeForOthers(join(journal, path)))).toEqual([0, 0, 0]);

  const entry = readFileSync(join(journal, changeId, 'entry.jsonl'), 'utf8');
  for (const [id, text] of [
    ['zz1', '{"form'],
    ['zz2', entry.replace('"format":1', '"format":2')],
  ] as const) {
    cpSync(join(journal, changeId), join(journal, id), { recursive: true });
    writeFileSync(join(journal, id, 'entry.jsonl'), text);
  }

  expect((await client.call('listChanges')).changes).toMatchObject([{ changeId }]);
});

it('must take a write before Anki does', async () => {
  writeFileSync(join(variables.ANKI_MCP_HOME, 'journal'), 'not a folder');

  expect((await (await connect(variables)).fails('addNotes', batch(1))).error).toContain('journal');
  expect(await anki.noteIds()).toEqual([]);
});

it('is bounded in age and in size, and loses its oldest entries first', async () => {
  const folder = new JournalFolder(scratchFolder());
  const daysAgo = (days: number) => Date.now() - days * 86_400_000;
  const entries = {
    a: { at: daysAgo(91) },
    b: { at: daysAgo(89) },
    c: { at: daysAgo(2), rating: 1 },
    d: { at: daysAgo(1) },
    e: { at: daysAgo(0) },
  };
  for (const [id, header] of Object.entries(entries)) {
    await folder.write({
      header: { format: 1, id, ...header } as any,
      names: {} as any,
      changes: [],
    });
  }

  await folder.prune();
  expect(await folder.ids()).toEqual(['e', 'd', 'b']);

  writeFileSync(join(folder.path, 'd', 'media'), '');
  truncateSync(join(folder.path, 'd', 'media'), 2 ** 30);
  await folder.prune();
  expect(await folder.ids()).toEqual(['e']);
});

describe.each(ERAS)('a %s client that can ask its user', (era) => {
  it.each([
    ['accept', 0],
    ['decline', 1],
  ] as const)('is asked before text is lost, and on %s leaves %i notes', async (action, left) => {
    await anki.add('Default', 'a');
    const mode = era === '2026' ? { pin: '2026-07-28' } : 'legacy';
    const client = new Client(
      { name: 'test', version: '1' },
      { capabilities: { elicitation: {} }, versionNegotiation: { mode } },
    );
    const asked: string[] = [];
    client.setRequestHandler(
      'elicitation/create',
      ({ params }) => (asked.push(params.message), { action, content: {} }),
    );
    await client.connect(
      new StreamableHTTPClientTransport(new URL((await startServer(variables)).url)),
    );
    atEnd(() => client.close());

    await client.callTool({ name: 'addTags', arguments: { query: 'a', tags: 'x' } });
    const { isError } = await client.callTool({
      name: 'deleteNotes',
      arguments: { query: 'a', confirmDeletion: true },
    });

    expect(asked).toEqual(['This would delete 1 note with 1 card.']);
    expect([Boolean(isError), (await anki.noteIds()).length]).toEqual([left > 0, left]);
  });
});
