import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '@/core/package';
import { TestAnki } from '../support/anki';
import { onEngine } from '../support/backends';
import { connect } from '../support/client';
import {
  generateCollection,
  scratchCollection,
  scratchFolder,
  withLibrary,
} from '../support/files';

const REVERSED = 'Basic (and reversed card)';
const ENABLE = { ANKI_MCP_ENABLE: 'changeNoteType,deleteDeck' };

onEngine(
  (t) => {
    it('renameDeck takes subdecks along, and an older change follows the new name', async () => {
      const { cardId } = await t.anki.add('A::Sub', 'a');
      const { changeId } = await t.client.call('changeDeck', { cards: [cardId], deck: 'Default' });

      expect(await t.doesAndUndoes('renameDeck', { deck: 'a', newName: 'X::Y' })).toMatchObject({
        deckName: 'X::Y',
      });
      await t.client.call('undoChange', { changeId });

      expect((await t.anki.card(cardId)).deckName).toBe('X::Y::Sub');
      expect((await t.refuses('renameDeck', { deck: 'X', newName: 'default' })).code).toBe(
        'duplicate',
      );
      expect((await t.refuses('renameDeck', { deck: 'X', newName: 'x::z' })).code).toBe(
        'invalidInput',
      );
      expect((await t.client.call('renameDeck', { deck: 'X', newName: 'x' })).deckName).toBe('x');
    });

    it('an undo removes a new deck under its later name, and not the one that took its name', async () => {
      const { changeId } = await t.client.call('createDeck', { deckName: 'A' });
      await t.client.call('renameDeck', { deck: 'A', newName: 'Z' });
      await t.anki.do('createDeck', { deck: 'A' });

      await t.client.call('undoChange', { changeId });

      expect(await t.anki.deckNames()).toEqual(['A', 'Default']);
    });

    it('the undo of a new subdeck that is gone spares a later one under the renamed parent', async () => {
      await t.anki.do('createDeck', { deck: 'A' });
      const { changeId } = await t.client.call('createDeck', { deckName: 'A::Sub' });
      await t.anki.do('deleteDecks', { decks: ['A::Sub'], cardsToo: true });
      await t.client.call('renameDeck', { deck: 'A', newName: 'Z' });
      await t.anki.do('createDeck', { deck: 'Z::Sub' });

      await t.client.call('undoChange', { changeId });

      expect(await t.anki.deckNames()).toEqual(['Default', 'Z', 'Z::Sub']);
    });

    it('the undo of a new deck removes it where an undo has made it again', async () => {
      await t.anki.do('createDeck', { deck: 'A' });
      const { changeId } = await t.client.call('createDeck', { deckName: 'A::Sub' });
      await t.client.call('deleteDeck', { deck: 'A::Sub', confirmDeletion: true });
      await t.client.call('undoChange');
      await t.client.call('renameDeck', { deck: 'A', newName: 'Z' });

      await t.client.call('undoChange', { changeId });

      expect(await t.anki.deckNames()).toEqual(['Default', 'Z']);
    });

    it("the undo of an import removes the package's deck under its later name", async () => {
      await t.anki.add('A', 'a');
      const { path } = await t.client.call('exportNotes', { deck: 'A', path: 'a.apkg' });
      await t.anki.empty();
      const { changeId } = await t.client.call('importNotes', { path });
      await t.client.call('renameDeck', { deck: 'A', newName: 'Z' });

      await t.client.call('undoChange', { changeId });

      expect(await t.anki.deckNames()).toEqual(['Default']);
    });

    it('a deleted subdeck comes back under its renamed parent', async () => {
      await t.anki.add('A::Sub', 'a');
      const { changeId } = await t.client.call('deleteDeck', {
        deck: 'A::Sub',
        confirmDeletion: true,
      });
      await t.client.call('renameDeck', { deck: 'A', newName: 'Z' });

      await t.client.call('undoChange', { changeId });

      expect(await t.anki.deckNames()).toEqual(['Default', 'Z', 'Z::Sub']);
      expect(await t.anki.cardIds('deck:Z::Sub')).toHaveLength(1);
    });

    it('a filtered deck borrows cards, and they go home unharmed', async () => {
      const cards = (await t.anki.addAll('Home', ['a', 'b', 'c'])).map(({ cardId }) => cardId);
      await t.anki.rate(cards[0]!, 4);
      const before = await t.anki.essence();
      const act = async (action: string, more = {}) =>
        (await t.doesAndUndoes('filteredDeck', { deck: 'Cram', action, ...more })).cards;

      expect(await act('save', { query: 'deck:Home', limit: 2, order: 'added' })).toBe(2);
      expect(await t.anki.cardIds('deck:Cram')).toEqual(cards.slice(0, 2));
      expect([
        await act('empty'),
        await act('rebuild'),
        await act('save', { limit: 9 }),
        await act('remove'),
      ]).toEqual([2, 2, 3, 3]);
      expect(await t.anki.essence()).toEqual(before);
      for (const request of [
        { deck: 'Home', action: 'remove' },
        { deck: 'Cram', action: 'save', query: 'a and' },
      ]) {
        expect((await t.refuses('filteredDeck', request)).code).toBe('invalidInput');
      }
    });

    it('a previewed card goes home with its own date', async () => {
      const { cardId } = await t.anki.add('Home', 'a');
      const { scheduled } = await t.client.call('setDueDate', { cards: [cardId], days: '5' });
      await t.client.call('filteredDeck', {
        deck: 'Cram',
        action: 'save',
        query: 'deck:Home',
        reschedule: false,
      });

      const { nextReview } = await t.client.call('rate_card', { card_id: cardId, rating: 4 });

      expect([nextReview.date, (await t.anki.card(cardId)).deckName]).toEqual([
        scheduled[0].dueDate,
        'Home',
      ]);
    });

    it('a filtered deck says what it leaves out, and needs FSRS to order by retrievability', async () => {
      await t.anki.addAll('Home', ['a', 'b']);
      const request = { deck: 'Cram', action: 'save', query: 'deck:Home', limit: 1 };

      expect((await t.refuses('filteredDeck', { ...request, order: 'retrievability' })).code).toBe(
        'invalidInput',
      );
      expect((await t.client.call('filteredDeck', request)).warnings).toEqual([
        expect.stringContaining('2 cards match'),
      ]);
      expect(
        (await t.client.call('repositionCards', { query: 'deck:Home', start: 500 })).cardsChanged,
      ).toBe(1);
      expect(await t.anki.cardIds('deck:filtered')).toHaveLength(1);
      expect((await t.refuses('createDeck', { deckName: 'Cram::Sub', dryRun: true })).code).toBe(
        'invalidInput',
      );
      expect(await t.anki.cardIds('deck:current deck:filtered')).toEqual([]);
    });

    it("an older FSRS's parameters are kept, and memory follows an undo to the old preset", async () => {
      const { cardId } = await t.anki.add('A::b_c', 'a');
      await t.anki.rate(cardId, 4);
      const update = (fsrs: object) => t.client.call('updateDeckOptions', { deck: 'A::b_c', fsrs });
      const stability = async () => (await t.client.call('findCards')).cards[0].stability;
      const params = [1, 2, 3, 40, 7, 0.5, 1.5, 0, 1.5, 0.1, 1, 2, 0.1, 0.3, 2, 0.2, 3, 0.5, 0.6];
      await update({ enabled: true });
      const usual = await stability();
      expect((await t.client.call('deckStats', { deck: 'A' })).hint).toContain(
        'ease has no effect',
      );

      await update({ params });
      expect([
        (await t.client.call('deckOptions', { deck: 'A::b_c' })).fsrs.params,
        await stability(),
      ]).toEqual([params, 40]);
      await t.client.call('undoChange');
      expect(await stability()).toBe(usual);

      // The first copy stays, so this makes a second preset of the same name.
      await update({ params });
      const older = await t.anki.add('A::b_c', 'b');
      await t.anki.logReviews(
        [9, 4].map((daysAgo, type) => ({ card: older.cardId, daysAgo, lastIvl: 5 * type, type })),
      );
      expect((await t.client.call('optimizeFsrs', { deck: 'A::b_c' })).reviews).toBe(1);
      expect(
        (await t.client.call('setDueDate', { cards: [cardId], days: '300' })).intervalOverwritten,
      ).toBe(true);
      await update({ enabled: false });
      expect((await t.client.call('findCards', { sort: 'retrievability' })).warnings).toEqual([
        expect.stringContaining('not sorted'),
      ]);
    });

    describe('changeNoteType', () => {
      it('counts the cards that would have nothing to ask', async () => {
        await t.anki.addAll('Deck', ['a', 'b']);

        const result = await t.client.call('changeNoteType', {
          query: 'deck:Deck',
          modelName: 'Cloze',
          fieldMap: { Front: 'Text', Back: 'Back Extra' },
        });

        expect(result).toMatchObject({
          cardsEmptied: 2,
          hint: expect.stringContaining('Nothing is changed'),
        });
      });

      it('previews what would be lost, and an undo brings the card and its history back', async () => {
        const { noteId, cards } = await t.anki.add('Deck', { Front: 'a', Back: 'b' }, REVERSED);
        await t.anki.rate(cards[1]!, 3, 3);
        const request = { notes: [noteId, noteId], modelName: 'Basic', fieldMap: { Back: '' } };
        const before = await t.anki.snapshot();

        const preview = await t.client.call('changeNoteType', request);

        expect(await t.anki.snapshot()).toEqual(before);
        expect(preview).toMatchObject({
          ...{
            preview: true,
            dryRun: true,
            samples: [{ front: 'a' }],
            fullSyncRequired: true,
            notesChanged: 1,
            cardsRemoved: 1,
            lostReviews: 2,
          },
          fieldMap: { Front: 'Front', Back: null },
          templateMap: { 'Card 1': 'Card 1', 'Card 2': null },
          lostText: [{ field: 'Back', notes: 1, sample: 'b' }],
        });
        expect(await t.doesAndUndoes('changeNoteType', { ...request, confirm: true })).toEqual({
          ...preview,
          ...{ preview: undefined, dryRun: undefined, samples: undefined, hint: undefined },
        });
        expect(await t.anki.note(noteId)).toMatchObject({
          modelName: 'Basic',
          fields: { Front: 'a', Back: '' },
          cards: [cards[0]],
        });
      });

      it('adds cards, also to and from a cloze type', async () => {
        const { noteId } = await t.anki.add(
          'Deck',
          { Text: '{{c1::a}} {{c3::b}}', 'Back Extra': 'c' },
          'Cloze',
        );
        const request = { notes: [noteId], modelName: REVERSED, confirm: true };
        expect((await t.refuses('changeNoteType', request)).hint).toContain('fieldMap');
        expect(
          (await t.refuses('changeNoteType', { ...request, fieldMap: { Text: 'Front' } })).error,
        ).toContain('Back Extra');

        const result = await t.doesAndUndoes('changeNoteType', {
          ...request,
          fieldMap: { Text: 'Front', 'Back Extra': 'Back' },
        });

        expect(result).toMatchObject({ cardsAdded: 1, cardsRemoved: 1 });
      });

      it('refuses notes of two types', async () => {
        await t.anki.add('Deck', 'a');
        await t.anki.add('Deck', { Text: '{{c1::a}}' }, 'Cloze');

        expect(
          (await t.refuses('changeNoteType', { query: 'deck:*', modelName: REVERSED })).error,
        ).toContain('Basic, Cloze');
      });
    });
  },
  { ...ENABLE, MEDIA_IMPORT_DIR: scratchFolder() },
);

