import { setTimeout as sleep } from 'node:timers/promises';
import { onEachBackend, onEngine } from '../support/backends';
import { connect } from '../support/client';
import { Proxy } from '../support/proxy';

const words = (count: number) => Array.from({ length: count }, (_, i) => `word ${i}`);
const inAnHour = () => Math.floor(Date.now() / 1000) + 3600;
const daysBetween = (from: string, to: string) => (Date.parse(to) - Date.parse(from)) / 86_400_000;

onEachBackend((t) => {
  const due = (args = {}) =>
    t.client.call('get_due_cards', { include_new: true, limit: 50, ...args });
  const fronts = async (args = {}) => (await due(args)).cards.map(({ front }) => front);
  const rate = (card_id: number, rating: number, args = {}) =>
    t.client.call('rate_card', { card_id, rating, ...args });
  const addDue = async (deck: string, texts: string[], days = '0') => {
    const cards = (await t.anki.addAll(deck, texts)).map(({ cardId }) => cardId);
    await t.anki.do('setDueDate', { cards, days });
    return cards as [number, number, number];
  };

  describe('get_due_cards', () => {
    it('takes a deck name literally, whatever it holds or resembles', async () => {
      const decks = [
        'JLPT_N5',
        'JLPT-N5',
        'Murphy (elementary)',
        'a*',
        'ab',
        'say "x" \\ y',
        'filtered',
        'current',
        'x:y',
      ];
      for (const deck of decks) await t.anki.add(deck, deck);
      await t.anki.add('JLPT_N5::Kanji', 'kanji');

      for (const deck of decks) {
        const expected = deck === 'JLPT_N5' ? [deck, 'kanji'] : [deck];
        const listed = await t.client.call('get_cards', { deck_name: deck, card_state: 'new' });
        expect(await fronts({ deck_name: deck })).toEqual(expected);
        expect(listed.cards.map(({ front }) => front)).toEqual(expected);
      }
    });

    it('never creates a misspelt deck', async () => {
      const { cardId } = await t.anki.add('Spanish', 'hola');

      for (const [tool, args] of [
        ['get_due_cards', {}],
        ['get_cards', {}],
        ['get_cards', { card_state: 'new' }],
        ['rate_card', { card_id: cardId, rating: 3, next: true }],
      ] as const) {
        expect(await t.refuses(tool, { ...args, deck_name: 'Spansih' })).toMatchObject({
          code: 'notFound',
          hint: 'Did you mean "Spanish"?',
        });
      }
    });

    it('keeps to the daily limit, and leaves out what Anki would', async () => {
      await t.anki.addAll('Deck', words(60));
      const [buried, suspended, later] = await addDue('Deck', [
        'buried',
        'suspended',
        'later',
        'review',
      ]);
      await t.anki.setCard(buried, { queue: -3 });
      await t.anki.do('suspend', { cards: [suspended] });
      await t.anki.setCard(later, { type: 1, queue: 1, due: inAnHour() });

      const result = await due();

      expect(result).toMatchObject({
        total: 21,
        returned: 21,
        counts: { new: 20, learning: 0, review: 1 },
        order: 'exact',
      });
      expect(result.cards.map(({ front }) => front).sort()).toEqual(
        ['review', ...words(20)].sort(),
      );
      expect(await fronts({ include_new: false })).toEqual(['review']);
      for (const [card_state, total] of Object.entries({
        due: 1,
        new: 60,
        learning: 1,
        suspended: 1,
        buried: 1,
      })) {
        expect((await t.client.call('get_cards', { card_state })).total).toBe(total);
      }
    });

    it('takes the top-level decks in turn', async () => {
      await t.anki.add('B', 'b');
      await t.anki.add('A::Sub', 'a');
      await addDue('C', ['c']);

      expect(await fronts()).toEqual(['a', 'b', 'c']);
      expect(await due({ limit: 1, offset: 1, include_answer: true })).toMatchObject({
        cards: [{ front: 'b', back: 'answer' }],
        total: 3,
        hasMore: true,
      });
    });

    it('can leave learning cards out', async () => {
      const { cardId } = await t.anki.add('Deck', 'learning');
      await rate(cardId, 1);

      expect(await fronts()).toEqual(['learning']);
      expect(await fronts({ include_learning: false })).toEqual([]);
    });
  });

  describe('rate_card', () => {
    it('records the rating, and says when the card comes back', async () => {
      const [first, second, third] = await t.anki.addAll('Deck', words(3));
      await t.anki.configure('Deck', (preset) => (preset.new.delays = [0.01, 2 * 1440]));

      const again = await rate(first!.cardId, 1);
      const good = await rate(second!.cardId, 3);
      const easy = await rate(third!.cardId, 4);

      const { interval, due, factor } = await t.anki.card(third!.cardId);
      const [[today]] = await t.anki.do('getNumCardsReviewedByDay');
      expect(easy).toMatchObject({
        rating: 4,
        ratingDescription: 'Easy',
        nextReview: { interval, due, factor },
      });
      expect(
        [again, good, easy].map(({ nextReview }) => daysBetween(today, nextReview.date)),
      ).toEqual([0, 2, interval]);
      expect(await t.anki.ratings(third!.cardId)).toEqual([4]);
    });

    it.each([
      ['is suspended', { queue: -1 }],
      ['is buried', { queue: -2 }],
      ['is not due yet', { type: 1, queue: 1, due: inAnHour() }],
      ['is not due yet', {}],
    ])('refuses a card that %s', async (reason, values) => {
      const [card_id] = await addDue('Deck', ['a'], '5');
      await t.anki.setCard(card_id, values);

      expect((await t.refuses('rate_card', { card_id, rating: 3 })).error).toContain(reason);
    });

    it.each([0, 5, 2.5, 'good'])('refuses the rating %j', async (rating) => {
      const { cardId } = await t.anki.add('Deck', 'a');

      expect((await t.refuses('rate_card', { card_id: cardId, rating })).code).toBe('invalidInput');
    });

    it('counts a rating once when it arrives twice, until the card is shown again', async () => {
      const { cardId } = await t.anki.add('Deck', 'a');
      const args = { card_id: cardId, rating: 1 };

      const results = await Promise.all([
        t.client.raw('rate_card', args),
        t.client.raw('rate_card', args),
      ]);
      await t.refuses('rate_card', args);

      expect(results.map(({ data }) => data.code).sort()).toEqual(['conflict', undefined]);
      expect(await t.anki.ratings(cardId)).toEqual([1]);
      await t.client.call('present_card', { card_id: cardId });
      await rate(cardId, 1);
      expect(await t.anki.ratings(cardId)).toEqual([1, 1]);
    });

    it('counts ratings once when a whole batch arrives twice', async () => {
      const cards = await t.anki.addAll('Deck', ['a', 'b']);
      for (const { cardId } of cards) await rate(cardId, 3);

      for (const { cardId } of cards) await t.refuses('rate_card', { card_id: cardId, rating: 3 });
    });

    describe('between the question and its rating', () => {
      const reveal = (card_id: number) =>
        t.client.call('present_card', { card_id, show_answer: true });
      const edit = (id: number) =>
        t.anki.do('updateNoteFields', { note: { id, fields: { Back: 'mended' } } });

      it.each([
        ['get_due_cards', () => due()],
        ['get_cards', () => t.client.call('get_cards', { card_state: 'new' })],
        ['present_card', (card_id) => t.client.call('present_card', { card_id })],
        ['reviewInChat', () => t.client.call('reviewInChat')],
        [
          'rate_card',
          async () =>
            rate((await t.anki.add('Deck', 'b')).cardId, 4, { next: true, include_new: true }),
        ],
      ])('a rating in Anki stands alone, for a question from %s', async (_, ask) => {
        const { cardId } = await t.anki.add('Deck', 'a');
        await ask(cardId);
        await t.anki.rate(cardId, 3);
        await reveal(cardId);

        const { error } = await t.refuses('rate_card', { card_id: cardId, rating: 3 });

        expect(error).toContain('was rated since it was shown');
        await due();
        await rate(cardId, 3);
        expect(await t.anki.ratings(cardId)).toEqual([3, 3]);
      });

      it('a rating through another server stands alone', async () => {
        const { cardId } = await t.anki.add('Deck', 'a');
        const other = await connect({ ANKI_CONNECT_URL: t.anki.url });
        await Promise.all([due(), other.call('get_due_cards', { include_new: true })]);
        await other.call('rate_card', { card_id: cardId, rating: 3, next: true });

        expect((await t.refuses('rate_card', { card_id: cardId, rating: 2 })).code).toBe(
          'conflict',
        );
      });

      it('an edit in Anki has to be seen first', async () => {
        const { cardId, noteId } = await t.anki.add('Deck', 'a');
        await reveal(cardId);
        await edit(noteId);

        expect((await t.refuses('rate_card', { card_id: cardId, rating: 1 })).error).toContain(
          'edited',
        );

        expect(await reveal(cardId)).toMatchObject({
          card: { back: 'mended' },
          warnings: [expect.stringContaining('edited')],
        });
        await rate(cardId, 3);
        expect(await t.anki.ratings(cardId)).toEqual([3]);
      });

      it("the chat's own changes are no obstacle", async () => {
        const { cardId, noteId } = await t.anki.add('Deck', 'a');
        await due();
        await t.client.call('updateNoteFields', {
          note: { id: noteId, fields: { Back: 'mended' } },
        });
        await rate(cardId, 1);
        await due();
        await t.client.call('forgetCards', { cards: [cardId] });
        await rate(cardId, 3);

        expect(await t.anki.ratings(cardId)).toEqual([1, 3]);
      });

      it('a deletion is named as one', async () => {
        const { cardId, noteId } = await t.anki.add('Deck', 'a');
        await due();
        await t.anki.do('deleteNotes', { notes: [noteId] });

        expect(await t.refuses('rate_card', { card_id: cardId, rating: 3 })).toMatchObject({
          code: 'notFound',
          error: expect.stringContaining('was deleted'),
        });
      });
    });

    it('refuses the id of a note that has several cards', async () => {
      const { noteId } = await t.anki.add('Deck', 'a', 'Basic (and reversed card)');
      await t.client.call('findNotes', { query: 'deck:Deck' });

      for (const [tool, more] of [
        ['rate_card', { rating: 3 }],
        ['present_card', {}],
      ] as const)
        expect((await t.refuses(tool, { card_id: noteId, ...more })).error).toContain('note ids');
    });

    it('refuses a version that no view was given', async () => {
      const { cardId } = await t.anki.add('Deck', 'a');

      const { code } = await t.refuses('rate_card', {
        card_id: cardId,
        rating: 3,
        version: 'latest',
      });

      expect(code).toBe('invalidInput');
    });

    it('stays in its deck when another was looked at in between', async () => {
      await t.anki.add('Another', 'elsewhere');
      const [a] = await t.anki.addAll('Deck', ['a', 'b']);
      await due({ deck_name: 'Deck', limit: 1 });
      await due({ deck_name: 'Another' });
      await due({ limit: 1 });

      expect(await rate(a!.cardId, 4, { next: true })).toMatchObject({
        next: { front: 'b' },
        counts: { new: 1 },
      });
    });

    it('goes through a deck with next, and asks a failed card again at the end', async () => {
      await t.anki.addAll('Deck', ['a', 'b', 'c']);
      await t.anki.add('Other', 'elsewhere');
      const asked: string[] = [];
      const left: object[] = [];

      let [card] = (await due({ deck_name: 'Deck' })).cards;
      while (card) {
        const rating = asked.length === 0 ? 1 : 4;
        asked.push(card.front);
        const result = await rate(card.cardId, rating, { next: true });
        left.push(result.counts);
        card = result.next;
      }

      expect(asked).toEqual(['a', 'b', 'c', 'a']);
      expect(left).toMatchObject([
        { new: 2, learning: 1 },
        { new: 1 },
        { new: 0, learning: 1 },
        { learning: 0 },
      ]);
    });

    it('passes over a sibling in another deck that the rating buries', async () => {
      const { cards } = await t.anki.add('A', 'a', 'Basic (and reversed card)');
      await t.anki.do('changeDeck', { cards: [cards[1]], deck: 'B' });
      await t.anki.do('setDueDate', { cards, days: '0' });
      await t.anki.configure('A', (preset) => (preset.rev.bury = true));
      await due();

      expect((await rate(cards[0]!, 3, { next: true })).next).toBeNull();
      expect(await t.anki.cardIds('is:buried')).toEqual([cards[1]]);
    });

    it('says so when Anki suspends a leech', async () => {
      const [cardId] = await addDue('Deck', ['a']);
      await t.anki.configure('Deck', (preset) =>
        Object.assign(preset.lapse, { leechFails: 1, leechAction: 0 }),
      );

      expect(await rate(cardId, 1)).toMatchObject({
        nextReview: { date: null },
        warnings: [expect.stringContaining('leech')],
      });
      expect(await t.anki.cardIds('is:suspended')).toEqual([cardId]);
    });

    it('gives the next question with no quiz under way', async () => {
      const [a] = await t.anki.addAll('Deck', ['a', 'b']);

      const { next } = await rate(a!.cardId, 4, { next: true, deck: 'Deck', include_new: true });

      expect(next).toMatchObject({ front: 'b' });
      expect(next.back).toBeUndefined();
    });

    it.each([
      ['suspended', (cardId) => t.anki.do('suspend', { cards: [cardId] })],
      ['studied', (cardId) => t.anki.do('answerCards', { answers: [{ cardId, ease: 3 }] })],
      [
        'deleted',
        async (cardId) => t.anki.do('deleteNotes', { notes: [(await t.anki.card(cardId)).note] }),
      ],
      ['moved', (cardId) => t.anki.do('changeDeck', { cards: [cardId], deck: 'Other' })],
    ])('passes over a card that was %s in Anki meanwhile', async (_, change) => {
      const [a, b] = await t.anki.addAll('Deck', ['a', 'b', 'c']);
      await due({ deck_name: 'Deck' });

      await change(b!.cardId);

      expect((await rate(a!.cardId, 4, { next: true })).next.front).toBe('c');
    });
  });
});

