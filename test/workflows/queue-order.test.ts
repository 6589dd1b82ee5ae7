import { TestAnki } from '../support/anki';
import { connect, type TestClient } from '../support/client';
import { generateCollection, withLibrary } from '../support/files';
import { Proxy } from '../support/proxy';

const ANKIS_QUEUES = `
def node(tree, id):
    return tree if tree.deck_id == id else next(filter(None, (node(child, id) for child in tree.children)), None)
result = {}
for deck in col.decks.all_names_and_ids(skip_empty_default=True):
    col.decks.select(deck.id)
    listed = node(col.sched.deck_due_tree(), deck.id)
    queued = [entry.card for entry in col.sched.get_queued_cards(fetch_limit=10000).cards]
    result[deck.name] = {
        "all": [card.id for card in queued],
        "seen": [card.id for card in queued if card.queue != 0],
        "counts": {"new": listed.new_count, "learning": listed.learn_count, "review": listed.review_count},
    }`;

/** Learning cards come due by the minute. Moving them clear of that keeps the comparison still. */
const STILL = `
import time
now = int(time.time())
for n, id in enumerate(col.db.list("select id from cards where queue = 1")):
    col.db.execute("update cards set due = ? where id = ?", now + [-600, 600, 3600][n % 3] + n, id)`;

const withOptions = (options: object) => `
for preset in col.decks.all_config():
    col.decks.update_config(preset | ${JSON.stringify(options)})`;

async function wholeQueue(client: TestClient, deck_name: string, include_new: boolean) {
  const ids: number[] = [];
  for (;;) {
    const page = await client.call('get_due_cards', {
      deck_name,
      include_new,
      limit: 50,
      offset: ids.length,
    });
    ids.push(...page.cards.map(({ cardId }) => cardId));
    if (!page.hasMore) return { ids, order: page.order, counts: page.counts };
  }
}

/** Holds every deck's queue against Anki's own, and gives what each said of its order. */
async function compare(generator: string, classic: boolean, setUp = '') {
  const file = await generateCollection(generator);
  const expected = await withLibrary(file, STILL + setUp + ANKIS_QUEUES);
  const client = await connect({ ANKI_CONNECT_URL: (await TestAnki.start({ file, classic })).url });
  const orders: string[] = [];

  for (const [deck, { all, seen, counts }] of Object.entries<any>(expected)) {
    for (const includeNew of [true, false]) {
      const { ids, order, counts: ours } = await wholeQueue(client, deck, includeNew);
      expect({ deck, counts: ours }).toEqual({ deck, counts });
      // Without new cards, Anki's order of the others is the same.
      if (order === 'exact') expect({ deck, ids }).toEqual({ deck, ids: includeNew ? all : seen });
      orders.push(order);
    }
  }
  return { orders, exactShare: orders.filter((order) => order === 'exact').length / orders.length };
}

describe("over classic AnkiConnect, order and counts are Anki's own", () => {
  it('with the default options', async () => {
    expect((await compare('--notes 1500 --reviews 9000 --seed 1', true)).exactShare).toBe(1);
  });

  it.each([2, 3, 4])(
    'with limits, overrides, burying and shuffled positions (seed %i)',
    async (seed) => {
      const { exactShare } = await compare(
        `--notes 1200 --reviews 7000 --seed ${seed} --varied-options`,
        true,
      );

      expect(exactShare).toBeGreaterThan(0.7);
    },
  );

  it('with a backlog far above the limit', async () => {
    const backlog = `
col.db.execute("update cards set due = ? - abs(id * 7919 % 40) where queue = 2", col.sched.today)
col.db.execute("update cards set due = -99999 where id = (select min(id) from cards where queue = 2)")
col.db.execute("update cards set due = id * 7919 % 5000 where queue = 0")`;
    const limits = `
for preset in col.decks.all_config():
    preset["rev"]["perDay"] = 25
    col.decks.update_config(preset)
col.set_config("newCardsIgnoreReviewLimit", True)`;

    expect(
      (await compare('--notes 5000 --reviews 20000 --seed 5', true, backlog + limits)).exactShare,
    ).toBe(1);
  });

  it.each([1, 2, 3, 4, 5, 6, 8, 9, 10])('with the review sort order %i', async (reviewOrder) => {
    const options = `${withOptions({ reviewOrder })}
for preset in col.decks.all_config():
    preset["rev"]["perDay"] = 6
    col.decks.update_config(preset)
col.db.execute("update cards set due = ? - id % 5 where queue = 2", col.sched.today)`;

    expect((await compare('--notes 150 --reviews 1500 --seed 8', true, options)).exactShare).toBe(
      1,
    );
  });

  it('with other mixes, and new cards left as gathered', async () => {
    const options = withOptions({ newMix: 2, interdayLearningMix: 1, newSortOrder: 1 });

    expect((await compare('--notes 600 --reviews 4000 --seed 6', true, options)).exactShare).toBe(
      1,
    );
  });
});

