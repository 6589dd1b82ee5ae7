import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { loadConfig } from '@/config/config';
import { PACKAGE_ROOT } from '@/core/package';
import { DECLARATIONS } from '@/mcp/catalog';
import { refusalOf } from '@/mcp/kit/availability';
import { listingOf } from '@/mcp/kit/schemas';
import { GENERATED } from '../../scripts/generate/files';
import { TestAnki } from '../support/anki';
import { connect, startServer } from '../support/client';
import { deadAddress } from '../support/proxy';

const offline = async (variables = {}) =>
  connect({ ANKI_CONNECT_URL: await deadAddress(), ...variables });

function* schemasIn(schema) {
  yield schema;
  for (const child of [...Object.values(schema.properties ?? {}), ...[schema.items ?? []].flat()])
    yield* schemasIn(child);
}

it.each([{}, { ANKI_MCP_TOOLSETS: 'core', ANKI_MCP_ENABLE: 'deleteDeck', READ_ONLY: 'true' }])(
  'the list that the build makes ahead is that of the declarations, with %j',
  async (settings) => {
    const { tools } = await (await offline(settings)).mcp.listTools();
    const available = DECLARATIONS.filter((tool) => !refusalOf(tool, loadConfig({}, settings)));

    expect(tools).toEqual(available.map(listingOf));
  },
);

describe('house rules', () => {
  let tools: any[];
  beforeAll(async () => {
    ({ tools } = await (await offline({ ANKI_MCP_TOOLSETS: 'all' })).mcp.listTools());
  });

  it('names are portable and descriptions short', () => {
    expect(new Set(tools.map(({ name }) => name)).size).toBe(tools.length);
    for (const { name, description } of tools) {
      expect(name).toMatch(/^\w{1,40}$/);
      expect(description).toMatch(/^.{10,200}$/);
    }
  });

  it('all four annotations are set, and no read is destructive', () => {
    const set = expect.any(Boolean);
    for (const { annotations } of tools) {
      expect(annotations).toEqual({
        readOnlyHint: set,
        destructiveHint: set,
        idempotentHint: set,
        openWorldHint: set,
      });
      expect(annotations.readOnlyHint && annotations.destructiveHint).toBe(false);
    }
  });

  it('input schemas use only what every client takes', () => {
    const keywords =
      'type description properties required items enum default minimum maximum maxItems'.split(' ');
    for (const { inputSchema } of tools) {
      expect(inputSchema).toMatchObject({ type: 'object', properties: expect.any(Object) });
      for (const schema of schemasIn(inputSchema)) {
        expect(keywords).toEqual(expect.arrayContaining(Object.keys(schema)));
        expect(schema.type).toEqual(expect.any(String));
        expect(schema.type === 'array').toBe('items' in schema);
      }
    }
  });
});

describe('the cost of the list', () => {
  const tokensOf = async (ANKI_MCP_TOOLSETS: string) => {
    const { tools } = await (await offline({ ANKI_MCP_TOOLSETS })).mcp.listTools();
    return countTokens(
      JSON.stringify(
        tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })),
      ),
    );
  };

  it.each([
    ['default', 10_000],
    ['core', 4000],
  ])('for %s is at most %d tokens', async (toolsets, budget) => {
    expect(await tokensOf(toolsets)).toBeLessThanOrEqual(budget);
  });
});

it.each(Object.entries(GENERATED))('%s is what `npm run generate` writes', (path, make) => {
  expect(readFileSync(join(PACKAGE_ROOT, path), 'utf8')).toBe(make());
});

