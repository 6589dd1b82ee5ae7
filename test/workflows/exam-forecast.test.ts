import { TestAnki } from '../support/anki';
import { connect } from '../support/client';
import { elsewhere } from '../support/elsewhere';
import { generateCollection, withLibrary } from '../support/files';
import { OLDEST_LIBRARY } from '../support/oldest-library';

/** With ANKI_TEST_SEED, the tests run on other collections, and print their gaps. */
const SEED = Number(process.env.ANKI_TEST_SEED ?? 1);
const DAYS = 30;
/** Half a day away, so that no day ends during a test. */
const ROLLOVER = (new Date().getHours() + 12) % 24;

const FSRS_4 = [
  0.49, 1.4, 3.71, 13.82, 5.16, 1.23, 0.9, 0.03, 1.65, 0.14, 1.05, 2.11, 0.08, 0.32, 1.59, 0.23,
  2.88,
];
const FSRS_5 = [
  0.5, 1.3, 3.4, 12, 7, 0.55, 1.3, 0.01, 1.5, 0.13, 1, 1.9, 0.1, 0.3, 2.2, 0.25, 2.9, 0.45, 0.6,
];

const HELPERS = `
import datetime, random
from anki.decks import UpdateDeckConfigs
from anki.scheduler_pb2 import SimulateFsrsReviewRequest
rng = random.Random(${SEED})
TOPS = ["History", "Languages", "Science"]

def date_in(days):
    return str(datetime.date.fromtimestamp(col.sched.day_cutoff) + datetime.timedelta(days - 1))

def turn_fsrs_on():
    presets = [entry.config for entry in col.decks.get_deck_configs_for_update(1).all_config]
    presets.sort(key=lambda preset: preset.id == 1)
    col.decks.update_deck_configs(UpdateDeckConfigs(target_deck_id=1, configs=presets, fsrs=True))

def give_preset(top, new, reviews, steps=(1, 10), **values):
    preset = {**col.decks.add_config(top), **values}
    preset["new"].update(perDay=new, delays=list(steps))
    preset["rev"]["perDay"] = reviews
    col.decks.update_config(preset)
    for id in col.decks.deck_and_child_ids(col.decks.id(top)):
        col.decks.set_config_id_for_deck_dict(col.decks.get(id), preset["id"])

def some(search, count):
    return rng.sample(sorted(col.find_cards(search + " -is:suspended -is:buried")), count)
`;

const COLLECTIONS = {
  'default parameters': `
for top in TOPS: give_preset(top, 3, 200)
turn_fsrs_on()`,

  'fitted parameters, resets, cut-off histories and a filtered deck': `
for id in some("is:review prop:reps>6", 160):
    rows = col.db.list("select id from revlog where cid = ? order by id", id)
    if rng.random() < 0.5:
        col.db.execute("delete from revlog where cid = ? and id < ?", id, rows[3])
    else:
        col.db.execute("update revlog set ease = 0, type = 4, factor = 0 where id = ?", rows[2])
        col.db.execute("update revlog set type = 0 where id = ?", rows[3])
fit = col._backend.compute_fsrs_params(search="deck:*", current_params=[], ignore_revlogs_before_ms=0,
    num_of_relearning_steps=1, health_check=False)
assert len(fit.params) == 21
for top in TOPS: give_preset(top, 5, 200, fsrsParams6=list(fit.params))
turn_fsrs_on()
col.sched.schedule_cards_as_new(some("is:review", 40))
col.sched.set_due_date(some("is:review", 20), "0-9")
filtered = col.sched.get_or_create_filtered_deck(0)
filtered.name = "Borrowing"
del filtered.config.search_terms[1:]
filtered.config.search_terms[0].search = "cid:" + ",".join(map(str, some("is:review -is:learn", 40)))
col.sched.add_or_update_filtered_deck(filtered)`,

  'several presets': `
give_preset("History", 2, 200, fsrsWeights=${JSON.stringify(FSRS_4)}, desiredRetention=0.85)
give_preset("Languages", 8, 25, fsrsParams5=${JSON.stringify(FSRS_5)}, desiredRetention=0.93)
give_preset("Science", 4, 200, [10], desiredRetention=0.8, ignoreRevlogsBeforeDate=date_in(-150))
turn_fsrs_on()`,
};