describe.each([true, false])('a quiz of all decks (classic: %s)', (classic) => {
  async function start(setUp: string) {
    const file = await generateCollection('--notes 1500 --reviews 9000 --seed 1');
    const queues = await withLibrary(file, STILL + setUp + ANKIS_QUEUES);
    const { url } = await TestAnki.start({ file, classic });
    const decks = ['History', 'Languages', 'Science'].map((name) => queues[name]);
    return { client: await connect({ ANKI_CONNECT_URL: url }), decks };
  }

  it('counts the later decks as Anki queues them, also one that buries siblings', async () => {
    const { client, decks } = await start(`
preset = col.decks.add_config("Burying")
preset["rev"]["bury"] = preset["new"]["bury"] = True
col.decks.update_config(preset)
for name, id in col.decks.children(col.decks.id("Science")) + [("", col.decks.id("Science"))]:
    col.decks.save(col.decks.get(id) | {"conf": preset["id"]})`);
    const { counts, seen } = decks[2];
    expect(seen.length).toBeLessThan(counts.learning + counts.review);

    for (const include_new of [true, false]) {
      const all = decks.flatMap((deck) => (include_new ? deck.all : deck.seen));
      for (const offset of [0, all.length - 10]) {
        const page = await client.call('get_due_cards', { include_new, limit: 5, offset });
        expect(page).toMatchObject({ total: all.length, hasMore: true });
        expect(page.cards.map(({ cardId }) => cardId)).toEqual(all.slice(offset, offset + 5));
      }
    }
  });

  it('goes on into a deck that was only counted', async () => {
    const { client, decks } = await start(`
col.db.execute("update cards set queue = -1 where queue in (1, 3)")
for preset in col.decks.all_config():
    preset["rev"]["perDay"] = 22
    col.decks.update_config(preset)`);
    const expected = [...decks[0].seen, decks[1].seen[0]];
    expect(expected).toHaveLength(23);

    const asked = [(await client.call('get_due_cards', { limit: 1 })).cards[0].cardId];
    while (asked.length < expected.length) {
      const rating = { card_id: asked.at(-1), rating: 4, next: true };
      asked.push((await client.call('rate_card', rating)).next!.cardId);
    }

    expect(asked).toEqual(expected);
  });
});

it('a quiz goes on in a deck that is renamed meanwhile', async () => {
  const file = await generateCollection('--notes 600 --reviews 4000 --seed 6');
  const client = await connect({ ANKI_CONNECT_URL: (await TestAnki.start({ file })).url });
  const { cards } = await client.call('get_due_cards', { deck_name: 'Science', limit: 1 });
  await client.call('renameDeck', { deck: 'Science', newName: 'Nature' });

  const { next } = await client.call('rate_card', {
    card_id: cards[0].cardId,
    rating: 4,
    next: true,
  });

  expect(next!.deckName).toMatch(/^Nature/);
});

it.each([true, false])(
  "the deck list's totals are Anki's, on the first call of a day too (classic: %s)",
  async (classic) => {
    const file = await generateCollection('--notes 600 --reviews 4000 --seed 6');
    const expected = await withLibrary(
      file,
      `
for name, reschedule in ("Cram", True), ("Preview", False):
    deck = col.sched.get_or_create_filtered_deck(0)
    deck.name = name
    deck.config.reschedule = reschedule
    del deck.config.search_terms[1:]
    deck.config.search_terms[0].search = "is:new"
    deck.config.search_terms[0].limit = 8
    col.sched.add_or_update_filtered_deck(deck)
col.sched.unbury_cards(col.find_cards("is:buried"))
count = lambda where, *values: col.db.scalar("select count() from cards where " + where, *values)
result = {
    "due": count("type = 2 and queue = 2 and iif(odid, odue, due) <= ?", col.sched.today),
    "new": {
        deck.name: sum(count("type = 0 and queue >= 0 and did = ?", id) for id in col.decks.deck_and_child_ids(deck.id))
        for deck in col.decks.all_names_and_ids()
    },
}
col.sched.bury_cards(col.find_cards("is:due -is:learn -is:new")[:5] + col.find_cards("is:new")[:5])
col.set_config("lastUnburied", col.sched.today - 1)`,
    );
    const client = await connect({
      ANKI_CONNECT_URL: (await TestAnki.start({ file, classic })).url,
    });

    const { decks, summary } = await client.call('listDecks', { includeStats: true });

    expect(summary!.total_reviews_due).toBe(expected.due);
    expect(Object.fromEntries(decks.map(({ name, stats }) => [name, stats!.total_new]))).toEqual(
      expected.new,
    );
  },
);

