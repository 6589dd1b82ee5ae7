import fc from 'fast-check';
import { TestAnki } from '../support/anki';
import { connect } from '../support/client';
import { png } from '../support/files';

const one = fc.constantFrom;
const word = one('red', 'green', 'blue');
const deck = one('A', 'A::Sub', 'B', 'New::Deep');
const query = one('deck:*', 'deck:A', 'red', 'tag:x', 'is:new', 'card:2', 'note:Own', 'note:Cloze');
const field = one('One', 'Two', 'Three', 'Four');
const data = fc.nat(2).map((padding) => png(padding).toString('base64'));
const call = (tool: string, random: object, fixed = {}) =>
  fc.record(random).map((args) => [tool, { ...args, ...fixed }] as const);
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
  call('renameDeck', { deck, newName: one('B', 'C::D', 'A') }),
  call(
    'changeNoteType',
    { modelName: one('Basic', 'Basic (and reversed card)') },
    { query: 'note:Basic', confirm: true },
  ),
];

const REFUSALS = ['invalidInput', 'notFound', 'duplicate', 'unsupported'];

it.each([true, false])(
  'any writes, undone in reverse, leave the collection as it began (classic: %s)',
  async (classic) => {
    const anki = await TestAnki.start({ classic });
    const client = await connect({
      ANKI_CONNECT_URL: anki.url,
      ANKI_MCP_ENABLE: 'deleteDeck,changeNoteType',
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
    const before = await anki.essence();
    const done = new Set<string>();

    const undoesAll = async (writes: (readonly [string, object])[]) => {
      const changes: string[] = [];
      for (const [tool, args] of writes) {
        const { data: result } = await client.raw(tool, args);
        if (result.code)
          expect([tool, result]).toMatchObject([
            tool,
            { code: expect.stringMatching(REFUSALS.join('|')) },
          ]);
        if (!result.changeId) continue;
        changes.unshift(result.changeId);
        done.add(tool);
      }
      for (const changeId of changes)
        expect((await client.call('undoChange', { changeId })).conflicts).toEqual([]);
      expect(await anki.essence()).toEqual(before);
    };
    await fc.assert(
      fc.asyncProperty(fc.array(fc.oneof(...WRITES), { minLength: 6, maxLength: 12 }), undoesAll),
      {
        seed: Number(process.env.ANKI_TEST_SEED ?? 1),
        numRuns: Number(process.env.ANKI_TEST_RUNS ?? 20),
        // A failure leaves the collection changed, so smaller cases would fail for that reason alone.
        endOnFailure: true,
      },
    );

    expect(done.size).toBeGreaterThan(20);
  },
  600_000,
);
