import { dateAfter } from '../../scripts/support/dates';
import { onEachBackend } from '../support/backends';

const daysBetween = (from: string, to: string) => (Date.parse(to) - Date.parse(from)) / 86_400_000;

onEachBackend((t) => {
  const add = async (...fronts: string[]) =>
    (await t.anki.addAll('Deck', fronts)).map(({ cardId }) => cardId) as [number, number, number];
  const review = (card: number, days: string) => t.anki.do('setDueDate', { cards: [card], days });
  const fronts = async (args: object) =>
    (await t.client.call('findCards', args)).cards.map(({ front }) => front);

  describe('findCards', () => {
    it("gives a card's latest reviews if asked", async () => {
      const [card] = await add('studied', 'unseen');
      const { today } = await t.client.call('studyReport');
      const dateOf = (days: number) => dateAfter(-days, today.date);
      // Days ago, rating, interval, factor, milliseconds and type.
      const rows = [
        ...Array.from({ length: 18 }, (_, index) => [40 - index, 3, 1, 2500, 1000, 1]),
        [5, 1, -600, 2300, 12_400, 1],
        [4, 2, 12, 2150, 0, 1],
        [3, 4, 0, 0, 3000, 3],
        [2, 0, 5, 2150, 0, 4],
        [1, 0, 0, 0, 0, 4],
      ];
      await t.anki.logReviews(
        rows.map(([daysAgo, ease, ivl, factor, time, type]) => ({
          card,
          daysAgo,
          ease,
          ivl,
          factor,
          time,
          type,
        })),
      );

      const [studied, unseen] = (await t.client.call('findCards', { withReviews: true })).cards;

      expect([studied.reviews.length, studied.earlierReviews, unseen.reviews]).toEqual([20, 3, []]);
      expect(studied.reviews.slice(-5)).toEqual([
        `${dateOf(5)} again in 12s, next 10m`,
        `${dateOf(4)} hard, next 12d`,
        `${dateOf(3)} easy in 3s, preview`,
        `${dateOf(2)} rescheduled`,
        `${dateOf(1)} reset`,
      ]);
      expect((await t.client.call('findCards')).cards[0]).not.toHaveProperty('reviews');
    });

    it('gives the FSRS memory that Anki holds, even if the log does not lead to it', async () => {
      const [card] = await add('a');
      await t.anki.rate(card, 4);
      await t.anki.setCard(card, { memory_state: { stability: 123.45, difficulty: 7.7 } });

      expect((await t.client.call('findCards')).cards).toMatchObject([
        { stability: 123.45, difficulty: expect.closeTo(7.7, 0) },
      ]);
    });

    it('describes a card, with nothing of its answer', async () => {
      const { cardId, noteId } = await t.anki.add(
        'A_B::Child',
        { Text: 'Ice is {{c1::solid}}' },
        'Cloze',
        ['physics'],
      );
      await t.anki.add('A-B', 'lookalike');
      await review(cardId, '5!');
      await t.anki.setCard(cardId, { flags: 3, lapses: 2, reps: 7 });
      const { today } = await t.client.call('studyReport');

      const { cards, count } = await t.client.call('findCards', {
        deck: 'a_b',
        query: 'ice or lookalike',
      });

      expect(count).toBe(1);
      expect(cards).toEqual([
        {
          ...{
            cardId,
            noteId,
            deck: 'A_B::Child',
            front: 'Ice is [...]',
            state: 'review',
            tags: ['physics'],
          },
          ...{
            dueDate: expect.any(String),
            interval: 5,
            ease: 2.5,
            reps: 7,
            lapses: 2,
            flag: 'green',
          },
        },
      ]);
      expect(daysBetween(today.date, cards[0].dueDate)).toBe(5);
    });

    it.each([
      ['due', 'cba'],
      ['-due', 'abc'],
      ['interval', 'bca'],
      ['-interval', 'acb'],
      ['ease', 'acb'],
      ['-ease', 'bca'],
      ['-lapses', 'bac'],
    ])('sorts by %s, with new cards last', async (sort, order) => {
      const [a, b, c] = await add('a', 'b', 'c', 'new');
      for (const [card, days, ivl, factor, lapses] of [
        [a, 900, 401, 1300, 4],
        [b, 2, 1, 2501, 30],
        [c, 0, 400, 2500, 3],
      ] as const) {
        await review(card, `${days}`);
        await t.anki.setCard(card, { ivl, factor, lapses });
      }

      expect(await fronts({ sort })).toEqual([...order, 'new']);
      expect(await fronts({ sort, offset: 1, limit: 1 })).toEqual([order[1]]);
    });

    it('fits hundreds of cards as rows', async () => {
      const ids = await add(...Array.from({ length: 300 }, (_, i) => `${i}`));

      const { columns, rows, cards } = await t.client.call('findCards', {
        withText: false,
        limit: 300,
      });

      expect(cards).toBeUndefined();
      expect(rows.map((row) => row[columns.indexOf('cardId')])).toEqual(ids);
    });

    it.each(['findCards', 'findNotes'])(
      '%s points a search with sort: to the argument',
      async (tool) => {
        await add('a');

        expect(await t.client.call(tool, { query: 'deck:Deck sort:added' })).toMatchObject({
          count: 0,
          hint: expect.stringContaining('sort argument'),
        });
      },
    );
  });

  it('suspends and unsuspends, and counts what changed', async () => {
    const [a, b, c] = await add('a', 'b', 'c');
    await t.anki.do('suspend', { cards: [a] });

    expect(await t.previewsAndDoes('suspend', { cards: [a, b, b] })).toMatchObject({
      cardsRequested: 2,
      cardsChanged: 1,
      alreadySuspended: 1,
    });
    expect(await t.anki.cardIds('is:suspended')).toEqual([a, b]);
    expect(await t.client.call('areSuspended', { cards: [a, c, 123] })).toEqual({
      success: true,
      cards: [
        { cardId: a, suspended: true },
        { cardId: c, suspended: false },
        { cardId: 123, suspended: null },
      ],
      ...{ total: 3, suspendedCount: 1, unsuspendedCount: 1, missingCount: 1 },
    });

    expect(await t.previewsAndDoes('unsuspend', { query: 'deck:Deck' })).toMatchObject({
      cardsRequested: 3,
      cardsChanged: 2,
      alreadyUnsuspended: 1,
    });
    expect(await t.anki.cardIds('is:suspended')).toEqual([]);
  });

  describe('changeDeck', () => {
    it('moves cards, and counts those that were elsewhere', async () => {
      const [a] = await add('a');
      const { cardId } = await t.anki.add('Spanish', 'b');

      expect(
        await t.previewsAndDoes('changeDeck', { cards: [a, cardId], deck: 'spanish' }),
      ).toMatchObject({ cardsAffected: 1, targetDeck: 'Spanish' });
      expect((await t.anki.card(a)).deckName).toBe('Spanish');
    });

    it('makes a deck of a new name only when asked to', async () => {
      const cards = await add('a');
      await t.anki.do('createDeck', { deck: 'Spanish' });

      expect(await t.refuses('changeDeck', { cards, deck: 'Spansh' })).toMatchObject({
        code: 'notFound',
        hint: expect.stringMatching(/"Spanish".*createDeck/),
      });
      await t.previewsAndDoes('changeDeck', { cards, deck: 'New::Deep', createDeck: true });
      expect((await t.anki.card(cards[0])).deckName).toBe('New::Deep');
    });
  });

  it('forgets the cards that are not new, and says that this unsuspends', async () => {
    const [a, fresh] = await add('a', 'new');
    await review(a, '9!');
    await t.anki.do('suspend', { cards: [a, fresh] });

    const result = await t.previewsAndDoes('forgetCards', { cards: [a, fresh] });

    expect(result).toMatchObject({
      cardsAffected: 1,
      reset: [{ cardId: a, previousState: 'review', previousIntervalDays: 9, reps: 0, lapses: 0 }],
      warnings: [expect.stringContaining('1 suspended'), expect.stringContaining('new already')],
    });
    expect(await t.anki.card(a)).toMatchObject({ type: 0, queue: 0, interval: 0 });
    expect(await t.anki.cardIds('is:suspended')).toEqual([fresh]);
  });

  describe('setDueDate', () => {
    it.each([
      ['0', 'prop:due=0 prop:ivl=30', false],
      ['3-7', 'prop:due>=3 prop:due<=7 prop:ivl=30', false],
      ['1!', 'prop:due=1 prop:ivl=1', true],
    ])('takes %s', async (days, query, intervalOverwritten) => {
      const cards = await add('a');
      await review(cards[0], '30!');

      await t.client.call('setDueDate', { cards, days, dryRun: true });
      expect(await t.anki.cardIds('prop:due=30')).toEqual(cards);
      const result = await t.client.call('setDueDate', { cards, days });

      const { due, interval } = await t.anki.card(cards[0]);
      expect(await t.anki.cardIds(query)).toEqual(cards);
      expect(result).toMatchObject({
        cardsAffected: 1,
        days,
        intervalOverwritten,
        scheduled: [{ cardId: cards[0], intervalDays: interval, due }],
      });
    });

    it('shows the dates in a dry run', async () => {
      const cards = await add('a');
      const run = async (days: string, dryRun = true) =>
        (await t.client.call('setDueDate', { cards, days, dryRun })).scheduled[0];

      const [one, range] = [await run('3'), await run('3-7')];

      expect(one).toEqual({ cardId: cards[0], dueDate: (await run('3', false)).dueDate });
      expect(range.dueBetween.map((date) => daysBetween(one.dueDate, date))).toEqual([0, 4]);
    });

    it('lists the first 100 cards, and says that there are more', async () => {
      await add(...Array.from({ length: 120 }, (_, i) => `${i}`));

      const { cardsAffected, scheduled, hasMore } = await t.client.call('setDueDate', {
        query: 'is:new',
        days: 2,
      });

      expect([cardsAffected, scheduled.length, hasMore]).toEqual([120, 100, true]);
      expect(await t.anki.cardIds('prop:due=2')).toHaveLength(120);
    });

    it.each(['7-3', '', '-1', '1.5', 'tomorrow', '2026-12-31', '99999999999'])(
      'refuses %j',
      async (days) => {
        expect((await t.refuses('setDueDate', { cards: await add('a'), days })).code).toBe(
          'invalidInput',
        );
      },
    );
  });

  it.each([
    ['suspend', {}],
    ['unsuspend', {}],
    ['forgetCards', {}],
    ['setDueDate', { days: '1' }],
    ['changeDeck', { deck: 'Default' }],
  ])('%s refuses an unknown card or an empty query, and changes nothing', async (tool, args) => {
    const cards = await add('a', 'b');
    await review(cards[0], '5');
    await t.anki.do('suspend', { cards: [cards[1]] });

    expect(await t.refuses(tool, { ...args, cards: [...cards, 123] })).toMatchObject({
      code: 'notFound',
      error: expect.stringContaining('123'),
    });
    expect((await t.refuses(tool, { ...args, query: ' ' })).error).toContain('empty');
  });
});
