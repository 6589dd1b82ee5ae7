import fc from 'fast-check';
import { TestAnki } from '../support/anki';
import { connect, type TestClient } from '../support/client';
import { png } from '../support/files';
import { NotesFolder } from '../support/folders';
import { writes } from '../support/meanwhile';
import { Proxy } from '../support/proxy';

const one = fc.constantFrom;
const word = one('red', 'green', 'blue');
const deck = one('A', 'A::Sub', 'B', 'New::Deep');
const query = one('deck:*', 'deck:A', 'red', 'tag:x', 'is:new', 'card:2', 'note:Own', 'note:Cloze');
const field = one('One', 'Two', 'Three', 'Four');
const data = fc.nat(2).map((padding) => png(padding).toString('base64'));
const call = (tool: string, random: object, fixed = {}) =>
  fc.record(random).map((args) => [tool, { ...args, ...fixed }] as const);
const folder = new NotesFolder();
const lines = fc.uniqueArray(one('red :: green', 'the red :: green', 'sky :: blue', '{{c1::a}} b'));
/** Writes the folder's files when the call is sent. */
const folderPath = fc.tuple(lines, lines).map(([top, sub]) => ({
  toJSON() {
    folder.write({ 'a.md': top.join('\n\n'), 'Sub/b.md': sub.join('\n\n') });
    return folder.path;
  },
}));
const own = { modelName: 'Own', confirmDeletion: true };

const WRITES = [
  call(
    'addNotes',
    {
      deckName: deck,
      notes: fc.array(fc.record({ fields: fc.record({ Front: word, Back: word }) }), {
        minLength: 1,
        maxLength: 3,
      }),
    },
    { modelName: 'Basic (and reversed card)', createDeck: true, allowDuplicate: true, tags: ['x'] },
  ),
  call(
    'importNotes',
    { deckName: deck, content: word.map((text) => `red,${text}\nnew ${text},b`) },
    { createDeck: true, onDuplicate: 'update' },
  ),
  call('replaceInNotes', { query, find: word, replace: word }),
  call(
    'replaceInNotes',
    { replace: one('{{c2::', '{{c5::') },
    { query: 'note:Cloze', find: '{{c1::', inHtml: true },
  ),
  call('deleteNotes', { query }, { confirmDeletion: true }),
  call('addTags', { query, tags: one('x', 'x::y', 'z') }),
  call('removeTags', { query, tags: one('x', 'z') }),
  call('replaceTags', { query }, { tagToReplace: 'x', replaceWithTag: 'w' }),
  call('changeDeck', { query, deck }, { createDeck: true }),
  call('suspend', { query }),
  call('unsuspend', { query }),
  call('buryCards', { query, bury: fc.boolean() }),
  call('flagCards', { query, flag: one('none', 'red', 'pink') }),
  call('forgetCards', { query }),
  call('setDueDate', { query, days: one('0', '2-9', '4!') }),
  call('repositionCards', { query, start: fc.nat(9) }, { shuffle: true }),
  call('spreadBacklog', { days: one(2, 3) }),
  call('createDeck', { deckName: deck }),
  call('deleteDeck', { deck, moveCardsTo: one(null, 'Default') }, { confirmDeletion: true }),
  call('updateDeckOptions', { deck, newPerDay: fc.nat(9), ownPreset: fc.boolean() }),
  call('storeMediaFile', { data, deleteExisting: fc.boolean() }, { filename: 'a.png' }),
  call('deleteMediaFile', {}, { filename: 'a.png', confirmDeletion: true }),
  call('updateModelStyling', { css: word }, { modelName: 'Own' }),
  call('updateModelTemplates', { replace: word }, { modelName: 'Own', find: '!' }),
  call('addModelField', { fieldName: field, index: fc.nat(2) }, { modelName: 'Own' }),
  call('removeModelField', { fieldName: field }, own),
  call('renameModelField', { oldFieldName: field, newFieldName: field }, { modelName: 'Own' }),
  call('repositionModelField', { fieldName: field, index: fc.nat(2) }, { modelName: 'Own' }),
  call(
    'addCardTemplate',
    {
      name: word,
      front: field.map((name) => `{{tts en_US:${name}}}`),
      onlyFor: one(null, 'tag:z'),
    },
    { modelName: 'Own', back: '{{FrontSide}}' },
  ),
  call(
    'removeCardTemplate',
    { modelName: one('Own', 'Basic (and reversed card)'), name: one('Card 1', 'Card 2', 'red') },
    { confirmDeletion: true },
  ),
  call('mergeNotes', { query }, { confirmDeletion: true }),
  call(
    'importNotes',
    {
      path: folderPath,
      onMissing: one('keep', 'suspend', 'delete'),
      onConflict: one('list', 'useFolder', 'keepAnki'),
    },
    { deckName: 'A', createDeck: true, confirmDeletion: true },
  ),
  call(
    'addImageOcclusion',
    { deckName: deck, picture: fc.record({ data }) },
    { masks: [{ left: 0, top: 0, width: 0.5, height: 0.5 }], createDeck: true },
  ),
  call('renameDeck', { deck, newName: one('B', 'C::D', 'A') }),
  call(
    'changeNoteType',
    { modelName: one('Basic', 'Basic (and reversed card)') },
    { query: 'note:Basic', confirm: true },
  ),
];

