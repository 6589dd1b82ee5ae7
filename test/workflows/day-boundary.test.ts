import { TestAnki } from '../support/anki';
import { generateCollection } from '../support/files';
import { overStdio } from '../support/program';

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
      `--notes 300 --reviews 3000 --seed 1 --rollover ${rollover}`,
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
});