describe.each([true, false])('a card in a filtered deck (classic: %s)', (classic) => {
  it('goes home with its real due date when a change to it is undone', async () => {
    const file = scratchCollection();
    const engine = await TestAnki.start({ file });
    const cards = (await engine.addAll('Home', ['a', 'b', 'c', 'd', 'stays'])).map(
      ({ cardId }) => cardId,
    );
    await engine.do('setDueDate', {
      cards: [cards[0], cards[2], cards[3], cards[4]],
      days: '5-50',
    });
    const before = (await new TestAnki(engine.url, undefined, !classic).essence()).notes;
    await (
      await connect({ ANKI_CONNECT_URL: engine.url })
    ).call('filteredDeck', { deck: 'Cram', action: 'save', query: '-front:stays' });
    await engine.stop();
    const anki = await TestAnki.start({ file, classic });
    const client = await connect({ ANKI_CONNECT_URL: anki.url });

    await client.call('deleteNotes', { query: 'front:a or front:b', confirmDeletion: true });
    await client.call('forgetCards', { cards: [cards[2]] });
    await client.call('changeDeck', { cards: [cards[3]], deck: 'Default' });
    for (let step = 0; step < 3; step++) await client.call('undoChange');

    expect((await anki.essence()).notes).toEqual(before);
  });

  it('keeps the time of its learning step too, and needs no other card to tell its day', async () => {
    const file = scratchCollection();
    const engine = await TestAnki.start({ file });
    const [learning, review] = await engine.addAll('Home', ['a', 'b']);
    await engine.rate(learning.cardId, 3);
    await engine.rate(review.cardId, 4);
    const cards = async (anki: TestAnki) =>
      anki.sql(
        'select type, iif(odid, odid, did) did, iif(odid, odue, due) day from cards order by type',
      );
    const before = await cards(engine);
    const cram = { deck: 'Cram', action: 'save', query: 'deck:Home' };
    await (await connect({ ANKI_CONNECT_URL: engine.url })).call('filteredDeck', cram);
    await engine.stop();
    const anki = await TestAnki.start({ file, classic });
    const client = await connect({ ANKI_CONNECT_URL: anki.url });

    await client.call('deleteNotes', { query: 'deck:Cram', confirmDeletion: true });
    expect((await client.call('undoChange')).restored).toBe(2);

    expect(await cards(anki)).toEqual(before);
  });
});