/** Anki's simulator takes one preset, so it runs for each top-level deck. A `max_interval` of 0 would panic. */
const ANKIS_FORECAST = `
result = {"date": date_in(${DAYS}), "cards": 0, "now": 0, "onTheDay": 0, "reviews": 0, "memories": {}}
for top in TOPS:
    preset = col.decks.config_dict_for_deck_id(col.decks.id(top))
    request = SimulateFsrsReviewRequest(
        search=f"deck:{top}", days_to_simulate=${DAYS}, desired_retention=preset["desiredRetention"],
        params=preset["fsrsParams6"] or preset["fsrsParams5"] or preset["fsrsWeights"],
        new_limit=preset["new"]["perDay"], review_limit=preset["rev"]["perDay"],
        max_interval=preset["rev"]["maxIvl"], historical_retention=preset["sm2Retention"],
        learning_step_count=len(preset["new"]["delays"]), relearning_step_count=len(preset["lapse"]["delays"]))
    assert min(request.max_interval, request.new_limit, request.review_limit) >= 1
    assert 0.7 <= request.desired_retention < 1 and 0.5 <= request.historical_retention < 1
    simulated = col._backend.simulate_fsrs_review(request)
    result["onTheDay"] += simulated.accumulated_knowledge_acquisition[-1]
    result["reviews"] += sum(simulated.daily_review_count)
    for id in col.find_cards(f"deck:{top} -is:suspended"):
        stats = col.card_stats_data(id)
        result["cards"] += 1
        result["now"] += stats.fsrs_retrievability
        if stats.HasField("memory_state"):
            result["memories"][id] = [stats.memory_state.stability, stats.fsrs_retrievability]
`;

const generate = (notes: number, seed: number) =>
  generateCollection(
    `--notes ${notes} --reviews ${8 * notes} --seed ${seed} --rollover ${ROLLOVER}`,
  );

const report = (...figures: unknown[]) =>
  process.env.ANKI_TEST_SEED && process.stderr.write(`${figures.join(' ')}\n`);

it.each(Object.entries(COLLECTIONS).map(([name, setUp], index) => [name, setUp, index] as const))(
  "agrees with Anki's memory and its simulator: %s",
  async (name, setUp, index) => {
    const file = await generate(1200, SEED + index);
    const anki = await withLibrary(file, HELPERS + setUp + ANKIS_FORECAST);

    for (const classic of [false, true]) {
      const { url, stop } = await TestAnki.start({ file, classic });
      for (const address of classic ? [url, await elsewhere(url)] : [url]) {
        const client = await connect({ ANKI_CONNECT_URL: address });
        const { cards, recall, total, warnings } = await client.call('planExam', {
          date: anki.date,
        });
        const gaps = {
          now: recall.now - anki.now / anki.cards,
          onTheDay: recall.onTheDay - anki.onTheDay / anki.cards,
          reviews: total.reviews / anki.reviews - 1,
        };
        report(name, classic, address !== url, ...Object.values(gaps).map((gap) => gap.toFixed(4)));

        expect(cards).toBe(anki.cards);
        expect(/cannot be read from here/.test(warnings)).toBe(address !== url);
        expect(Math.abs(gaps.now)).toBeLessThan(0.01);
        expect(Math.abs(gaps.onTheDay)).toBeLessThan(0.03);
        expect(Math.abs(gaps.reviews)).toBeLessThan(0.15);
        if (address === url) await expectMemories(client, anki.memories);
      }
      await stop();
    }
  },
);

/** The stability and retrievability of the first 200 studied cards. */
async function memoriesOf(client): Promise<Record<string, number[]>> {
  const search = { query: '-is:new -is:suspended', withText: false, limit: 200 };
  const { columns, rows, warnings } = await client.call('findCards', search);
  expect(warnings).toBeUndefined();
  const places = ['stability', 'retrievability'].map((key) => columns.indexOf(key));
  return Object.fromEntries(rows.map((row) => [row[0], places.map((place) => row[place])]));
}