onEngine((t) => {
  const timeOf = async (cardId: number) =>
    (await t.anki.do('getReviewsOfCards', { cards: [cardId] }))[cardId][0].time;

  it("logs the time from the question, or from the rating before it, up to the deck's limit", async () => {
    const cards = await t.anki.addAll('Deck', words(3));
    const [first, second, third] = cards.map(({ cardId }) => cardId) as [number, number, number];
    await t.anki.configure('Deck', (preset) => (preset.maxTaken = 30));
    await t.client.call('get_due_cards', { include_new: true });

    await sleep(500);
    await t.client.call('present_card', { card_id: first, show_answer: true });
    const firstSentAt = Date.now();
    await t.client.call('rate_card', { card_id: first, rating: 4 });
    await t.client.call('rate_card', { card_id: second, rating: 4 });
    const bothTook = Date.now() - firstSentAt;
    await t.client.call('rate_card', { card_id: third, rating: 4, time_ms: 45_000 });

    expect(await timeOf(first)).toBeGreaterThanOrEqual(499);
    expect(await timeOf(second)).toBeLessThanOrEqual(bothTook);
    expect(await timeOf(third)).toBe(30_000);
  });

  it('refuses a rating that another overtakes on its way to Anki', async () => {
    const { cardId } = await t.anki.add('Deck', 'a');
    const proxy = await Proxy.before(t.anki.url);
    const client = await connect({ ANKI_CONNECT_URL: proxy.url });
    proxy.fault = async ({ actions, forward }) => {
      if (actions.some(({ action }) => action.includes('answerCard'))) await t.anki.rate(cardId, 1);
      return forward();
    };

    expect((await client.fails('rate_card', { card_id: cardId, rating: 3 })).code).toBe('conflict');
    expect(await t.anki.ratings(cardId)).toEqual([1]);
  });
});
