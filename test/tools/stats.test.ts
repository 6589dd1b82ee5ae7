import { dateAfter } from '../../scripts/support/dates';
import { onEachBackend } from '../support/backends';

const words = (count: number) => Array.from({ length: count }, (_, i) => `word ${i}`);

onEachBackend((t) => {
  const add = async (deck: string, count: number, days?: string, tags: string[] = []) => {
    const cards = (await t.anki.addAll(deck, words(count), 'Basic', tags)).map(
      ({ cardId }) => cardId,
    );
    if (days) await t.anki.do('setDueDate', { cards, days });
    return cards;
  };
  const today = async () => (await t.client.call('studyReport')).today.date;

  it('keeps what is due apart from what there is, and counts subdecks once', async () => {
    await add('Parent', 5, '0!');
    await add('Parent::Child', 95, '30!');
    await t.anki.do('suspend', { cards: (await add('Parent::Child', 3)).slice(1) });
    await add('Parental', 1);

    const deck = await t.client.call('deckStats', { deck: 'parent', intervalBuckets: [30, 2] });
    const all = await t.client.call('collection_stats');

    expect(deck).toMatchObject({
      deck: 'Parent',
      counts: { total: 103, new: 1, learning: 0, review: 5, other: 97 },
      states: { new: 1, learning: 0, review: 100, suspended: 2, buried: 0 },
      ease: { mean: 2.5, count: 100, buckets: { '<2': 0, '2-2.5': 0, '2.5-3': 100, '>3': 0 } },
      intervals: { median: 30, max: 30, count: 100, buckets: { '<2d': 5, '2-30d': 0, '>30d': 95 } },
    });
    expect(all).toMatchObject({
      total_decks: 4,
      counts: { total: 104, new: 2, review: 5 },
      states: { new: 2, review: 100 },
    });
    expect(all.per_deck.map(({ deck, total, review }) => [deck, total, review])).toEqual([
      ['Default', 0, 0],
      ['Parent', 103, 5],
      ['Parent::Child', 98, 0],
      ['Parental', 1, 0],
    ]);
  });

  it('gives zeros for an empty deck', async () => {
    const zeros = { mean: 0, median: 0, min: 0, max: 0, count: 0 };

    expect(await t.client.call('deckStats', { deck: 'Default' })).toMatchObject({
      ease: zeros,
      intervals: zeros,
    });
    expect(await t.client.call('review_stats', { start_date: '1900-01-01' })).toMatchObject({
      deck: 'All Decks',
      reviews_by_day: [],
      summary: { total_reviews: 0, average_per_day: 0, max_day: null, streak: 0 },
      retention: { overall: 0 },
    });
    expect(await t.client.call('studyReport')).toMatchObject({
      streak: 0,
      trueRetention: { overall: null },
      hardest: [],
      weakTags: [],
    });
  });

  it('does not count manual reschedules as reviews', async () => {
    const cards = await add('Parent::Child', 5, '0');
    await t.anki.do('answerCards', {
      answers: cards.map((cardId, i) => ({ cardId, ease: i ? 3 : 1 })),
    });
    const date = await today();

    expect(await t.client.call('review_stats', { start_date: date, deck: 'Parent' })).toMatchObject(
      {
        period: { start: date, end: date },
        reviews_by_day: [{ date, count: 5 }],
        retention: { overall: 0.8, by_rating: { again: 1, hard: 0, good: 4, easy: 0 } },
      },
    );
  });

  it('sums up a period, with a streak that today does not break yet', async () => {
    const [card] = (await add('Deck', 1, '5')) as [number];
    await t.anki.logReviews([1, 1, 1, 2, 4, 9].map((daysAgo) => ({ card, daysAgo, ease: 3 })));
    const date = await today();
    const summary = async (args: object) =>
      (await t.client.call('review_stats', { start_date: dateAfter(-5, date), ...args })).summary;

    expect(await summary({})).toEqual({
      ...{ total_reviews: 5, average_per_day: 1.67, days_studied: 3, streak: 2 },
      average_per_calendar_day: 0.83,
      max_day: { date: dateAfter(-1, date), count: 3 },
      min_day: { date: dateAfter(-4, date), count: 1 },
    });
    expect(await summary({ end_date: dateAfter(-3, date) })).toMatchObject({
      total_reviews: 1,
      streak: 0,
    });
  });

  it('follows a streak back past the period, and keeps learning steps out of true retention', async () => {
    const [card] = (await add('Deck', 1, '5')) as [number];
    await t.anki.logReviews([
      ...Array.from({ length: 12 }, (_, day) => ({ card, daysAgo: day + 1, ease: 3 })),
      { card, daysAgo: 1, ease: 1, lastIvl: -60, type: 0 },
    ]);
    const since = async (days: number) =>
      t.client.call('review_stats', { start_date: dateAfter(-days, await today()) });

    expect(await since(3)).toMatchObject({
      summary: { streak: 12 },
      retention: { overall: 0.75, true_retention: 1 },
      hint: expect.stringContaining('days studied, 3 of 4'),
    });
    expect(await since(0)).toMatchObject({
      summary: { streak: 12 },
      hint: expect.stringContaining('no reviews'),
    });

    // Neither a manual reschedule nor another deck's review makes a study day.
    const [other] = (await add('Other', 1, '5')) as [number];
    await t.anki.logReviews([
      { card, daysAgo: 13, ease: 0, type: 4 },
      { card: other, daysAgo: 13, ease: 3 },
    ]);
    const streakIn = async (deck?: string) =>
      (await t.client.call('studyReport', { deck, days: 3 })).streak;
    expect([await streakIn('Deck'), await streakIn()]).toEqual([12, 13]);
  });

  it('tells how much the daily limits hold back', async () => {
    await add('Deck', 7, '0');
    await add('Deck', 4);
    await t.anki.configure('Deck', (preset) => (preset.rev.perDay = 5));
    const hint = expect.stringContaining('daily limits');

    expect(await t.client.call('deckStats', { deck: 'Deck' })).toMatchObject({
      counts: { review: 5 },
      reviewsDue: 7,
      hint,
    });
    expect(await t.client.call('listDecks', { includeStats: true })).toMatchObject({
      summary: { review_cards: 5, total_reviews_due: 7, total_new: 4 },
      hint,
    });
  });

  it('reports on study: a long streak, retention, what is ahead, and what is hard', async () => {
    const [easy] = (await add('Deck', 1, '2', ['strong'])) as [number];
    const [hard, overdue] = (await add('Deck::Child', 2, '0', ['weak', 'leech'])) as [
      number,
      number,
    ];
    await add('Other', 1, '0');
    await t.anki.setCard(hard, { lapses: 9 });
    await t.anki.setCard(overdue, { lapses: 2, due: (await t.anki.card(overdue)).due - 3 });
    await t.anki.logReviews([
      ...Array.from({ length: 100 }, (_, daysAgo) => ({
        card: easy,
        daysAgo,
        ease: 3,
        lastIvl: 21,
      })),
      ...[1, 1, 1, 1, 3].map((ease) => ({ card: hard, daysAgo: 0, ease })),
      { card: hard, daysAgo: 0, ease: 1, lastIvl: -600, type: 2 },
    ]);

    const report = await t.client.call('studyReport', { deck: 'Deck', days: 5 });

    expect(report).toMatchObject({
      today: { reviews: 7, again: 5, minutes: 0.7, remaining: { new: 0, learning: 0, review: 2 } },
      streak: 100,
      trueRetention: { young: 0.2, mature: 1, overall: 0.6 },
      forecast: [1, 0, 1, 0, 0].map((count, day) => ({
        date: dateAfter(day, report.today.date),
        count,
      })),
      backlog: 1,
      hardest: [{ cardId: hard, front: 'word 0', lapses: 9 }, { cardId: overdue }],
      weakTags: [{ tag: 'weak', retention: 0.2, reviews: 5 }],
    });
  });

  it.each([
    ['deckStats', { deck: 'Defualt' }, 'notFound'],
    ['review_stats', { start_date: '2024-01-01', deck: 'Defualt' }, 'notFound'],
    ['studyReport', { deck: 'Defualt' }, 'notFound'],
    ['review_stats', { start_date: '2024-02-30' }, 'invalidInput'],
    ['review_stats', { start_date: 'last week' }, 'invalidInput'],
    ['review_stats', { start_date: '2024-02-02', end_date: '2024-02-01' }, 'invalidInput'],
    ['collection_stats', { ease_buckets: [-1] }, 'invalidInput'],
  ])('%s refuses %j', async (tool, args, code) => {
    expect((await t.refuses(tool, args)).code).toBe(code);
  });
});