describe('choosing tools', () => {
  it.each([
    [{ ANKI_MCP_TOOLSETS: 'core' }, 'addNotes', 'addNote', 'add notes to --toolsets'],
    [{ ANKI_MCP_TOOLSETS: 'decks, study' }, 'createDeck', 'findNotes', '--toolsets'],
    [{ ANKI_MCP_INCLUDE: 'get_*,listDecks' }, 'get_cards', 'rate_card', '--include'],
    [{ ANKI_MCP_EXCLUDE: 'delete*' }, 'addNote', 'deleteNotes', '--exclude'],
    [
      { ANKI_MCP_TOOLSETS: 'study', ANKI_MCP_ENABLE: 'listDecks' },
      'listDecks',
      'createDeck',
      '--toolsets',
    ],
  ])('%j lists %s, and says why %s is off', async (variables, on, off, remedy) => {
    const client = await offline(variables);

    expect(await client.toolNames()).toContain(on);
    expect(await client.toolNames()).not.toContain(off);
    expect(await client.fails(off)).toMatchObject({
      code: 'disabled',
      hint: expect.stringContaining(remedy),
    });
  });

  it('does not start with a misspelt tool name', async () => {
    await expect(startServer({ ANKI_MCP_EXCLUDE: 'deleteNote' })).rejects.toThrow(
      /--exclude.*"deleteNotes"/,
    );
  });

  it('leaves the workflow of absent tools out of the instructions', async () => {
    expect((await offline()).mcp.getInstructions()).toContain('rate_card');
    expect((await offline({ ANKI_MCP_TOOLSETS: 'notes' })).mcp.getInstructions()).not.toContain(
      'rate_card',
    );
  });
});

describe('arguments', () => {
  let anki: TestAnki;
  let client;
  beforeAll(async () => {
    anki = await TestAnki.start();
    client = await connect({ ANKI_CONNECT_URL: anki.url });
  });
  afterEach(() => anki.empty());

  it('are taken at their plain meaning', async () => {
    await anki.add('Other', 'elsewhere');
    const notes = JSON.stringify([{ fields: [{ name: 'Front', value: 42 }], tags: null }]);

    const added = await client.call('addNotes', {
      deck: 'Maths',
      note_type: 'Basic',
      notes,
      create_deck: 'True',
    });
    const { noteId } = added.results[0];
    const { cards } = await client.call('get_due_cards', {
      deck: 'Maths',
      includeNew: 'true',
      limit: '5',
    });
    await client.call('updateNoteFields', {
      note: { noteId: `${noteId}`, fields: '{"Back": {"value": "x", "order": 1}}' },
    });
    await client.call('rate_card', { cardId: `${cards[0].cardId}`, rating: '3', next: null });

    expect(cards).toMatchObject([{ front: '42' }]);
    expect((await anki.note(noteId)).fields).toEqual({ Front: '42', Back: 'x' });
    expect(await anki.ratings(cards[0].cardId)).toEqual([3]);
    for (const args of [
      { notes: noteId },
      { note_ids: `[${noteId}]` },
      { noteIds: `${noteId}, ${noteId}` },
    ]) {
      expect((await client.call('notesInfo', args)).count).toBe(1);
    }
  });

  it('that are optional and left empty count as not given', async () => {
    const { noteId } = await anki.add('Deck', 'a');

    const { notes } = await client.call('findNotes', {
      query: 'a',
      fields: [],
      sort: '',
      limit: '',
    });
    await client.call('addTags', { notes: [], query: 'a', tags: 'one, two' });
    await client.call('addTags', { notes: [noteId], query: '', tags: 'three' });

    expect(notes[0].text).toBe('a | answer');
    expect((await client.call('get_cards', { deck_name: '', card_state: 'new' })).total).toBe(1);
    expect((await anki.note(noteId)).tags).toEqual(['one', 'three', 'two']);
  });

  it.each([
    ['get_due_cards', { dek: 'A' }, /Unknown argument dek.*deck_name, limit/],
    ['get_due_cards', { deck: 'A', deck_name: 'B' }, /given twice/],
    ['get_due_cards', { limit: 51 }, /limit.*50/],
    ['get_cards', { card_state: 'old' }, /card_state.*suspended/],
    ['present_card', {}, /card_id: required/],
    ['present_card', { card_id: '99999999999999999999' }, /card_id/],
    [
      'addNotes',
      { deck: 'A', model: 'B', notes: [{ Front: 'a' }] },
      /notes\[0\].Front.*fields, tags/,
    ],
    ['addNotes', { deck: 'A', model: 'B', notes: '[{"fields": ' }, /notes\[0\]/],
    ['addNote', { deck: 'A', model: 'B', fields: { Front: ['a'] } }, /fields.Front/],
  ])('%s refuses %j and names the fault', async (tool, args, reason) => {
    const { code, error, hint } = await client.fails(tool, args);

    expect(code).toBe('invalidInput');
    expect(`${error} ${hint}`).toMatch(reason);
  });
});
