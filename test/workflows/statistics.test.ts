import { TestAnki } from '../support/anki';
import { generateCollection, withLibrary } from '../support/files';
import { overStdio } from '../support/program';

const DECK = 'Languages';
const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b, 0);
const daysBetween = (from: string, to: string) => (Date.parse(to) - Date.parse(from)) / 86_400_000;

/** Lends some cards to a filtered deck, then asks Anki's own statistics page, deck list and browser. */
const ANKIS_OWN = `
from google.protobuf.json_format import MessageToDict
lent = col.sched.get_or_create_filtered_deck(0)
lent.name = "Cram"
del lent.config.search_terms[1:]
lent.config.search_terms[0].search = "deck:${DECK} is:review prop:due>2"
lent.config.search_terms[0].limit = 30
col.sched.add_or_update_filtered_deck(lent)
def graphs(search):
    graphs = col._backend.graphs(search=search, days=365)
    return MessageToDict(graphs, always_print_fields_with_no_presence=True)
def values(column):
    return dict(col.db.all(f"select id, {column} from cards where type = 2 and queue = 2"))
result = {
    "all": graphs("deck:*"),
    "deck": graphs("deck:${DECK}"),
    "tree": {n.name: [n.new_count, n.learn_count, n.review_count] for n in col.sched.deck_due_tree().children},
    "due": values(f"(case when odid then odue else due end) - {col.sched.today}"),
    "interval": values("ivl"),
    "lapses": values("lapses"),
    "ease": values("factor"),
}`;

const valuesOf = (histogram: object, scale = 1) =>
  Object.entries(histogram)
    .flatMap(([value, count]) => Array(count).fill(Number(value) / scale))
    .sort((a, b) => a - b);

function expectDistribution(actual, values: number[], edges: number[], tolerance: number) {
  const bounds = [0, ...edges, Infinity];
  const median = (values[(values.length - 1) >> 1]! + values[values.length >> 1]!) / 2;
  expect(actual).toMatchObject({ count: values.length, min: values[0], max: values.at(-1) });
  expect(Object.values(actual.buckets)).toEqual(
    bounds
      .slice(1)
      .map((to, i) => values.filter((value) => value >= bounds[i]! && value < to).length),
  );
  expect(Math.abs(actual.mean - sum(values) / values.length)).toBeLessThanOrEqual(
    0.005 + tolerance * actual.mean,
  );
  expect(Math.abs(actual.median - median)).toBeLessThanOrEqual(tolerance * median + 1e-9);
}

function expectCards(stats, graphs) {
  const { newCards, learn, relearn, young, mature, suspended, buried } =
    graphs.cardCounts.excludingInactive;
  const tolerance = stats.hint?.includes('estimates') ? 0.05 : 0;
  expect(stats.states).toEqual({
    new: newCards,
    learning: learn + relearn,
    review: young + mature,
    suspended,
    buried,
  });
  expectDistribution(stats.ease, valuesOf(graphs.eases.eases, 100), [2, 2.5, 3], tolerance);
  expectDistribution(stats.intervals, valuesOf(graphs.intervals.intervals), [7, 21, 90], tolerance);
}

function expectReviews(history, report, graphs) {
  const byDay = Object.entries<object>(graphs.reviews.count).map(([day, counts]) => [
    Number(day),
    sum(Object.values(counts)),
  ]);
  const { youngPassed, youngFailed, maturePassed, matureFailed } = graphs.trueRetention.month;
  const due = graphs.futureDue.futureDue;
  expect(
    history.reviews_by_day.map(({ date, count }) => [daysBetween(report.today.date, date), count]),
  ).toEqual(byDay.filter(([day]) => day! > -365).sort((a, b) => a[0]! - b[0]!));
  expect(report.today.reviews).toBe(graphs.today.answerCount);
  expect(report.trueRetention.young).toBeCloseTo(youngPassed / (youngPassed + youngFailed), 3);
  expect(report.trueRetention.mature).toBeCloseTo(maturePassed / (maturePassed + matureFailed), 3);
  expect(report.forecast.map(({ count }) => count)).toEqual(
    Array.from({ length: 30 }, (_, day) => due[day] ?? 0),
  );
  expect(report.backlog).toBe(sum(Object.keys(due).map((day) => (Number(day) < 0 ? due[day] : 0))));
}

describe.each([
  ['Etc/GMT+7', 4, 400],
  ['Asia/Kolkata', 7, 400],
  ['Pacific/Auckland', 0, 6000],
])('in %s, with days that end at %i:00 and %i notes', (TZ, usual, notes) => {
  // A day that ended during the test would shift every figure.
  const hour = Number(new Date().toLocaleTimeString('sv', { timeZone: TZ }).slice(0, 2));
  const rollover = (hour + 1) % 24 === usual ? usual + 2 : usual;
  let file: string;
  let own;
  beforeAll(async () => {
    file = await generateCollection(
      `--notes ${notes} --reviews ${notes * 8} --seed 2 --rollover ${rollover}`,
      { TZ },
    );
    own = await withLibrary(file, ANKIS_OWN, { env: { TZ } });
  });

  it.each([true, false])(
    "statistics and card orders equal Anki's own (classic: %s)",
    async (classic) => {
      const anki = await TestAnki.start({ file, classic, env: { TZ } });
      const { client } = await overStdio(['-a', anki.url], { TZ });

      const deckStats = await client.call('deckStats', { deck: DECK });
      const collection = await client.call('collection_stats');
      expectCards(deckStats, own.deck);
      expectCards(collection, own.all);
      for (const [name, counts] of Object.entries(own.tree)) {
        const listed = collection.per_deck.find(({ deck }) => deck === name);
        expect([listed.new, listed.learning, listed.review]).toEqual(counts);
      }

      let today = '';
      for (const [deck, graphs] of [
        [DECK, own.deck],
        [undefined, own.all],
      ]) {
        const report = await client.call('studyReport', { deck });
        today = report.today.date;
        const start_date = new Date(Date.parse(today) - 364 * 86_400_000)
          .toISOString()
          .slice(0, 10);
        expectReviews(await client.call('review_stats', { deck, start_date }), report, graphs);
      }

      const query = 'is:review -is:learn -is:suspended -is:buried';
      for (const sort of ['due', '-interval', '-lapses', 'ease']) {
        const values = own[sort.replace('-', '')];
        const { cards } = await client.call('findCards', { query, sort, offset: 40, limit: 30 });
        const sorted = Object.values<number>(values).sort((a, b) =>
          sort.startsWith('-') ? b - a : a - b,
        );
        expect(cards.map(({ cardId }) => values[cardId])).toEqual(sorted.slice(40, 70));
      }
      const { cards: lent } = await client.call('findCards', { deck: 'Cram', limit: 30 });
      expect(lent.map(({ dueDate }) => daysBetween(today, dueDate))).toEqual(
        lent.map(({ cardId }) => own.due[cardId]),
      );
      expect(lent).toHaveLength(30);
      await anki.stop();
    },
  );
});
