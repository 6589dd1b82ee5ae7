import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { TestAnki } from '../support/anki';
import { TestClient } from '../support/client';
import { scratchCollection, scratchHome, withLibrary } from '../support/files';
import { enginePids, isRunning, launch, run, TRANSPORTS, until } from '../support/program';
import { deadAddress } from '../support/proxy';

let anki: TestAnki;
beforeAll(async () => {
  anki = await TestAnki.start({ classic: true });
});

describe.each(Object.entries(TRANSPORTS))('over %s', (_, start) => {
  it.each([
    [[], { READ_ONLY: 'true' }, 'readOnly'],
    [['--read-only'], { READ_ONLY: 'false' }, 'readOnly'],
    [[], { READ_ONLY: 'false', ANKI_CONNECT_API_KEY: '${user_config.key}' }, undefined],
  ])('%j with %j answers a deletion with %s', async (flags, variables, code) => {
    const { noteId } = await anki.add('Deck', 'a');
    const { client } = await start(['-a', anki.url, ...flags], variables);

    const { data } = await client.raw('deleteNotes', { notes: [noteId], confirmDeletion: true });

    expect(data.code).toBe(code);
    expect(await anki.noteIds(`nid:${noteId}`)).toHaveLength(code ? 1 : 0);
  });

  it.each(['SIGTERM', 'SIGKILL'])(
    'leaves no process and loses no note after %s',
    async (signal) => {
      const file = scratchCollection();
      const { client, output, pid } = await start(['--collection', file, '--debug']);
      await client.call('addNote', { deck: 'Default', model: 'Basic', fields: { Front: 'kept' } });
      const engine = await until(() => enginePids(output.stderr)[0]);

      process.kill(pid, signal);

      await until(() => !isRunning(pid) && !isRunning(engine));
      expect(await withLibrary(file, 'result = col.note_count()')).toBe(1);
    },
  );
});

it('ends with its engine when its stdio client goes away, having written only protocol to stdout', async () => {
  const server = launch(['--stdio', '--debug', '--collection', scratchCollection()]);
  const clientInfo = { name: 'test', version: '1' };
  const send = (message) =>
    server.child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  send({
    id: 1,
    method: 'initialize',
    params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo },
  });
  server.child.stdin.write('junk\n');
  send({ id: 2, method: 'tools/call', params: { name: 'listDecks' } });
  await until(() => server.output.stdout.includes('Default'));

  server.child.stdin.end();

  const { code, stdout, stderr } = await server.ended;
  expect(code).toBe(0);
  expect(
    stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).id),
  ).toEqual([1, 2]);
  expect(enginePids(stderr).map(isRunning)).toEqual([false]);
});

describe('--backend auto', () => {
  it('serves the sample when desktop Anki does not answer, and says so', async () => {
    const server = launch(['--backend', 'auto', '-p', '0', '-a', await deadAddress()]);
    const client = await TestClient.at(await server.url());

    const { cards } = await client.call('get_due_cards', { include_new: true, limit: 50 });

    await until(() => server.output.stdout.includes('claude mcp add'));
    expect(server.output.stdout).toContain('sample collection');
    expect((await client.call('ankiStatus')).backend).toBe('sample');
    expect(new Set(cards.map(({ modelName }) => modelName)).size).toBe(6);
    expect(cards.some(({ hasMedia, interval }) => hasMedia && interval > 0)).toBe(true);
  });

  it('takes desktop Anki when it answers', async () => {
    const { stdout, code } = await run(['doctor', '--backend', 'auto', '-a', anki.url]);

    expect([code, stdout]).toEqual([
      0,
      expect.stringMatching(/Backend +desktop Anki[^]*Anki is ready/),
    ]);
  });

  it('is the only way to the sample', async () => {
    const home = scratchHome();

    const { stdout, code } = await run(['doctor', '-a', await deadAddress()], {
      ANKI_MCP_HOME: home,
    });

    expect([code, stdout]).toEqual([1, expect.stringMatching(/Fix +Open Anki/)]);
    expect(existsSync(join(home, 'sample'))).toBe(false);
  });
});

describe('call', () => {
  it('prints the result, and exits by its success', async () => {
    const made = await run(['-a', anki.url, 'call', 'createDeck', '{"deck": "From a shell"}']);
    const blocked = await run([
      '-a',
      anki.url,
      '--read-only',
      'call',
      'createDeck',
      '{"deck": "No"}',
    ]);

    expect([made.code, JSON.parse(made.stdout).created]).toEqual([0, true]);
    expect([blocked.code, JSON.parse(blocked.stdout).code]).toEqual([1, 'readOnly']);
    expect(await anki.deckNames()).toContain('From a shell');
  });

  it.each([
    [['listDeck'], 'listDecks'],
    [['listDecks', '{oops'], 'not JSON'],
    [['listDecks', '[1]'], 'expected'],
  ])('explains %j', async (args, reason) => {
    const { code, stdout } = await run(['-a', anki.url, 'call', ...args]);

    expect([code, stdout]).toEqual([1, expect.stringContaining(reason)]);
  });
});

it('engine serves AnkiConnect alone, and wants the key only if one is set', async () => {
  const engine = launch(['engine', '--collection', scratchCollection(), '--port', '0'], {
    ANKI_CONNECT_API_KEY: 'k',
  });
  const url = await engine.url();

  expect(await new TestAnki(url, 'k').deckNames()).toEqual(['Default']);
  await expect(new TestAnki(url).deckNames()).rejects.toThrow('api key');
  engine.child.kill();
  expect((await engine.ended).code).toBe(0);
});

it('stops with one line for a bad value or a taken port', async () => {
  expect(await run(['--port', 'eighty'])).toEqual({
    code: 1,
    stdout: '',
    stderr: expect.stringMatching(/^Bad value for --port.*\n$/),
  });
  expect(await run(['--port', new URL(anki.url).port, '-a', anki.url])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^Cannot listen.*EADDRINUSE.*\n$/),
  });
});

it('keeps the key out of its log', async () => {
  const key = 'very"secret';
  const { url } = await TestAnki.start({ key });

  const { stderr } = await run(
    ['-d', '-a', url, 'call', 'createDeck', JSON.stringify({ deck: key })],
    { ANKI_CONNECT_API_KEY: key },
  );

  expect(stderr).toContain('Create the deck [secret]');
  expect(stderr).not.toContain('very');
});

it('needs no package beside its bundle for stdio', async () => {
  const server = launch(['--stdio', '-a', anki.url], { NODE_DEBUG: 'module' });
  server.child.stdin.end();

  const loaded = (await server.ended).stderr.match(/(?<= load ")[^"]+/g)!;

  expect(loaded).toContainEqual(expect.stringContaining('main-http'));
  expect(loaded.filter((file) => file.includes('node_modules'))).toEqual([]);
});
