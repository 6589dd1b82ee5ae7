import { onEachBackend } from '../support/backends';

const REVERSED = 'Basic (and reversed card)';

onEachBackend(
  (t) => {
    const cardsOf = async (deck: string, ...texts: string[]) =>
      (await t.anki.addAll(deck, texts)).map(({ cardId }) => cardId);
    const dues = async (cards: number[]) =>
      (await t.anki.do('cardsInfo', { cards })).map(({ due }) => due);

    it('buryCards buries and unburies, and leaves a suspended card so', async () => {
      const [a, b, c] = await cardsOf('Deck', 'a', 'b', 'c');
      await t.anki.rate(b!, 1);
      await t.anki.do('suspend', { cards: [c] });
      const before = await t.anki.essence();

      expect(await t.doesAndUndoes('buryCards', { query: 'deck:Deck' })).toMatchObject({
        cardsChanged: 2,
      });
      expect(await t.anki.cardIds('is:buried')).toEqual([a, b]);
      expect(
        await t.previewsAndDoes('buryCards', { query: 'deck:Deck', bury: false }),
      ).toMatchObject({ cardsChanged: 2 });
      expect(await t.anki.essence()).toEqual(before);
    });

    it('flagCards counts what changed', async () => {
      const cards = await cardsOf('Deck', 'a', 'b', 'c');
      await t.anki.setCard(cards[0]!, { flags: 4 });
      await t.anki.setCard(cards[1]!, { flags: 1 });

      expect(await t.doesAndUndoes('flagCards', { cards, flag: 'blue' })).toMatchObject({
        cardsChanged: 2,
      });
      expect(await t.anki.cardIds('flag:4')).toEqual(cards);
      expect((await t.refuses('flagCards', { cards: [...cards, 123], flag: 'none' })).code).toBe(
        'notFound',
      );
    });

    it('repositionCards orders new cards as given, siblings together', async () => {
      const [a, b] = await t.anki.addAll(
        'Deck',
        [
          { Front: 'a', Back: 'A' },
          { Front: 'b', Back: 'B' },
        ],
        REVERSED,
      );
      await t.anki.rate(a!.cards[1]!, 4);
      const [reviewDue] = await dues([a!.cards[1]!]);

      const result = await t.doesAndUndoes('repositionCards', {
        cards: [...b!.cards, ...a!.cards],
        start: 90_000,
        step: 5,
      });

      expect(result).toMatchObject({
        cardsChanged: 3,
        warnings: [expect.stringContaining('not new')],
      });
      expect(await dues([...b!.cards, ...a!.cards])).toEqual([90_000, 90_000, 90_005, reviewDue]);
    });

    it('repositionCards says which cards come in between, and shifts them when asked', async () => {
      const cards = await cardsOf('Deck::A', 'a', 'b', 'c', 'd');
      const [elsewhere] = await cardsOf('Other', 'e');
      for (const [due, card] of cards.entries()) await t.anki.setCard(card, { due });
      await t.anki.setCard(elsewhere!, { due: 1 });
      const request = { cards: cards.slice(2) };

      const { warnings } = await t.client.call('repositionCards', { ...request, dryRun: true });
      const result = await t.doesAndUndoes('repositionCards', { ...request, shift: true });

      expect(warnings).toEqual([expect.stringContaining('2 other new cards')]);
      expect(result).toEqual({ success: true, cardsChanged: 2, cardsShifted: 2 });
      expect(await dues([...cards, elsewhere!])).toEqual([2, 3, 0, 1, 1]);
    });

    it('spreadBacklog evens out the totals, counting what is due on those days already', async () => {
      const due = async (count: number, days: string, deck = 'Deck') => {
        const cards = await cardsOf(deck, ...Array.from({ length: count }, (_, i) => `${i}`));
        await t.anki.do('setDueDate', { cards, days });
        return cards;
      };
      await due(20, '0');
      await due(11, '1');
      await due(4, '2');
      await due(9, '3', 'Other');
      await t.anki.do('suspend', { cards: await due(5, '3') });
      const [learning] = await cardsOf('Deck', 'learning');
      await t.anki.rate(learning!, 1);

      const { perDay, cardsMoved } = await t.previewsAndDoes('spreadBacklog', {
        deck: 'Deck',
        days: 5,
      });

      const held = await Promise.all(
        [0, 1, 2, 3, 4].map((day) => t.anki.cardIds(`deck:Deck prop:due=${day}`)),
      );
      expect(held.map(({ length }) => length)).toEqual([7, 11, 6, 6, 6]);
      expect(perDay.map(({ total }) => total)).toEqual([7, 11, 6, 6, 6]);
      expect([cardsMoved, perDay.map(({ count }) => count)]).toEqual([14, [6, 0, 2, 6, 6]]);
    });

    it('spreadBacklog evens out due cards, the most at risk first, and keeps their intervals', async () => {
      const cards = await cardsOf('Deck', 'a', 'b', 'c', 'd', 'e', 'later');
      await t.anki.do('setDueDate', { cards, days: '0' });
      const [today] = await dues(cards);
      const intervals = [100, 2, 50, 5, 20, 9];
      for (const [i, ivl] of intervals.entries())
        await t.anki.setCard(cards[i]!, { ivl, due: today + (i < 5 ? 0 : 9) });
      const dates = (await t.client.call('spreadBacklog', { days: 4, dryRun: true })).perDay.map(
        ({ date }) => date,
      );

      const result = await t.doesAndUndoes('spreadBacklog', {
        deck: 'Deck',
        days: 4,
        skipDates: [dates[1]],
      });

      expect(result).toMatchObject({
        cardsMoved: 3,
        perDay: [
          { date: dates[0], count: 2 },
          { date: dates[2], count: 2 },
          { date: dates[3], count: 1 },
        ],
      });
      expect((await dues(cards)).map((due) => due - today)).toEqual([3, 0, 2, 0, 2, 9]);
      expect((await t.anki.do('cardsInfo', { cards })).map(({ interval }) => interval)).toEqual(
        intervals,
      );
    });

    describe('deck options', () => {
      const perDay = async (deck: string) =>
        (await t.anki.do('getDeckConfig', { deck })).new.perDay;
      beforeEach(async () => {
        for (const deck of ['A::Sub', 'B']) await t.anki.do('createDeck', { deck });
      });

      it('are changed in a copy of a shared preset, which subdecks follow', async () => {
        const values = {
          newPerDay: 5,
          reviewsPerDay: 77,
          learningSteps: [2, 30],
          maxInterval: 365,
        };

        const result = await t.doesAndUndoes('updateDeckOptions', {
          deck: 'a',
          ...values,
          desiredRetention: 0.85,
        });

        expect(result).toMatchObject({
          copiedPreset: true,
          changed: { newPerDay: { before: 20, after: 5 } },
        });
        expect(await Promise.all(['A', 'A::Sub', 'B', 'Default'].map(perDay))).toEqual([
          5, 5, 20, 20,
        ]);
        expect(await t.client.call('deckOptions', { deck: 'A' })).toMatchObject({
          ...values,
          preset: 'A',
          sharedWith: ['A::Sub'],
          fsrs: { enabled: false, desiredRetention: 0.85, params: [] },
        });
      });

      it('keep later changes to the copy when the first is undone', async () => {
        const { changeId } = await t.client.call('updateDeckOptions', { deck: 'A', newPerDay: 5 });
        await t.client.call('updateDeckOptions', { deck: 'A', maxInterval: 180 });

        const { conflicts } = await t.client.call('undoChange', { changeId });

        expect(conflicts).toMatchObject([{ name: 'A' }]);
        expect(await t.anki.do('getDeckConfig', { deck: 'A' })).toMatchObject({
          new: { perDay: 20 },
          rev: { maxIvl: 180 },
        });
        await t.client.call('undoChange', { changeId, force: true });
        expect((await t.anki.do('getDeckConfig', { deck: 'A' })).name).toBe('Default');
      });

      it('are changed for all who share the preset when asked', async () => {
        await t.anki.configure('A', () => {});
        const { preset } = await t.client.call('deckOptions', { deck: 'A' });
        await t.doesAndUndoes('updateDeckOptions', { deck: 'B', preset });

        const result = await t.doesAndUndoes('updateDeckOptions', {
          deck: 'A',
          newPerDay: 0,
          ownPreset: false,
        });

        expect([result.alsoAffects, await perDay('B'), await perDay('Default')]).toEqual([
          ['B'],
          0,
          20,
        ]);
      });

      it("say when a parent's limit caps the new one", async () => {
        const { warnings } = await t.previewsAndDoes('updateDeckOptions', {
          deck: 'A::Sub',
          newPerDay: 50,
        });

        expect(warnings).toEqual([expect.stringMatching(/"A", its newPerDay of 20/)]);
      });

      it('take [0] for no learning steps', async () => {
        await t.doesAndUndoes('updateDeckOptions', { deck: 'A', learningSteps: [0] });

        expect((await t.anki.do('getDeckConfig', { deck: 'A' })).new.delays).toEqual([]);
      });

      it.each([
        {},
        { maxInterval: 0 },
        { desiredRetention: 90 },
        { fsrs: { params: [1] } },
        { fsrs: { params: Array(21).fill(0) } },
      ])('refuse %j', async (values) => {
        expect((await t.refuses('updateDeckOptions', { deck: 'A', ...values })).code).toBe(
          'invalidInput',
        );
      });
    });

    describe('deleteDeck', () => {
      let cards: number[];
      beforeEach(async () => {
        const [a, b] = await t.anki.addAll(
          'A::Sub',
          [
            { Front: 'a', Back: 'A' },
            { Front: 'b', Back: 'B' },
          ],
          REVERSED,
        );
        cards = [...a!.cards, ...b!.cards];
        await t.anki.rate(cards[0]!, 4);
        await t.anki.rate(cards[3]!, 3, 3);
        await t.anki.do('changeDeck', { cards: [cards[2]], deck: 'B' });
        await t.anki.configure('A::Sub', (preset) => (preset.new.perDay = 7));
      });

      it('takes subdecks and cards, and leaves a note its cards in other decks', async () => {
        expect(await t.refuses('deleteDeck', { deck: 'A' })).toMatchObject({
          code: 'confirmationRequired',
          error: expect.stringContaining('3 cards'),
        });

        expect(
          await t.doesAndUndoes('deleteDeck', { deck: 'A', confirmDeletion: true }),
        ).toMatchObject({ cardsDeleted: 3 });
        expect([await t.anki.deckNames(), await t.anki.cardIds('deck:*')]).toEqual([
          ['B', 'Default'],
          [cards[2]],
        ]);
      });

      it('moves the cards first when asked', async () => {
        const request = { deck: 'A', confirmDeletion: true };
        expect((await t.refuses('deleteDeck', { ...request, moveCardsTo: 'A::Sub' })).code).toBe(
          'invalidInput',
        );

        expect(await t.doesAndUndoes('deleteDeck', { ...request, moveCardsTo: 'B' })).toMatchObject(
          { cardsMoved: 3 },
        );
        expect(await t.anki.cardIds('deck:B')).toEqual(cards.toSorted());
      });
    });
  },
  { ANKI_MCP_ENABLE: 'deleteDeck' },
);
