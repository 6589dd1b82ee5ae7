import { mkdirSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect, type TestClient } from '../support/client';
import { png, scratchFolder } from '../support/files';
import { until } from '../support/program';
import { CUT } from '../support/proxy';
import { startSite } from '../support/web';
import { fullDescription } from './description';
import { FakeAddon } from './fake-addon';

const site = startSite();
const outside = realpathSync(scratchFolder());
const folder = join(outside, 'allowed');
let addon: FakeAddon;
let client: TestClient;
const sent = () => addon.calls.map(({ params }) => params);
const methods = () => addon.calls.map(({ method }) => method);
const deck = { name: 'A' };

beforeAll(async () => {
  mkdirSync(folder);
  addon = await FakeAddon.start(0, fullDescription('backups.write options:Backup'));
  addon.description.schema.$defs.Backup = {
    type: 'object',
    properties: { outPath: { type: 'string' }, log_file: { type: 'string' } },
  };
  client = await connect({
    ANKI_MCP_TOOLSETS: 'api',
    ANKICONNECT_URL: `${addon.url}/api/v1`,
    ANKICONNECT_API_KEY: 'secret',
    MEDIA_IMPORT_DIR: folder,
    MEDIA_ALLOWED_HOSTS: new URL(site.url).host,
  });
});
beforeEach(() => {
  addon.calls = [];
  addon.answer = () => ({ result: { changed: true } });
});

describe('arguments', () => {
  const edit = (given: object) => ({ noteType: deck, edits: [given] });

  it.each([
    ['decks_create', {}, 'name: required'],
    ['decks_get', { deck: { id: '1', name: 'A' } }, 'deck: Give exactly one of {id} or {name}'],
    ['decks_get', { deck: { id: '0' } }, 'deck.id: must match'],
    ['decks_delete', { decks: [deck], deleteCards: false }, 'deleteCards: must be true'],
    ['cards_setFlags', { ids: ['1', 'x'], flag: 1 }, 'ids[1]: '],
    ['notes_update', { id: '1', patch: {} }, 'patch: must NOT have fewer than 1'],
    [
      'notes_create',
      { noteType: deck, deck, fields: {}, duplicates: { scope: 'deck' } },
      'duplicates.deck: required',
    ],
    ['tags_replace', { from: 'a', to: 'b', allNotes: false }, 'allNotes: true'],
    ['reviews_list', { cardIds: ['1'], deck }, 'cardIds together with deck'],
    ['deckPresets_update', { preset: deck }, 'at least one of {name} or {settings}'],
    [
      'deckPresets_update',
      { preset: deck, settings: { desiredRetention: 1 } },
      'settings.desiredRetention: must be < 1',
    ],
    ['media_get', { filename: '..' }, 'filename: not an allowed'],
    [
      'noteTypes_editStructure',
      edit({ op: 'addField', field: {} }),
      'edits[0].field.name: required',
    ],
    [
      'noteTypes_editStructure',
      edit({ op: 'moveField', name: 'A' }),
      '{op: "moveField", name, index}',
    ],
    [
      'api_execute',
      { commands: [{ method: 'notes.get', params: {} }] },
      'commands[0]: id: required',
    ],
  ])('%s refuses %j, and names the field', async (tool, args, reason) => {
    expect(await client.fails(tool, args)).toMatchObject({
      code: 'invalidInput',
      error: expect.stringContaining(reason),
    });
    expect(addon.calls).toEqual([]);
  });

  it('go as they were meant: no defaults, and null and empty lists kept', async () => {
    const clearing = edit({ op: 'updateTemplate', name: 'T', patch: { deck: null } });
    const conversion = { ids: ['1'], target: deck, templates: [], planToken: 't' };

    await client.call('tags_replace', { from: 'a', to: 'b', note_ids: [12], session: null });
    await client.call('notes_update', { id: '1', patch: { tags: [], fields: { path: '/a' } } });
    await client.call('noteTypes_editStructure', clearing);
    await client.call('notes_convert', { ...conversion, fields: [{ target: 'A' }] });

    expect(sent()).toEqual([
      { from: 'a', to: 'b', noteIds: ['12'] },
      { id: '1', patch: { tags: [], fields: { path: '/a' } } },
      clearing,
      { ...conversion, fields: [{ target: 'A', source: null }] },
    ]);
    expect(addon.authorization).toBe('Bearer secret');
  });
});

