import { dateAfter } from '../../scripts/support/dates';
import { onEachBackend } from '../support/backends';
import { connect } from '../support/client';
import { elsewhere } from '../support/elsewhere';

let serial = 0;

const named = (limitedBy) => limitedBy.map(({ limit, deck }) => [limit, deck]);

onEachBackend((t) => {
  const today = async () => (await t.client.call('studyReport', { days: 1 })).today.date;
  const dateIn = async (days: number) => dateAfter(days, await today());
  const add = async (deck: string, count: number, tags: string[] = []): Promise<number[]> => {
    const fronts = Array.from({ length: count }, () => `question ${serial++}`);
    return (await t.anki.addAll(deck, fronts, 'Basic', tags)).map(({ cardId }) => cardId);
  };
  /** Review cards with an interval of 10 days, whose one answer took 30 seconds. */
  const studied = async (deck: string, count: number, dueIn: number, tags: string[] = []) => {
    const cards = await add(deck, count, tags);
    await t.anki.do('setDueDate', { cards, days: '10!' });
    const due = (await t.anki.card(cards[0])).due - 10 + dueIn;
    const values = { keys: ['due'], newValues: [due], warning_check: true };
    await t.anki.doAll(...cards.map((card) => ['setSpecificValueOfCard', { card, ...values }]));
    await t.anki.logReviews(
      cards.map((card) => ({ card, daysAgo: 10 - dueIn, ivl: 10, lastIvl: 4, time: 30_000 })),
    );
    return cards;
  };
  const limit = (deck: string, newPerDay: number, reviewsPerDay = 200) =>
    t.anki.configure(deck, (preset) => {
      [preset.new.perDay, preset.rev.perDay] = [newPerDay, reviewsPerDay];
    });
  const plan = async (days: number, args = {}) =>
    t.client.call('planExam', { date: await dateIn(days), ...args });
  const run = async (steps) => {
    for (const step of steps) await t.client.call(step.tool, step.arguments);
  };
  /** What Anki's deck list offers today. */
  const offered = async (deck: string) => {
    const [stats]: any[] = Object.values(await t.anki.do('getDeckStats', { decks: [deck] }));
    return { new: stats.new_count, reviews: stats.review_count };
  };

  it('counts the new cards that the limit lets through, the same each time, and changes nothing', async () => {
    await add('Med', 30);
    await limit('Med', 4);
    const before = await t.anki.snapshot();
    const request = { deck: 'med', skipDates: [await dateIn(2)] };

    const result = await plan(6, request);

    expect(result).toMatchObject({
      ...{ studyDays: 5, cards: 30, unseen: 30, unseenOnTheDay: 10, newPerDayNeeded: 6 },
      ...{ recall: { now: 0, ifStopped: 0 }, total: { new: 20 }, steps: [] },
    });
    expect(result.perDay.map((day) => day.new)).toEqual([4, 4, 0, 4, 4, 4]);
    expect(result.perDay[2]).toEqual({ date: await dateIn(2), new: 0, reviews: 0, minutes: 0 });
    expect(result.recall.onTheDay).toBeGreaterThan(0.5);
    expect(result.recall.onTheDay).toBeLessThan(20 / 30);
    expect(named(result.limitedBy)).toEqual([['newPerDay', 'Med']]);
    expect(result.warnings.join()).toMatch(
      /FSRS is off, so recall is an estimate.*assume 10 seconds/,
    );
    expect(await plan(6, request)).toEqual(result);
    expect(await t.anki.snapshot()).toEqual(before);
  });

  it("names a parent's limit, and its steps make Anki offer the plan's first day", async () => {
    await add('Med::Heart', 40);
    await studied('Med::Heart', 12, 0);
    await add('Other', 1);
    await limit('Med', 3, 15);
    await limit('Med::Heart', 50);

    const present = await plan(4, { deck: 'Med::Heart' });
    const again = present.suggestions.find(({ tool }) => tool === 'planExam');
    const faster = await t.client.call('planExam', again.arguments);

    expect(present.perDay[0]).toMatchObject(await offered('Med'));
    expect(present.limitedBy[0]).toMatchObject({ limit: 'newPerDay', deck: 'Med' });
    expect(present.limitedBy[0].detail).toContain("parent's limit");
    expect(faster).toMatchObject({ unseenOnTheDay: 0, newPerDayNeeded: 10 });
    expect(faster.recall.onTheDay).toBeGreaterThan(present.recall.onTheDay + 0.3);
    await run(faster.steps);
    expect(await offered('Med')).toEqual({ new: 10, reviews: 12 });
    expect(await plan(4, { deck: 'Med::Heart' })).toMatchObject({
      ...{ perDay: faster.perDay, limitedBy: [], steps: [] },
    });
  });

  it('shares newPerDay among top-level decks, and leaves other decks as they are', async () => {
    await add('A::One', 20);
    await add('A::Two', 100);
    await add('B', 5);
    await add('B::One', 5);
    await add('C', 30);

    const result = await plan(2, { query: 'deck:A or deck:B', newPerDay: 65 });
    await run(result.steps);

    expect(result).toMatchObject({ newPerDayNeeded: 65, unseenOnTheDay: 0 });
    expect(result.steps.map((step) => step.arguments.deck)).toEqual(['A', 'B']);
    const offers = await Promise.all(['A', 'B', 'C'].map(offered));
    expect(offers.map((offer) => offer.new)).toEqual([60, 5, 20]);
  });

  it('puts the new cards of a query first, and says that others share the limits', async () => {
    await add('Deck', 5);
    const wanted = await add('Deck', 3, ['exam']);

    const { steps, warnings } = await plan(3, { query: 'tag:exam' });
    await run(steps);

    expect(warnings.join()).toContain('5 other cards');
    expect(await t.anki.cardIds('prop:pos<3')).toEqual(wanted);
  });

  it("leaves a parent's limits alone if other decks' new cards would come with them", async () => {
    await add('Med::Anatomy', 30);
    await add('Med::Heart', 50);

    const { steps, warnings, unseenOnTheDay } = await plan(2, {
      deck: 'Med::Heart',
      newPerDay: 25,
    });
    await run(steps);

    expect(unseenOnTheDay).toBe(0);
    expect(warnings.join()).toContain('must open "Med::Heart"');
    const offers = await Promise.all(['Med', 'Med::Anatomy', 'Med::Heart'].map(offered));
    expect(offers.map((offer) => offer.new)).toEqual([20, 20, 25]);
  });

  it('says when positions cannot put a tag first, and offers to suspend the others', async () => {
    const others = await add('Med::Anatomy', 4);
    await add('Med::Heart', 3, ['exam']);
    await add('Med::Kidney', 3, ['final']);
    await add('Spanish', 2);

    const { warnings, suggestions } = await plan(3, { query: 'tag:exam or tag:final' });
    await run(suggestions.filter(({ tool }) => tool === 'suspend'));

    expect(warnings.join()).toContain('In "Med", Anki can show 4 other new cards');
    expect(await t.anki.cardIds('is:suspended')).toEqual(others);
  });

  it('blames only the limit that leaves cards unseen, and none if no day is left', async () => {
    await add('Long', 10);
    await add('Short', 3);
    await limit('Long', 2);
    await limit('Short', 2);

    const idle = await plan(1, { newPerDay: 50, skipDates: [await dateIn(0)] });

    expect(named((await plan(3)).limitedBy)).toEqual([['newPerDay', 'Long']]);
    expect(idle).toMatchObject({ unseenOnTheDay: 13, limitedBy: [], steps: [] });
  });

  it("leads out of a review limit of 0, and spreads no other deck's backlog", async () => {
    await studied('Deck', 20, -5, ['exam']);
    await studied('Other', 4, -5);
    await add('Deck', 1, ['exam']);
    await limit('Deck', 20, 0);

    const { total, limitedBy, suggestions } = await plan(3, { query: 'tag:exam' });
    const lifted = await t.client.call('planExam', suggestions[0].arguments);
    await run(lifted.steps);

    expect(total).toEqual({ new: 0, reviews: 0, minutes: 0 });
    expect(limitedBy[0].detail).toMatch(/^With 0 a day.* New cards only get/);
    expect(await offered('Deck')).toEqual({ new: 1, reviews: 20 });
    await run(suggestions.filter(({ tool }) => tool === 'spreadBacklog'));
    expect((await offered('Deck')).reviews).toBeLessThan(20);
    expect(await t.anki.cardIds('deck:Other prop:due=-5')).toHaveLength(4);
  });

  it('ranks topics by what would be left without study, though the plan mends them all', async () => {
    await studied('Deck', 12, 9, ['fresh']);
    await add('Deck', 3, ['untouched']);
    await studied('Deck', 3, -4000, ['ancient']);

    const { weakest, recall } = await plan(5);

    expect(recall.onTheDay).toBeGreaterThan(0.9);
    expect(weakest.slice(0, 2)).toMatchObject([
      { tag: 'untouched', cards: 3, unseen: 3, recall: 0, recallIfStopped: 0 },
      { tag: 'ancient', cards: 3, unseen: 0 },
    ]);
    expect(weakest[1].recall).toBeLessThan(0.5);
  });

  it('takes no times from ratings made through AnkiConnect, and doubts cards never answered', async () => {
    const cards = await add('Deck', 12);
    await t.anki.do('setDueDate', { cards, days: '0' });
    await t.anki.logReviews(
      cards.slice(2).map((card) => ({ card, daysAgo: 1, ivl: 1, lastIvl: 0, time: 4, type: 0 })),
    );

    const { total, warnings } = await plan(1);

    // 12 answers of 10 seconds, and some more for the cards that are forgotten.
    expect(total.minutes).toBeGreaterThanOrEqual(2);
    expect(warnings.join()).toMatch(/assume 10 seconds.*no answer in the log.*: 2 cards/);
  });

  it('leaves out of today what was studied or buried', async () => {
    const [seen] = await add('Deck', 10);
    const [done, buried] = await studied('Deck', 6, 0);
    await limit('Deck', 3);
    await t.anki.rate(seen!, 4);
    await t.anki.rate(done!, 3);
    await t.anki.setCard(buried!, { queue: -3 });
    const remote = await connect({ ANKI_CONNECT_URL: await elsewhere(t.anki.url) });

    const result = await plan(3);

    expect(await offered('Deck')).toEqual({ new: 2, reviews: 4 });
    expect(result.perDay[0]).toMatchObject({ new: 2, reviews: 4 });
    expect(result.newPerDayNeeded).toBe(4);
    expect((await remote.call('planExam', { date: result.date })).perDay[0]).toEqual(
      result.perDay[0],
    );
  });

  it('names a backlog, suspended cards and weak topics, and its suggestions work', async () => {
    await studied('Deck', 30, -40, ['organ::kidney_1', 'leech']);
    await studied('Deck', 10, 9, ['organ::heart']);
    const suspended = await add('Deck', 2);
    await t.anki.do('suspend', { cards: [...suspended, ...(await add('Other', 1))] });
    await limit('Deck', 20, 5);

    const result = await plan(3, { deck: 'Deck' });

    expect(result).toMatchObject({ cards: 40, suspended: 2, total: { reviews: 15 } });
    expect(named(result.limitedBy)).toEqual([
      ['reviewsPerDay', 'Deck'],
      ['backlog', undefined],
      ['suspended', undefined],
    ]);
    expect(result.weakest).toMatchObject([{ tag: 'organ::kidney_1', cards: 30, unseen: 0 }]);
    expect(result.recall.ifStopped).toBeLessThan(result.recall.now);
    await run(result.suggestions);
    expect(await t.anki.cardIds('is:suspended')).toHaveLength(1);
    expect((await t.anki.cardIds('prop:due<=0')).length).toBeLessThan(15);
    // Only the engine, which can also edit the log, can make a filtered deck.
    if (t.anki.editsLog) expect(await t.anki.cardIds('deck:filtered')).toHaveLength(40);
  });

  it("takes minutes from the user's own times, and says when a budget is too small", async () => {
    await studied('Deck', 40, 0);

    const [free, tight] = [await plan(2), await plan(2, { minutesPerDay: 2 })];

    // 40 answers of 30 seconds, and some more for the cards that are forgotten.
    expect(free.perDay[0].minutes).toBeGreaterThanOrEqual(20);
    expect(free.perDay[0].minutes).toBeLessThan(27);
    expect(tight.perDay[0].reviews).toBe(4);
    expect(tight.limitedBy).toEqual([
      {
        limit: 'minutesPerDay',
        detail: expect.stringMatching(/2 of 2 days.* 3\d reviews overdue.* 1\d minutes a day/),
      },
    ]);
  });

  it('groups far days, and gives the view each of them', async () => {
    await add('Deck', 20);
    const date = await dateIn(180);

    const result: any = await t.client.mcp.callTool({ name: 'planExam', arguments: { date } });

    const { perDay, recall } = result.structuredContent;
    const { days } = result._meta['anki-mcp/view'];
    expect(perDay.length).toBeLessThan(20);
    expect(perDay.reduce((total, row) => total + (row.averageOfDays ?? 1), 0)).toBe(180);
    expect(days).toHaveLength(181);
    expect(days[180]).toEqual({
      ...{ date, recall: recall.onTheDay, recallIfStopped: 0, new: 0, reviews: 0, minutes: 0 },
    });
  });

  it('answers for an exam today with what is remembered now', async () => {
    await studied('Deck', 2, 0);
    await add('Deck', 2);

    const result = await plan(0, { newPerDay: 5 });

    expect(result).toMatchObject({ studyDays: 0, perDay: [], unseenOnTheDay: 2, steps: [] });
    expect(result.hint).toContain('No day of study');
    expect(result.newPerDayNeeded).toBeUndefined();
    // Half the cards are unseen, and the others are just due.
    expect(Object.values(result.recall)).toEqual(Array(3).fill(expect.closeTo(0.45, 2)));
  });

  it('refuses what cannot be planned', async () => {
    await t.anki.do('suspend', { cards: await add('Deck', 1) });
    const date = await dateIn(5);
    const refusal = async (args: object) => {
      const { code, error, hint } = await t.client.fails('planExam', { date, ...args });
      return `${code}: ${error} ${hint}`;
    };

    expect(await refusal({ date: await dateIn(-1) })).toContain(`today is ${await dateIn(0)}`);
    expect(await refusal({ date: await dateIn(731) })).toContain('at most 730 days');
    expect(await refusal({ date: '2027-02-30' })).toContain('YYYY-MM-DD');
    expect(await refusal({ deck: 'Dekc' })).toMatch(/^notFound.*Deck/);
    expect(await refusal({ query: 'tag:nothing' })).toContain('No card is selected');
    expect(await refusal({ query: 'prop:x' })).toMatch(/^invalidInput/);
    expect(await refusal({ deck: 'Deck' })).toMatch(/suspended.*unsuspend/);
    expect(await refusal({ minutesPerDay: 0 })).toMatch(/^invalidInput/);
  });
});