async function expectMemories(client, expected: Record<string, number[]>) {
  const found = Object.entries(await memoriesOf(client));
  expect(found.length).toBeGreaterThan(100);
  for (const [id, [stability, retrievability]] of found) {
    // Where Anki holds no memory, none may be made up.
    const [s = 0, r = 0] = expected[id] ?? [];
    expect(stability === null).toBe(!expected[id]);
    expect(Math.abs(stability! - s)).toBeLessThan(0.011 + s * 0.005);
    expect(Math.abs(retrievability! - r)).toBeLessThan(0.005);
  }
}

it('works out the memory that the oldest Anki holds, which runs FSRS-5', async () => {
  const start = { file: await generate(150, SEED), requirements: OLDEST_LIBRARY };
  const engine = await TestAnki.start(start);
  const own = await connect({ ANKI_CONNECT_URL: engine.url });
  await own.call('updateDeckOptions', { deck: 'Default', fsrs: { enabled: true } });
  const memories = await memoriesOf(own);
  await engine.stop();
  const { url } = await TestAnki.start({ ...start, classic: true });
  const client = await connect({ ANKI_CONNECT_URL: await elsewhere(url) });

  const { today } = await client.call('studyReport', { days: 1 });
  const { recall, cards } = await client.call('planExam', { date: today.date });

  const all = Object.values(memories);
  const gap = recall.now - all.reduce((total, [, recall]) => total + recall!, 0) / cards;
  report('oldest', all.length, gap);
  expect(Math.abs(gap)).toBeLessThan(0.01);
  await expectMemories(client, memories);
});

it("says when replayed memory is not Anki's, and gives Anki's for 50 cards", async () => {
  const file = await generate(150, SEED);
  const stabilities = await withLibrary(
    file,
    `${HELPERS}
turn_fsrs_on()
for top in TOPS: give_preset(top, 3, 200, fsrsWeights=${JSON.stringify(FSRS_4)})
result = {id: col.get_card(id).memory_state.stability for id in col.find_cards("prop:s>0")}`,
  );
  const { url } = await TestAnki.start({ file, classic: true });
  const client = await connect({ ANKI_CONNECT_URL: url });
  const find = (limit: number) => client.call('findCards', { query: 'prop:s>0', limit });

  const [many, few] = [await find(100), await find(50)];

  expect(many.warnings.join()).toContain('differs from what Anki holds');
  expect(few.warnings).toBeUndefined();
  expect(few.cards).toHaveLength(50);
  for (const { cardId, stability } of few.cards)
    expect(Math.abs(stability - stabilities[cardId])).toBeLessThan(0.011 + stability * 0.005);
});

it.each([false, true])("keeps to a deck's own limits (classic: %s)", async (classic) => {
  const file = await generate(150, SEED);
  const date = await withLibrary(
    file,
    `${HELPERS}
deck = col.decks.by_name("Languages")
deck.update(newLimit=2, newLimitToday={"limit": 1, "today": col.sched.today}, reviewLimit=3)
col.decks.update_dict(deck)
col.set_config("newCardsIgnoreReviewLimit", True)
result = date_in(3)`,
  );
  const client = await connect({ ANKI_CONNECT_URL: (await TestAnki.start({ file, classic })).url });
  const plan = (args = {}) => client.call('planExam', { deck: 'Languages', date, ...args });
  const newCards = ({ perDay }) => perDay.map((day) => day.new);

  const [present, faster] = [await plan(), await plan({ newPerDay: 5 })];
  for (const step of faster.steps) await client.call(step.tool, step.arguments);

  expect(newCards(present)).toEqual([1, 2, 2]);
  // AnkiConnect cannot change a deck's own limit, so the plan must not count on that.
  expect(newCards(faster)).toEqual(classic ? [1, 2, 2] : [1, 5, 5]);
  expect(/Only the user can change it/.test(faster.limitedBy[0].detail)).toBe(classic);
  expect(newCards(await plan())).toEqual(newCards(faster));
});

it.each([false, true])(
  'raises a parent if limits start from the top (classic: %s)',
  async (classic) => {
    const file = await generate(150, SEED);
    const [deck, date] = await withLibrary(
      file,
      `${HELPERS}
give_preset("Languages", 1, 200)
col.set_config("applyAllParentLimits", True)
subdeck = col.decks.id("Languages::Exam")
col.set_deck(some("deck:Languages is:new", 4), subdeck)
result = ["Languages::Exam", date_in(1)]`,
    );
    const anki = await TestAnki.start({ file, classic });
    const client = await connect({ ANKI_CONNECT_URL: anki.url });

    const { steps } = await client.call('planExam', { deck, date, newPerDay: 4 });
    for (const step of steps) await client.call(step.tool, step.arguments);

    expect(steps[0].arguments).toEqual({ deck: 'Languages', newPerDay: 4 });
    expect(Object.values(await anki.do('getDeckStats', { decks: [deck] }))).toMatchObject([
      { new_count: 4 },
    ]);
  },
);

