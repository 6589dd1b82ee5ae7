import { TestAnki } from '../support/anki';
import { connect, type TestClient } from '../support/client';
import { scratchCollection, withLibrary } from '../support/files';

const SET_UP = `
col.crt -= 40 * 86400
deck = col.decks.get(col.decks.id("Own"))
deck["desc"] = "Verbs"
deck["newLimit"] = 3
deck["reviewLimitToday"] = {"limit": 500, "today": col.sched.today}
deck["newLimitToday"] = {"limit": 9, "today": col.sched.today - 1}
col.decks.save(deck)
col.decks.id("Own::Sub")
`;

describe.each([true, false])('limits that are set for one deck (classic: %s)', (classic) => {
  let anki: TestAnki;
  let client: TestClient;
  beforeAll(async () => {
    const file = scratchCollection();
    await withLibrary(file, SET_UP);
    anki = await TestAnki.start({ file, classic });
    client = await connect({ ANKI_CONNECT_URL: anki.url, ANKI_MCP_ENABLE: 'deleteDeck' });
  });

  it("are shown in place of the preset's, and one for today only beside them", async () => {
    const options = await client.call('deckOptions', { deck: 'Own' });

    expect(options).toMatchObject({ newPerDay: 3, reviewsPerDay: 200, description: 'Verbs' });
    expect([options.todayOnly, options.hint]).toEqual([{ reviewsPerDay: 500 }, undefined]);
  });

  it.each([
    [{ deck: 'Own', reviewsPerDay: 50 }, 'reviewsPerDay to 500 for today only'],
    [{ deck: 'Own::Sub', newPerDay: 10 }, '"Own", its newPerDay of 3'],
  ])('are named where they hold back %j', async (request, warning) => {
    const { warnings } = await client.call('updateDeckOptions', { ...request, dryRun: true });

    expect(warnings).toEqual([expect.stringContaining(warning)]);
  });

  it('are changed, or the call is refused', async () => {
    const request = { deck: 'Own', newPerDay: 30 };
    if (classic) {
      expect((await client.fails('updateDeckOptions', request)).error).toContain(
        'its own newPerDay of 3',
      );
    } else {
      await client.call('updateDeckOptions', request);
    }

    expect((await client.call('deckOptions', { deck: 'Own' })).newPerDay).toBe(classic ? 3 : 30);
    expect((await anki.do('getDeckConfig', { deck: 'Own' })).new.perDay).toBe(20);
  });

  it('come back with a deleted deck, or the undo quotes them', async () => {
    await client.call('deleteDeck', { deck: 'Own', confirmDeletion: true });

    const { differs } = await client.call('undoChange');

    const { description } = await client.call('deckOptions', { deck: 'Own' });
    expect([differs, description || undefined]).toEqual(
      classic
        ? [[expect.stringContaining('{"newPerDay":3,"description":"Verbs"}')], undefined]
        : [undefined, 'Verbs'],
    );
  });
});
