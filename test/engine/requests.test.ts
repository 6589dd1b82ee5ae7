import { TestAnki } from '../support/anki';
import { connect, type TestClient } from '../support/client';
import { generateCollection, png } from '../support/files';
import { Proxy } from '../support/proxy';

let anki: TestAnki;
let proxy: Proxy;
let client: TestClient;

beforeAll(async () => {
  anki = await TestAnki.start({
    file: await generateCollection('--notes 2000 --reviews 16000 --seed 1 --fsrs'),
  });
  proxy = await Proxy.before(anki.url);
});

// A new server each time, so that the counts include its asking what Anki can do.
beforeEach(async () => {
  proxy.fault = (exchange) => exchange.forward();
  client = await connect({ ANKI_CONNECT_URL: proxy.url });
});

async function withinFiveRequests(tool: string, args: object) {
  proxy.requests = [];
  const result = await client.call(tool, args);
  expect(proxy.requests.slice(5)).toEqual([]);
  return result;
}

describe('the engine takes at most five requests', () => {
  it.each(['due', '-lapses', 'interval', '-ease', 'retrievability'])(
    'to find cards by %s',
    async (sort) => {
      const [deck] = (await anki.deckNames()).filter((name) => name !== 'Default');
      const { count, rows } = await withinFiveRequests('findCards', {
        deck,
        sort,
        limit: 200,
        withText: false,
      });
      expect(count).toBeGreaterThan(200);
      expect(rows.length).toBeGreaterThan(50);
    },
  );

  it('to spread a backlog', async () => {
    const overdue = await anki.cardIds('is:review -is:learn prop:due<=0');
    const { cardsMoved } = await withinFiveRequests('spreadBacklog', { days: 30 });
    expect(cardsMoved).toBeGreaterThan(100);
    expect(await anki.cardIds('is:review -is:learn prop:due<=0')).toHaveLength(
      overdue.length - cardsMoved,
    );
  });

  it('to undo 200 deletions', async () => {
    await anki.store('a.png', png());
    const { noteId } = await anki.add('Default', '<img src="a.png">');
    const notes = [noteId, ...(await anki.noteIds('is:review')).slice(0, 199)];
    await client.call('buryCards', { notes });
    await client.call('deleteNotes', { notes, confirmDeletion: true });

    await withinFiveRequests('undoChange', {});

    expect(await anki.noteIds(`nid:${notes.join(',')}`)).toHaveLength(200);
  });
});

it('an add-on of the first release is told of, and nothing is written through it', async () => {
  proxy.fault = async ({ has, forward }) => {
    const reply = await forward();
    if (has('api.describe')) delete reply[0].result.engineProtocol;
    return reply;
  };
  const advice = { hint: expect.stringContaining('anki-mcp install-addon') };

  expect(await client.fails('addTags', { query: 'deck:*', tags: 'new' })).toMatchObject(advice);
  expect(await client.call('ankiStatus')).toMatchObject(advice);
  expect(await anki.noteIds('tag:new')).toEqual([]);

  // The user updates it, and this server goes on.
  proxy.fault = (exchange) => exchange.forward();
  expect(
    (await client.call('addTags', { query: 'is:review', tags: 'new' })).notesAffected,
  ).toBeGreaterThan(0);
});