/** A student who forgets as Anki's own FSRS says, and otherwise answers like the generated history. */
const STUDY = (days: number, daysOff: number[]) => `
def recall(card):
    if card.type == 0: return 0
    state = col.compute_memory_state(card.id)
    last = col.db.scalar("select max(id) from revlog where cid = ? and ease > 0", card.id)
    elapsed = (col.sched.day_cutoff - last // 1000) // 86400
    return (1 + (0.9 ** (-1 / state.decay) - 1) * elapsed / state.stability) ** -state.decay

def let_a_day_pass():
    col.db.execute("update col set crt = crt - 86400")
    col.db.execute("update revlog set id = -id")
    col.db.execute("update revlog set id = -id - 86400000")
    col.db.execute("update cards set due = due - 86400 where due > 1e9")
    col.db.execute("update cards set data = json_set(data, '$.lrt', data ->> 'lrt' - 86400) where data like '%lrt%'")
    col.close()
    col.reopen()

col.set_config("collapseTime", 7200)
result = {"new": 0, "reviews": 0, "answers": 0}
for day in range(${days}):
    col.decks.select(col.decks.id("Languages"))
    seen = set()
    while day not in ${JSON.stringify(daysOff)} and (card := col.sched.getCard()):
        rating = 3
        if card.id not in seen:
            result["reviews" if card.type else "new"] += 1
            if card.type: rating = rng.choices([2, 3, 4], [10, 72, 8])[0] if rng.random() < recall(card) else 1
        seen.add(card.id)
        result["answers"] += 1
        col.sched.answerCard(card, rating)
    let_a_day_pass()
cards = [col.get_card(id) for id in col.find_cards("deck:Languages -is:suspended")]
result["recall"] = sum(map(recall, cards)) / len(cards)
result["unseen"] = len(col.find_cards("deck:Languages is:new -is:suspended"))
`;

it.each(['FSRS', 'SM-2'])("holds when a deck is studied on Anki's scheduler: %s", async (name) => {
  const file = await generate(600, SEED + 3);
  const dates = await withLibrary(
    file,
    `${HELPERS}
give_preset("Languages", 2, 20)
${name === 'FSRS' ? 'turn_fsrs_on()' : ''}
result = [date_in(day) for day in range(22)]`,
  );
  const anki = await TestAnki.start({ file, classic: true });
  const client = await connect({ ANKI_CONNECT_URL: anki.url });
  const request = { deck: 'Languages', date: dates[21], skipDates: [dates[5], dates[12]] };
  const { newPerDayNeeded, unseenOnTheDay } = await client.call('planExam', request);
  const plan = await client.call('planExam', {
    ...request,
    newPerDay: newPerDayNeeded,
    retention: 0.93,
  });
  for (const step of plan.steps) await client.call(step.tool, step.arguments);
  await anki.stop();

  const real = await withLibrary(file, HELPERS + STUDY(21, [5, 12]));

  const gaps = {
    recall: plan.recall.onTheDay - real.recall,
    reviews: plan.total.reviews / real.reviews - 1,
    // A generated answer takes 2 to 15 seconds.
    minutes: plan.total.minutes / ((real.answers * 8.5) / 60) - 1,
  };
  report(name, plan.cards, real.reviews, ...Object.values(gaps).map((gap) => gap.toFixed(4)));
  expect(unseenOnTheDay).toBeGreaterThan(20);
  expect([plan.unseenOnTheDay, real.unseen, real.new]).toEqual([0, 0, plan.total.new]);
  // Anki varies intervals by card id, so this student's luck differs from run to run.
  expect(Math.abs(gaps.recall)).toBeLessThan(0.015);
  expect(Math.abs(gaps.reviews)).toBeLessThan(0.2);
  expect(Math.abs(gaps.minutes)).toBeLessThan(0.2);
});