describe('results', () => {
  const result = { text: 'x'.repeat(150), more: 'y'.repeat(150) };
  const many = Array.from({ length: 100 }, (_, index) => ({ index, result }));

  it.each([[null], [['a']], [{ success: 1 }]])('%j is wrapped', async (result) => {
    addon.answer = () => ({ result });
    expect(await client.call('profiles_getActive')).toEqual({ success: true, result });
  });

  // The test client holds every result to the bound.
  it('of any shape fit the bound, and say so', async () => {
    addon.answer = () => ({ result: { items: many } });
    expect(await client.call('notes_getMany', { ids: ['1'] })).toMatchObject({ hasMore: true });

    addon.answer = () => ({ result: { items: [{ result: { items: many } }] } });
    const { items, hint } = await client.call('notes_getMany', { ids: ['1'] });
    expect([items[0].result.items, hint]).toEqual([
      many.slice(0, 50),
      expect.stringContaining('Only a part'),
    ]);

    expect((await client.call('api_describe')).methods).toHaveLength(97);
  });

  it('that are cut keep the items that failed', async () => {
    const failed = { index: 100, error: { code: 1001 } };
    addon.answer = () => ({
      result: { items: [...many, { result: { items: [...many, failed] } }] },
    });

    const { success, summary, items } = await client.call('notes_delete', { ids: ['1'] });

    expect([success, items[0].result.items[0], items.length]).toEqual([false, failed, 1]);
    expect(summary).toContain('1 with an error');
  });

  it('that are cut give no cursor that would skip the rest of the page', async () => {
    const ids = Array.from({ length: 3000 }, (_, at) => String(1e12 + at));
    addon.answer = () => ({ result: { ids, nextCursor: 'next' } });

    const page = await client.call('profiles_getActive');

    expect([page.hasMore, page.nextCursor]).toEqual([true, undefined]);
    expect(page.hint).toContain('smaller limit');
  });

  it('give a picture as a picture', async () => {
    const data = png().toString('base64');
    addon.answer = () => ({ result: { filename: 'a.png', data } });

    const { media, text } = await client.raw('media_get', { filename: 'a.png' });

    expect(media).toEqual([{ type: 'image', mimeType: 'image/png', data }]);
    expect(text).not.toContain(data);
  });
});

describe('failures', () => {
  it("carry Anki's error", async () => {
    const data = { type: 'editorConflict', details: { noteId: '1' } };
    addon.answer = () => ({ error: { code: 1003, message: 'Close the editor.', data } });

    expect(await client.fails('notes_delete', { ids: ['1'] })).toMatchObject({
      code: 'conflict',
      rpcCode: 1003,
      type: 'editorConflict',
      message: 'Close the editor.',
      data,
    });
  });

  it.each([
    [401, 'unauthorized', 'API key'],
    [403, 'unauthorized', 'origin'],
    [405, 'ankiUnreachable', 'POST'],
    [413, 'invalidInput', 'too large'],
  ])('HTTP %d is explained', async (status, code, reason) => {
    addon.answer = () => ({ status });

    const failure = await client.fails('decks_create', deck);

    expect(failure).toMatchObject({ code, type: code, message: expect.stringContaining(reason) });
    expect(addon.calls).toHaveLength(1);
  });

  it('a lost reply repeats a read, and never a write', async () => {
    addon.answer = () => (addon.calls.length < 3 ? CUT : { result: [] });

    expect((await client.fails('decks_create', deck)).code).toBe('outcomeUnknown');
    await client.call('decks_list');

    expect(methods()).toEqual(['decks.create', 'decks.list', 'decks.list']);
  });
});

