import { TestAnki } from '../support/anki';
import { generateCollection, scratchCollection, withLibrary } from '../support/files';
import { overStdio } from '../support/program';
import { Proxy } from '../support/proxy';

/** A zone in which it is now this hour. In these names the sign is reversed. */
function zoneWhereItIs(hour: number) {
  const ahead = ((hour - new Date().getUTCHours() + 36) % 24) - 12;
  return `Etc/GMT${ahead > 0 ? '-' : '+'}${Math.abs(ahead)}`;
}

describe.each([true, false])("dates are in Anki's own day (classic: %s)", (classic) => {
  it.each([
    [1, 4, 'yesterday'],
    [5, 8, 'yesterday'],
    [2, 1, 'today'],
  ])('at %i:00 with a rollover at %i:00, it is %s', async (hour, rollover, day) => {
    const TZ = zoneWhereItIs(hour);
    const file = await generateCollection(
      `--notes 300 --reviews 3000 --seed 1 --seed 1 --rollover ${rollover}`,
      { TZ },
    );
    const anki = await TestAnki.start({ file, classic, env: { TZ } });
    const { cardId } = await anki.add('New', 'a');
    const { client } = await overStdio(['-a', anki.url], { TZ });

    const { nextReview } = await client.call('rate_card', { card_id: cardId, rating: 4 });

    const days = nextReview.interval - (day === 'yesterday' ? 1 : 0);
    expect(nextReview.date).toBe(
      new Date(Date.now() + days * 86_400_000).toLocaleDateString('sv', { timeZone: TZ }),
    );
  });

  it.each([
    [
      'years of reviews',
      10,
      15,
      (TZ) => generateCollection('--notes 300 --reviews 3000 --seed 1', { TZ }),
    ],
    ['one review', 10, 23, async () => scratchCollection()],
    ['one review', 2, 1, async () => scratchCollection()],
  ])(
    'with %s, at %i:00, moving the rollover from 4:00 to %i:00 changes the date at once',
    async (_, hour, rollover, makeCollection) => {
      const TZ = zoneWhereItIs(hour);
      const file = await makeCollection(TZ);
      const first = await TestAnki.start({ file, classic, env: { TZ } });
      await first.rate((await first.add('New', 'a')).cardId, 4);
      const proxy = await Proxy.before(first.url);
      const { client } = await overStdio(['-a', proxy.url], { TZ });
      const today = async () => (await client.call('studyReport')).today.date;
      const dateWith = (rolloverHour: number) =>
        new Date(Date.now() - rolloverHour * 3_600_000).toLocaleDateString('sv', { timeZone: TZ });
      expect(await today()).toBe(dateWith(4));

      await first.stop();
      const change = `prefs = col.get_preferences(); prefs.scheduling.rollover = ${rollover}; col.set_preferences(prefs)`;
      await withLibrary(file, change, { env: { TZ } });
      proxy.target = (await TestAnki.start({ file, classic, env: { TZ } })).url;

      expect(await today()).toBe(dateWith(rollover));
    },
  );
});