it('FSRS is turned on, optimised as Anki would, shown, and kept through other changes', async () => {
  const file = await generateCollection('--notes 150 --reviews 2000 --seed 3');
  const expected = await withLibrary(
    file,
    `
deck = col.decks.get(col.decks.id(col.decks.all_names_and_ids()[-1].name))
deck["newLimit"] = 3
col.decks.save(deck)
search = f'preset:"{col.decks.config_dict_for_deck_id(deck["id"])["name"]}" -is:suspended'
found = col._backend.compute_fsrs_params(search=search, current_params=[], ignore_revlogs_before_ms=0, num_of_relearning_steps=1, health_check=False)
result = {"deck": deck["name"], "params": list(found.params), "reviews": found.fsrs_items}`,
  );
  const { deck } = expected;
  const anki = await TestAnki.start({ file });
  const client = await connect({ ANKI_CONNECT_URL: anki.url });
  const search = { query: 'is:review -is:suspended', limit: 5 };

  await client.call('updateDeckOptions', { deck, fsrs: { enabled: true }, description: 'Mine' });
  const optimized = await client.call('optimizeFsrs', { deck, save: true });
  await client.call('updateDeckOptions', { deck, newPerDay: 4, maxInterval: 999 });
  await client.call('deleteNotes', {
    query: `nid:${(await client.call('findCards', search)).cards[0].noteId}`,
    confirmDeletion: true,
  });
  await client.call('undoChange');

  expect(optimized).toMatchObject({
    reviews: expected.reviews,
    params: expected.params.map((p) => expect.closeTo(p, 4)),
  });
  expect(optimized.after.logLoss).toBeLessThanOrEqual(optimized.before.logLoss);
  expect(await client.call('deckOptions', { deck })).toMatchObject({
    newPerDay: 4,
    description: 'Mine',
    fsrs: { enabled: true, params: optimized.params },
  });
  const { cards } = await client.call('findCards', search);
  const [{ cardId, stability }] = (await client.call('studyReport', { days: 1 })).hardest;
  expect(stability).toBeGreaterThan(0);
  expect((await client.call('findCards', { query: `cid:${cardId}` })).cards).toMatchObject([
    { stability },
  ]);
  await anki.stop();
  const library = await withLibrary(
    file,
    `
stats = [col.card_stats_data(id) for id in ${JSON.stringify(cards.map(({ cardId }) => cardId))}]
result = {"without": len(col.find_cards("is:review -prop:s>0")), "limit": col.decks.by_name(${JSON.stringify(deck)})["newLimit"],
  "cards": [[s.memory_state.stability, s.memory_state.difficulty, s.fsrs_retrievability] for s in stats]}`,
  );
  const near = library.cards.map(([s, d, r]) => ({
    stability: expect.closeTo(s, 1),
    difficulty: expect.closeTo(d, 0),
    retrievability: expect.closeTo(r, 2),
  }));
  expect([library.without, library.limit, cards]).toMatchObject([0, 4, near]);
  const classic = await connect({
    ANKI_CONNECT_URL: (await TestAnki.start({ file, classic: true })).url,
  });
  expect((await classic.call('findCards', search)).cards).toMatchObject(near);
});

it('what docs/backends.md gives to the engine alone works there, and is refused over AnkiConnect', async () => {
  const page = readFileSync(join(PACKAGE_ROOT, 'docs', 'backends.md'), 'utf8');
  const calls: Record<string, object> = {
    renameDeck: { deck: 'Default', newName: 'B' },
    filteredDeck: { deck: 'F', action: 'save', query: 'a' },
    changeNoteType: { query: 'deck:A', modelName: REVERSED, confirm: true },
    optimizeFsrs: { deck: 'A' },
    updateDeckOptions: { deck: 'A', description: 'a' },
  };
  expect(/Only it has .*?\./.exec(page)![0].match(/(?<=`)\w+(?=`)/g)).toEqual(Object.keys(calls));

  for (const classic of [true, false]) {
    const anki = await TestAnki.start({ classic });
    const client = await connect({ ANKI_CONNECT_URL: anki.url, ...ENABLE });
    await anki.add('A', 'a');
    for (const [tool, args] of Object.entries(calls)) {
      expect([tool, (await client.raw(tool, args)).data]).toMatchObject([
        tool,
        classic
          ? { code: 'unsupported', hint: expect.stringContaining('install-addon') }
          : { success: true },
      ]);
    }
  }
});