it('over classic AnkiConnect, of a backlog only the cards that are given out are rendered', async () => {
  const file = await generateCollection('--notes 1500 --reviews 9000 --seed 1');
  await withLibrary(
    file,
    'col.db.execute("update cards set type = 2, queue = 2, due = ? - id % 90", col.sched.today)',
  );
  const proxy = await Proxy.before((await TestAnki.start({ file, classic: true })).url);
  const rendered: number[] = [];
  proxy.fault = ({ actions, forward }) => {
    for (const { action, params } of actions)
      if (action === 'cardsInfo') rendered.push(...params.cards);
    return forward();
  };

  const client = await connect({ ANKI_CONNECT_URL: proxy.url });
  const { cards, total } = await client.call('get_due_cards', { limit: 3 });

  expect(total).toBeGreaterThan(200);
  expect(rendered).toEqual(cards.map(({ cardId }) => cardId));
});

it("over classic AnkiConnect, a filtered deck's cards come in its order, and not at home", async () => {
  const file = await generateCollection('--notes 600 --reviews 4000 --seed 6');
  const cram = `
for name, search in [("Cram", "deck:History"), ("Science::Cram", "deck:Science")]:
    deck = col.sched.get_or_create_filtered_deck(0)
    deck.name = name
    del deck.config.search_terms[1:]
    deck.config.search_terms[0].search = search + " is:review -is:learn prop:due<3"
    deck.config.search_terms[0].limit = 8
    col.sched.add_or_update_filtered_deck(deck)`;
  const expected = await withLibrary(file, STILL + cram + ANKIS_QUEUES);
  const anki = await TestAnki.start({ file, classic: true });
  const client = await connect({ ANKI_CONNECT_URL: anki.url });

  for (const deck of ['Cram', 'History', 'Science']) {
    expect(expected[deck].seen.length).toBeGreaterThan(5);
    expect([deck, (await wholeQueue(client, deck, false)).ids]).toEqual([
      deck,
      expected[deck].seen,
    ]);
  }
});

it.each([
  [7, '--fsrs'],
  [11, '--fsrs'],
  [5, '--fsrs'],
  [12, ''],
])(
  "over classic AnkiConnect, the rough order %i %s picks nearly Anki's cards",
  async (reviewOrder, fsrs) => {
    const file = await generateCollection(`--notes 600 --reviews 6000 --seed 7 ${fsrs}`.trim());
    const backlog = `
for preset in col.decks.all_config():
    preset["rev"]["perDay"] = 10
    col.decks.update_config(preset)
col.db.execute("update cards set due = ? - id * 7919 % 31 where queue = 2", col.sched.today)`;
    const { History } = await withLibrary(
      file,
      STILL + withOptions({ reviewOrder }) + backlog + ANKIS_QUEUES,
    );
    const client = await connect({
      ANKI_CONNECT_URL: (await TestAnki.start({ file, classic: true })).url,
    });

    const { ids } = await wholeQueue(client, 'History', false);

    expect(ids.length).toBeGreaterThanOrEqual(10);
    expect(ids.filter((id) => !History.seen.includes(id)).length).toBeLessThanOrEqual(2);
  },
);

describe('with sort options that the classic recipe does not follow', () => {
  const generator = '--notes 600 --reviews 4000 --seed 7 --fsrs';
  // By interval, since an order by retrievability shifts from one second to the next.
  const options = withOptions({ reviewOrder: 3, newGatherPriority: 4 });

  it('it says approximate', async () => {
    expect((await compare(generator, true, options)).orders).toContain('approximate');
  });

  it('the engine is exact', async () => {
    expect((await compare(generator, false, options)).exactShare).toBe(1);
  });
});
