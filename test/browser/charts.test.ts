import { dateAfter } from '../../scripts/support/dates';
import { onEachBackend, onEngine } from '../support/backends';
import { Chat, eventually } from './support/chat';

onEachBackend((t) => {
  it('the charts show what Anki holds, and a hard card goes to the model', async () => {
    const notes = await t.anki.addAll('Deck', ['<b>Hard</b> &lt;one&gt;', 'Due', 'New', 'Aside']);
    const [hard, due, , aside] = notes.map(({ cardId }) => cardId) as number[];
    const other = await t.anki.add('Other', 'Elsewhere');
    await t.anki.do('setDueDate', { cards: [hard, due], days: '2' });
    await t.anki.do('suspend', { cards: [aside] });
    await t.anki.setCard(hard!, { lapses: 3, reps: 9 });
    const answers = [
      [hard, 8, 1],
      [hard, 8, 3],
      [hard, 8, 3],
      [due, 8, 4],
      [due, 100, 3],
      [other.cardId, 8, 1],
    ];
    await t.anki.logReviews(
      answers.map(([card, daysAgo, ease]) => ({ card, daysAgo, ease, lastIvl: 3, time: 4000 })),
    );

    const chat = await Chat.open(
      t.client,
      'studyReport',
      { deck: 'deck' },
      { width: 360, theme: 'dark' },
    );
    const { view, page } = chat;
    const numbersOf = async (title: string) => {
      await view.getByLabel(`${title} as a table`).press('Enter');
      return view.getByRole('group', { name: title }).locator('td:last-child').allInnerTexts();
    };

    await view.getByRole('img', { name: '5 reviews on 2 days' }).waitFor();
    expect(await numbersOf('Review calendar')).toEqual(['4', '1']);
    expect(await numbersOf('Forecast')).toEqual(['2']);
    expect(await numbersOf('Retention by week')).toEqual(['75%', '100%']);
    expect(await view.locator('.shares').innerText()).toMatch(
      /New 1\s+Learning 0\s+Review 2\s+Suspended 1\s+Buried 0/,
    );
    expect(await view.locator('[aria-label=cell] [fill*=green]').count()).toBe(2);
    expect(await chat.style('body', 'background-color')).toBe('rgb(31, 32, 35)');
    expect(await chat.width()).toBe(360);

    await chat.sees('Past 30 days: 75% young');

    const calendar = view.getByRole('img', { name: 'Review calendar' });
    expect(await calendar.locator('[aria-label=cell] rect').count()).toBeGreaterThan(364);
    expect(await calendar.locator('svg').count()).toBe(2);
    await page.setViewportSize({ width: 760, height: 1500 });
    await eventually(async () => expect(await calendar.locator('svg').count()).toBe(1));

    await chat.button('Rewrite').press('Enter');
    await chat.button('Sent').waitFor();
    expect(chat.messages).toEqual([
      expect.stringMatching(new RegExp(`3 times.*${notes[0]!.noteId}.*Hard <one>`, 's')),
    ]);
  });

  it('at 360 px no deck name and no hard card is cut off', async () => {
    const deck = 'Medicine::Second year::Cardiovascular pharmacology::Antiarrhythmics';
    const front = 'Which class of antiarrhythmic drugs prolongs the QT interval the most?';
    const { cardId } = await t.anki.add(deck, front);
    await t.anki.setCard(cardId, { lapses: 3, reps: 9 });

    for (const tool of ['studyReport', 'reviewInChat']) {
      const chat = await Chat.open(t.client, tool, { deck }, { width: 360 });
      await chat.sees(front);
      const cutOff = await chat.view
        .locator('h1, p')
        .evaluateAll((all) => all.filter((text) => text.scrollWidth > text.clientWidth).length);
      expect([cutOff, await chat.width()]).toEqual([0, 360]);
    }
  });

  it('the charts say that a deck is unknown, has no cards, or has no reviews', async () => {
    const chat = await Chat.open(t.client, 'studyReport', { deck: 'Later' });
    expect(await chat.view.getByRole('alert').innerText()).toContain('Later');

    await t.anki.do('createDeck', { deck: 'Later' });
    await chat.button('Try again').click();
    await chat.sees('No cards yet');

    await t.anki.add('Later', 'New');
    await (await Chat.open(t.client, 'studyReport')).sees('No reviews in the past year.');
  });
});

onEngine((t) => {
  const percent = (share: number) => `${Math.round(share * 100)}%`;

  it.each([true, false])('a plan shows at 360 px (the host passes _meta: %s)', async (meta) => {
    const deck = 'Medicine::Cardiovascular pharmacology';
    const fronts = Array.from({ length: 60 }, (_, n) => `Question ${n}`);
    const notes = await t.anki.addAll(deck, fronts);
    const tagged = notes.slice(40).map(({ noteId }) => noteId);
    await t.anki.do('addTags', { notes: tagged, tags: 'Second_year::Antiarrhythmic_drugs' });
    const learnt = notes.slice(0, 12).map(({ cardId }) => cardId);
    await t.anki.do('setDueDate', { cards: learnt, days: '3!' });
    await t.anki.do('suspend', { cards: [notes[59]!.cardId] });
    const date = dateAfter(40);
    const request = { deck, date, newPerDay: 1 };
    const plan = await t.client.call('planExam', request);

    const chat = await Chat.open(t.client, 'planExam', request, { width: 360, meta });
    const { view } = chat;
    const rowsOf = async (title: string) => {
      await view.getByLabel(`${title} as a table`).press('Enter');
      const rows = await view
        .getByRole('group', { name: title })
        .locator('tbody tr')
        .allInnerTexts();
      return rows.map((row) => row.split('\t').slice(1));
    };

    const { now, ifStopped, onTheDay } = plan.recall;
    const recall = await rowsOf('Expected recall');
    expect(recall).toHaveLength(plan.studyDays + 1);
    expect([recall[0], recall.at(-1)]).toEqual([
      [percent(now), percent(now)],
      [percent(ifStopped), percent(onTheDay)],
    ]);
    const newCards = (await rowsOf('Minutes a day')).map(([count]) => Number(count));
    expect(newCards.reduce((sum, count) => sum + count)).toBe(plan.total.new);
    expect(await view.locator('[aria-label=line] path').count()).toBe(2);
    expect(await view.locator('[aria-label=rect] > *').count()).toBe(plan.studyDays);
    await chat.sees(plan.limitedBy[0].detail);
    const topic = view.getByRole('row', { name: 'Antiarrhythmic_drugs' });
    expect(await topic.innerText()).toMatch(/19 cards, 19 unseen\s+0%\s+0%/);
    expect(await chat.width()).toBe(360);
    // The view also asks if the host's result is slow, but for the data as text only if it must.
    expect(chat.calls.filter((call) => call.arguments.key)).toHaveLength(meta ? 0 : 1);
  });

  it('a plan for a day that has passed says so', async () => {
    await t.anki.add('Deck', 'a');

    const chat = await Chat.open(t.client, 'planExam', { date: '2020-01-01' });

    expect(await chat.view.getByRole('alert').innerText()).toContain('cannot be shown');
  });
});