const REFUSALS = ['invalidInput', 'notFound', 'duplicate', 'unsupported', 'confirmationRequired'];

const SEEDED = {
  seed: Number(process.env.ANKI_TEST_SEED ?? 1),
  // A failure leaves the collection changed, so smaller cases would fail for that reason alone.
  endOnFailure: true,
};
const RUNS = Number(process.env.ANKI_TEST_RUNS ?? 20);
const MARK = ' (mine)';

describe.each([true, false])('classic: %s', (classic) => {
  let anki: TestAnki, proxy: Proxy, client: TestClient, before: unknown;

  /** With the engine, also the ids and the rows that no card owns. */
  const state = async () => [
    await anki.essence(),
    classic ||
      (await anki.sql(
        'select id from notes union all select id from cards union all select id from revlog',
      )),
  ];

  /** `mergeNotes` takes ids, so a search stands for one group. */
  async function send(tool: string, args: any) {
    if (tool !== 'mergeNotes') return client.raw(tool, args);
    const { query, ...rest } = args;
    return client.raw(tool, { ...rest, groups: [{ notes: await anki.noteIds(query) }] });
  }

  async function write(tool: string, args: object): Promise<string | undefined> {
    const { data: result } = await send(tool, args);
    if (result.code)
      expect([tool, result]).toMatchObject([
        tool,
        { code: expect.stringMatching(REFUSALS.join('|')) },
      ]);
    return result.changeId;
  }

  beforeAll(async () => {
    anki = await TestAnki.start({ classic });
    proxy = await Proxy.before(anki.url);
    client = await connect({
      ANKI_CONNECT_URL: proxy.url,
      ANKI_MCP_ENABLE: 'deleteDeck,changeNoteType,removeCardTemplate',
    });
    const cardTemplates = [{ Name: 'Card 1', Front: '{{One}}', Back: '{{Two}}!' }];
    await anki.do('createModel', {
      modelName: 'Own',
      inOrderFields: ['One', 'Two', 'Three'],
      cardTemplates,
    });
    await anki.store('a.png', png());
    const notes = [
      await anki.add('A', { Front: 'red', Back: 'green' }, 'Basic', ['x']),
      await anki.add(
        'A::Sub',
        { Front: 'green <img src="a.png">', Back: 'blue' },
        'Basic (and reversed card)',
        ['x::y'],
      ),
      await anki.add('B', { Text: '{{c1::red}} {{c2::blue}}' }, 'Cloze'),
      await anki.add('B', { One: 'red', Two: 'blue', Three: 'green' }, 'Own', ['z']),
    ];
    await anki.rate(notes[0]!.cardId, 3, 4);
    await anki.rate(notes[1]!.cards[1]!, 1);
    await anki.rate(notes[2]!.cardId, 4, 1);
    await anki.do('changeDeck', { cards: [notes[2]!.cards[1]], deck: 'A' });
    const memory_state = { stability: 12.3456, difficulty: 4.321 };
    await anki.setCard(notes[0]!.cardId, { memory_state, desired_retention: 0.85 });
    await anki.setCard(notes[2]!.cardId, { memory_state, queue: -3 });
    await anki.setCard(notes[1]!.cardId, { queue: -2 });
    before = await state();
  });

  it('any writes, undone in reverse, leave the collection as it began', async () => {
    const done = new Set<string>();
    const undoesAll = async (sequence: (readonly [string, object])[]) => {
      const changes: string[] = [];
      for (const [tool, args] of sequence) {
        const changeId = await write(tool, args);
        if (!changeId) continue;
        changes.unshift(changeId);
        done.add(tool);
      }
      for (const changeId of changes)
        expect((await client.call('undoChange', { changeId })).conflicts).toEqual([]);
      expect(await state()).toEqual(before);
    };
    const sequences = fc.array(fc.oneof(...WRITES), { minLength: 6, maxLength: 12 });
    await fc.assert(fc.asyncProperty(sequences, undoesAll), { ...SEEDED, numRuns: RUNS });

    expect(done.size).toBeGreaterThan(20);
  }, 600_000);

  /** Edits every note, as a second writer would. Gives the number of fields changed. */
  async function editAll(edit: (text: string, index: number, count: number) => string) {
    const notes = await anki.do('notesInfo', { query: 'deck:*' });
    const edits = notes.flatMap(({ noteId: id, fields }) =>
      Object.entries<any>(fields).flatMap(([name, { value, order }], _, all) => {
        const text = edit(value, order, all.length);
        return text === value
          ? []
          : [['updateNoteFields', { note: { id, fields: { [name]: text } } }]];
      }),
    );
    await anki.doAll(...edits);
    return edits.length;
  }

  it("a second writer's edits in the middle of any write, or of its undo, outlast both", async () => {
    let interrupted = 0;
    const interruption = fc.record({
      during: one('write', 'undo'),
      // The first request that writes, or the nth of any kind.
      request: one('writing', 'writing', 1, 2, 3, 4, 5),
      field: fc.nat(2),
    });
    const survives = async (
      [tool, args]: readonly [string, object],
      { during, request, field },
    ) => {
      let marked = 0;
      const interruptIf = (phase: string) => {
        let seen = 0;
        proxy.fault = async (exchange) => {
          if (phase === during && (request === 'writing' ? writes(exchange) : ++seen === request)) {
            proxy.fault = ({ forward }) => forward();
            marked = await editAll((text, index, count) =>
              index === field % count ? text + MARK : text,
            );
          }
          return exchange.forward();
        };
      };
      interruptIf('write');
      const { changeId } = (await send(tool, args)).data;
      interruptIf('undo');
      const undone = changeId && (await client.call('undoChange', { changeId }));
      interruptIf('neither');

      expect(await editAll((text) => text.replace(MARK, ''))).toBe(marked);
      if (undone?.conflicts.length) await client.call('undoChange', { changeId });
      expect(await anki.essence()).toEqual(before[0]);
      if (marked) interrupted++;
    };
    for (const writing of WRITES)
      await fc.assert(fc.asyncProperty(writing, interruption, survives), {
        ...SEEDED,
        seed: SEEDED.seed + WRITES.indexOf(writing),
        numRuns: Math.ceil(RUNS / 5),
      });

    expect(interrupted).toBeGreaterThan(WRITES.length);
  }, 600_000);
});