describe('an operation', () => {
  it('is followed to its end, with progress', async () => {
    addon.operates(
      { state: 'waitingForUser' },
      { state: 'running', progress: { completed: 1, total: 2, message: 'media' } },
      { state: 'succeeded', result: { mediaComplete: true } },
    );
    const messages: string[] = [];

    const result = await client.call(
      'collection_sync',
      {},
      { onprogress: ({ message }) => messages.push(message) },
    );

    expect(result).toEqual({ success: true, mediaComplete: true });
    expect(messages.join()).toMatch(/waiting for the user.*media \(1 of 2\)/);
    expect(sent()).toEqual([{}]);
  });

  it('that fails gives its error', async () => {
    const error = { code: 1011, message: 'Sign in.', data: { type: 'authenticationRequired' } };
    addon.operates({ state: 'failed', error });

    expect(await client.fails('collection_sync')).toMatchObject({
      code: 'unauthorized',
      rpcCode: 1011,
    });
  });

  it('goes on when time runs out, or when nobody waits', async () => {
    addon.operates({ state: 'running' });

    expect(await client.call('collection_sync', { timeoutSeconds: 0.05 })).toMatchObject({
      operationId: 'op1',
      state: 'running',
      hint: expect.stringContaining('operations_get'),
    });
    const handle = await client.call('collection_sync', { waitForCompletion: false });
    expect(handle).toEqual({ success: true, operationId: 'op1', session: null });
    expect(methods()).toEqual(['collection.sync', 'collection.sync']);
  });

  it('is cancelled with its call', async () => {
    addon.operates({ state: 'running' });
    const cancel = new AbortController();

    await expect(
      client.call(
        'collection_sync',
        {},
        { signal: cancel.signal, onprogress: () => cancel.abort() },
      ),
    ).rejects.toThrow();

    const { method, params } = await until(() => addon.calls[1]);
    expect([method, params]).toEqual(['operations.cancel', { operationId: 'op1' }]);
  });

  it('that Anki has forgotten has an unknown outcome', async () => {
    const error = { code: 1001, message: 'Gone.', data: { type: 'notFound' } };
    addon.answer = (method) =>
      method === 'operations.get' ? { error } : { result: { operationId: 'op1' } };

    expect((await client.fails('collection_undo')).code).toBe('outcomeUnknown');
  });
});

describe('paths and addresses', () => {
  const store = (source: object) => ({ filename: 'a.png', source });
  beforeAll(() => {
    writeFileSync(join(outside, 'deck.apkg'), 'PK\x03\x04');
    writeFileSync(join(folder, 'a.png'), png());
    writeFileSync(join(folder, 'large.png'), png(2 ** 20));
    writeFileSync(join(folder, 'keys.apkg'), 'secret');
    writeFileSync(join(folder, 'words.csv'), 'a,b');
    symlinkSync(join(outside, 'deck.apkg'), join(folder, 'link.apkg'));
    symlinkSync(join(outside, 'absent.apkg'), join(folder, 'dangling.apkg'));
  });

  it('are read by us, and Anki gets what was checked', async () => {
    addon.operates({ state: 'succeeded', result: {} });

    await client.call('media_store', store({ path: 'a.png' }));
    await client.call('media_store', store({ url: `${site.url}/My%20Cat.php` }));
    await client.call('application_importFile', { path: 'words.csv' });

    const stored = store({ data: png().toString('base64') });
    expect(sent()).toEqual([stored, stored, { path: join(folder, 'words.csv') }]);
  });

  it.each([
    ['media_store', () => store({ path: 'keys.apkg' }), 'not a picture'],
    ['media_store', () => store({ path: 'large.png' }), 'limit of 1 MB'],
    ['media_store', () => store({ url: addon.url }), 'not a public address'],
    ['packages_import', () => ({ path: 'keys.apkg' }), 'not a file of type'],
    ['packages_import', () => ({ path: 'link.apkg' }), 'outside MEDIA_IMPORT_DIR'],
    ['packages_import', () => ({ path: 'absent.apkg' }), 'There is no'],
    ['packages_export', () => ({ deck, path: '../new.apkg' }), 'outside MEDIA_IMPORT_DIR'],
    ['packages_export', () => ({ deck, path: 'new.sh' }), 'must end in .apkg'],
    ['packages_export', () => ({ deck, path: 'keys.apkg' }), 'exists already'],
    ['packages_export', () => ({ deck, path: 'dangling.apkg' }), 'exists already'],
    ['backups_write', () => ({ options: { log_file: 'a' } }), 'log_file is not passed on'],
    ['backups_write', () => ({ options: { outPath: 'a' } }), 'outPath is not passed on'],
  ])('%s refuses bad one %#, inside api.execute too', async (tool, args, reason) => {
    const commands = [{ method: tool.replace('_', '.'), params: args() }];

    expect((await client.fails(tool, args())).error).toContain(reason);
    expect((await client.fails('api_execute', { commands })).error).toContain(reason);
    expect(addon.calls).toEqual([]);
  });
});
