import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { TestAnki } from '../support/anki';
import { generateCollection, scratchHome } from '../support/files';
import { connectWithMeaning, homeWithModels, idsOf, matchByMeaning } from '../support/meaning';
import { DISTRACTORS, TARGETS } from '../support/medical-notes';
import { launch, until } from '../support/program';
import { deadAddress, listen } from '../support/proxy';

let anki: TestAnki;
let ids: number[];
beforeAll(async () => {
  anki = await TestAnki.start();
  const notes = await anki.addAll(
    'Few',
    TARGETS.slice(0, 10).map(({ fields }) => fields),
  );
  ids = notes.map(({ noteId }) => noteId);
  await anki.addAll('Many', DISTRACTORS.slice(0, 1000));
});

const serverOn = (ANKI_MCP_HOME: string, more = {}) =>
  connectWithMeaning({ ANKI_CONNECT_URL: anki.url, ANKI_MCP_HOME, ...more });
const SCURVY = { topics: ['Scurvy'], deck: 'Few', limit: 1 };

/** A call waits only briefly for the hub, which a busy machine may not have reached by then. */
const matchOnceHubIsTried = (client, request) =>
  until(async () => {
    const result = await client.call('matchNotes', request);
    return !result.hint.includes('has not answered yet') && result;
  });

it('with no network, answers by words and says so', async () => {
  const client = await serverOn(scratchHome(), { HF_ENDPOINT: await deadAddress() });

  const { topics, byMeaning, hint } = await matchOnceHubIsTried(client, SCURVY);

  expect([idsOf(topics[0]), byMeaning]).toEqual([[ids[2]], 0]);
  expect(hint).toMatch(/words alone.*could not be downloaded \(no connection/);
});

it('asks the hub only in matchNotes, for the model of the language, and keeps no other file', async () => {
  const asked: string[] = [];
  const hub = createServer((request, response) => {
    asked.push(request.url!);
    response.end('wrong');
  });
  const home = scratchHome();
  const client = await serverOn(home, { HF_ENDPOINT: await listen(hub) });
  const fields = { Front: 'a', Back: 'b' };
  const modelFor = async (topic: string) => {
    const askedBefore = asked.length;
    const { hint } = await matchOnceHubIsTried(client, { ...SCURVY, topics: [topic] });
    expect(hint).toContain('wrong checksum');
    await until(() => asked.length > askedBefore);
    return asked.at(-1)!.split('/')[2];
  };

  await client.call('addNote', { deckName: 'Few', modelName: 'Basic', fields, dryRun: true });
  expect(asked).toEqual([]);
  expect(await modelFor('Guillain-Barré syndrome and β2 agonists')).toBe('all-MiniLM-L6-v2');
  expect(await modelFor('Die Ursache von Skorbut')).toContain('multilingual');
  expect(await modelFor('壊血病の原因')).toContain('multilingual');
  const files = readdirSync(join(home, 'models'), { recursive: true, withFileTypes: true });
  expect(files.filter((file) => file.isFile())).toEqual([]);
});

it('finds an English note from a topic in another language', async () => {
  const topics = [
    'Zahnfleischbluten durch Mangel an Ascorbinsäure',
    'ビタミンC不足による歯茎の出血',
  ];
  const found = await matchByMeaning(await serverOn(homeWithModels()), { ...SCURVY, topics });

  expect(found.topics.map(idsOf)).toEqual([[ids[2]], [ids[2]]]);
});

it('indexes the asked deck first, shares the index, follows edits and mends damage', async () => {
  const home = homeWithModels();
  const request = { topics: [TARGETS[3]!.paraphrase], deck: 'Few', limit: 1 };
  const first = await serverOn(home, { ANKI_MCP_MODEL_THREADS: '2' });
  expect(idsOf((await matchByMeaning(first, request)).topics[0])).toEqual([ids[3]]);

  const second = await serverOn(home);
  expect((await second.call('matchNotes', request)).byMeaning).toBe(1);
  await first.mcp.close();
  const fields = { Front: 'Largest animal?', Back: 'Blue whale' };
  await anki.do('updateNoteFields', { note: { id: ids[9], fields } });
  const edited = await matchByMeaning(second, { ...request, topics: ['a huge sea creature'] });
  expect(idsOf(edited.topics[0])).toEqual([ids[9]]);
  expect((await second.call('matchNotes', { topics: ['a'] })).byMeaning).toBeLessThan(1);
  await second.mcp.close();

  const files = readdirSync(join(home, 'index')).map((name) => join(home, 'index', name));
  expect(files).toHaveLength(2);
  for (const file of files)
    writeFileSync(file, readFileSync(file).fill(7, 100, 1000).subarray(0, -9));
  const third = await serverOn(home);
  expect((await third.call('matchNotes', request)).byMeaning).toBeLessThan(1);
  expect(idsOf((await matchByMeaning(third, request)).topics[0])).toEqual([ids[3]]);
  await third.mcp.close();
});

it('ends with its client, while it is still indexing', async () => {
  const home = homeWithModels();
  const { NODE_EXTRA_CA_CERTS } = process.env;
  const server = launch(['--stdio'], {
    ANKI_CONNECT_URL: anki.url,
    ANKI_MCP_HOME: home,
    ANKI_MCP_MATCH_BY_MEANING: 'true',
    ANKI_MCP_MODEL_THREADS: '2',
    NODE_EXTRA_CA_CERTS,
  });
  const clientInfo = { name: 'test', version: '1' };
  const send = (id: number, method: string, params: object) =>
    server.child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`);
  const vectors = () => readdirSync(join(home, 'index')).find((name) => name.endsWith('.vectors'));

  send(1, 'initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo });
  send(2, 'tools/call', { name: 'matchNotes', arguments: { topics: ['a'] } });
  await server.printed(/byMeaning/);
  await until(vectors);
  server.child.stdin.end();

  expect((await server.ended).code).toBe(0);
  // A vector takes 400 bytes.
  expect(readFileSync(join(home, 'index', vectors()!)).length).toBeLessThan(400 * 500);
});

it('reads a large collection in the background, and then warns of similar notes', async () => {
  const large = await TestAnki.start({
    file: await generateCollection('--notes 5100 --reviews 0 --seed 1'),
  });
  const { noteId } = await large.add('Deck', { Text: 'Bees make {{c1::honey}}' }, 'Cloze');
  const client = await connectWithMeaning({ ANKI_CONNECT_URL: large.url });
  const add = (Front: string, Back: string, dryRun = false) =>
    client.call('addNote', {
      deckName: 'Deck',
      modelName: 'Basic',
      fields: { Front, Back },
      dryRun,
    });

  expect((await add('Cows give?', 'Milk')).hint).toContain('still being read');
  expect(await until(async () => (await add('What do bees make?', 'Honey', true)).similarTo)).toBe(
    noteId,
  );
  const eggs = await add('Hens lay?', 'Eggs');
  expect((await add('What does a hen lay?', 'An egg')).similarTo).toBe(eggs.noteId);
});
