import { readdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { connect, ERAS, startServer, TestClient } from '../support/client';
import { scratchHome } from '../support/files';
import { until } from '../support/program';
import { freePort, listen } from '../support/proxy';
import { fullDescription } from './description';
import { FakeAddon } from './fake-addon';

const apiAt = (url: string, variables = {}) =>
  connect({ ANKI_CONNECT_URL: url, ANKI_MCP_TOOLSETS: 'api', ...variables });
const words = (text: string) => text.split(/\s+/).sort();

function* schemasIn(schema) {
  yield schema;
  for (const child of [...Object.values(schema.properties ?? {}), ...[schema.items ?? []].flat()])
    yield* schemasIn(child);
}

describe('a description of 96 methods', () => {
  let addon: FakeAddon;
  let tools: any[];
  const named = (name: string) => tools.find((tool) => tool.name === name);
  const having = (hint: string) =>
    tools.flatMap((tool) => (tool.annotations[hint] ? tool.name : [])).sort();
  beforeAll(async () => {
    addon = await FakeAddon.start();
    ({ tools } = await (await apiAt(addon.url)).mcp.listTools());
  });

  it('yields 96 tools whose schemas every client takes', () => {
    const keywords = words(
      'type description properties required items enum default minimum maximum maxItems',
    );

    expect(new Set(tools.map(({ name }) => name)).size).toBe(96);
    for (const { name, inputSchema } of tools) {
      expect(name).toMatch(/^\w{1,40}$/);
      expect(inputSchema).toMatchObject({ type: 'object', properties: expect.any(Object) });
      for (const schema of schemasIn(inputSchema)) {
        expect(keywords).toEqual(expect.arrayContaining(Object.keys(schema)));
        expect(schema.type).toMatch(schema.enum ? /^string$/ : /^\w+$/);
        expect(schema.type === 'array').toBe('items' in schema);
      }
    }
  });

  it('tells in words what a portable schema cannot hold', () => {
    const { properties: edit, required } =
      named('noteTypes_editStructure').inputSchema.properties.edits.items;

    expect(named('decks_get').inputSchema.properties.deck).toMatchObject({
      properties: { id: { type: 'string' }, name: { type: 'string' } },
      description: 'Give exactly one of {id} or {name}.',
    });
    expect(named('tags_replace').description).toContain('{noteIds} or {allNotes: true}');
    expect([edit.op.enum.length, required]).toEqual([8, ['op']]);
    expect(Object.keys(edit.patch.properties)).toEqual(
      expect.arrayContaining(['description', 'deck']),
    );
    expect(named('packages_export').inputSchema.properties).toMatchObject({
      waitForCompletion: { default: true },
      timeoutSeconds: { default: 300 },
    });
    expect(named('decks_create').inputSchema.properties.waitForCompletion).toBeUndefined();
  });

  it('marks reads, and what deletes or overwrites', () => {
    const reads = tools.filter(({ name }) =>
      /_(describe|get|list|search|valid|plan|find|render|predict)/.test(name),
    );

    expect(having('readOnlyHint')).toEqual(reads.map(({ name }) => name).sort());
    expect(having('openWorldHint')).toEqual(['api_execute', 'collection_sync', 'media_store']);
    expect(having('destructiveHint')).toEqual(
      words(`api_execute collection_sync collection_checkIntegrity collection_undo notes_update notes_delete
      notes_convert tags_remove tags_replace tags_deleteUnused scheduling_reset scheduling_setDueDate
      scheduling_repositionNewCards decks_update decks_delete deckPresets_update deckPresets_assign
      deckPresets_delete noteTypes_update noteTypes_editStructure noteTypes_replaceText noteTypes_deleteUnused
      media_store media_delete packages_import editors_updateDraft application_importFile
      advanced_cards_update advanced_reviews_import`),
    );
  });

  it('leaves only the reads in read-only mode', async () => {
    const client = await apiAt(addon.url, { ANKI_MCP_READ_ONLY: '1' });
    const commands = [{ method: 'decks.create', params: { name: 'A' } }];

    expect((await client.toolNames()).sort()).toEqual(having('readOnlyHint'));
    expect(await client.toolNames()).toContain('operations_get');
    expect((await client.fails('api_execute', { commands })).code).toBe('readOnly');
    expect((await client.fails('scheduling_answer')).code).toBe('readOnly');
    expect(addon.calls).toEqual([]);
  });

  it('is narrowed by method patterns, inside api.execute too', async () => {
    const client = await apiAt(addon.url, {
      ANKI_MCP_TOOLSETS: 'all',
      ANKI_MCP_INCLUDE: 'decks.*,collection.*,api.execute',
      ANKI_MCP_EXCLUDE: 'decks.delete,decks_get*,collection.*c*',
    });
    const execute = (method: string, params: object) =>
      client.fails('api_execute', { commands: [{ method: 'decks.list' }, { method, params }] });

    expect((await client.toolNames()).sort()).toEqual(
      words(
        'api_execute collection_get collection_refresh collection_undo decks_create decks_list decks_update',
      ),
    );
    expect(
      await execute('decks.delete', { decks: [{ id: '2' }], deleteCards: true }),
    ).toMatchObject({
      code: 'disabled',
      error: expect.stringMatching(/commands\[1\].*excluded/),
    });
    expect((await execute('notes.delete', { ids: ['1'] })).error).toContain('not included');
    expect((await execute('api.execute', { commands: [] })).code).toBe('invalidInput');
    expect(addon.calls).toEqual([]);
  });
});

it('a new method gets a tool, and bad ones take no others down', async () => {
  const description = fullDescription(`
    trees.plant tree:Tree; bad.reference a:Nowhere; bad.pattern a:Broken; bad.params; bad.entry
    engine.fullSync; collection.stats; old.method`);
  const { $defs, 'x-methods': entries } = description.schema;
  $defs.Tree = {
    type: 'object',
    properties: { twigs: { type: 'array', items: { $ref: '#/$defs/Tree' } } },
  };
  $defs.Broken = { type: 'string', pattern: '(' };
  $defs.bad_params_Params = { type: 'object', properties: { a: null } };
  delete entries['bad.entry'];
  Object.assign(description.methods.at(-1)!, { available: false, reason: 'Anki is too old' });
  description.methods.push(null as any);
  const addon = await FakeAddon.start(0, description);
  const client = await apiAt(addon.url);

  const tree = { twigs: [{ twigs: [{}] }] };
  await client.call('trees_plant', { tree });

  expect(
    (await client.toolNames()).filter((name) => /^(trees|bad|engine|old)_|_stats/.test(name)),
  ).toEqual(['trees_plant', 'bad_pattern']);
  expect(await client.toolNames()).toHaveLength(98);
  expect((await client.fails('bad_pattern', { a: 'a' })).error).toContain('is broken');
  expect((await client.fails('old_method')).error).toContain('Anki is too old');
  expect((await client.fails('engine_fullSync')).code).toBe('notFound');
  expect(addon.calls).toEqual([{ method: 'trees.plant', params: { tree } }]);
});

it('with Anki closed the last description stands, and clients hear when the list changes', async () => {
  const ANKI_MCP_HOME = scratchHome();
  const port = await freePort();
  const first = await FakeAddon.start(port);
  await apiAt(first.url, { ANKI_MCP_HOME });
  first.close();

  const { url } = await startServer({
    ANKI_CONNECT_URL: first.url,
    ANKI_MCP_TOOLSETS: 'api',
    ANKI_MCP_HOME,
  });
  const clients = await Promise.all(ERAS.map((era) => TestClient.at(url, era)));
  const told = new Set<TestClient>();
  for (const client of clients) {
    client.mcp.setNotificationHandler(
      'notifications/tools/list_changed',
      () => void told.add(client),
    );
  }
  await clients[1]!.mcp.listen({ toolsListChanged: true });
  expect(await clients[0]!.toolNames()).toHaveLength(96);
  expect(await clients[0]!.fails('decks_list')).toMatchObject({
    code: 'ankiUnreachable',
    hint: expect.stringContaining('Open Anki'),
  });

  await FakeAddon.start(port, fullDescription('decks.shuffle'));
  await until(() => told.size === 2);

  expect(await clients[0]!.toolNames()).toContain('decks_shuffle');
});

it('a description stored in another format is ignored', async () => {
  const ANKI_MCP_HOME = scratchHome();
  const addon = await FakeAddon.start(await freePort());
  await apiAt(addon.url, { ANKI_MCP_HOME });
  addon.close();
  const folder = join(ANKI_MCP_HOME, 'api');
  const stored = { version: 2, description: { methods: [] } };
  writeFileSync(join(folder, readdirSync(folder)[0]!), JSON.stringify(stored));

  expect(await (await apiAt(addon.url, { ANKI_MCP_HOME })).toolNames()).toEqual(['api_describe']);
});

it('an add-on without v1 is named as the cause', async () => {
  const classicError = JSON.stringify({ result: null, error: "'action' is a required property" });
  const client = await apiAt(
    await listen(createServer((_, response) => response.end(classicError))),
  );

  expect(await client.toolNames()).toEqual(['api_describe']);
  for (const name of ['api_describe', 'decks_list']) {
    expect(await client.fails(name)).toMatchObject({
      code: 'unsupported',
      error: expect.stringContaining('no API v1'),
      hint: expect.stringContaining('install-addon'),
    });
  }
});
