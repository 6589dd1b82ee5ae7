import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { TestAnki } from '../support/anki';
import { connect, type TestClient } from '../support/client';
import { CUT, deadAddress, type Exchange, listen, Proxy } from '../support/proxy';

let anki: TestAnki;
let proxy: Proxy;
let client: TestClient;

const basic = { deckName: 'Spanish', modelName: 'Basic' };
const note = { ...basic, fields: { Front: 'hola', Back: 'hello' } };
const batch = (count: number) => ({
  ...basic,
  notes: Array.from({ length: count }, (_, i) => ({ fields: { Front: `word ${i}` } })),
});
const cutAfterSaving = async ({ forward }: Exchange) => (await forward(), CUT);

beforeAll(async () => {
  anki = await TestAnki.start({ classic: true });
});
beforeEach(async () => {
  await anki.empty();
  await anki.do('createDeck', { deck: 'Spanish' });
  proxy = await Proxy.before(anki.url);
  client = await connect({ ANKI_CONNECT_URL: proxy.url, ANKI_CONNECT_TIMEOUT: '2000' });
});

it('fails the writes that wait for a hung Anki together', async () => {
  proxy.fault = () => new Promise(() => {});

  const failures = await Promise.all(
    [1, 2, 3, 4].map(() => client.fails('createDeck', { deckName: 'New' })),
  );

  expect(failures.map(({ code }) => code)).toEqual(Array(4).fill('ankiBusy'));
  expect(proxy.requests).toHaveLength(2);
});

describe.each([
  ['the connection is cut', cutAfterSaving],
  ['the reply is garbled', async ({ forward }: Exchange) => (await forward(), 'garbage')],
  [
    'the reply comes too late',
    async ({ forward }: Exchange) => (await forward(), new Promise(() => {})),
  ],
])('when Anki saves and then %s', (_, fault) => {
  it('a note is added once, and told apart from its twin', async () => {
    const twin = await anki.add('Spanish', note.fields);
    proxy.once('addNote', fault);

    const { noteId } = await client.call('addNote', { ...note, allowDuplicate: true });

    expect(await anki.noteIds()).toEqual([twin.noteId, noteId]);
    expect(proxy.count('addNote')).toBe(1);
  });

  it('a card is rated once', async () => {
    const { cardId } = await anki.add('Spanish', 'hola');
    proxy.once('answerCards', fault);

    expect(await client.call('rate_card', { card_id: cardId, rating: 3 })).toMatchObject({
      rating: 3,
    });
    expect(await anki.ratings(cardId)).toEqual([3]);
  });
});

describe('a lost reply', () => {
  it('does not hide a new deck, an edit or a deletion', async () => {
    const { noteId } = await anki.add('Spanish', 'hola');
    proxy.fault = (exchange) =>
      ['createDeck', 'updateNoteFields', 'deleteNotes'].some(exchange.has)
        ? cutAfterSaving(exchange)
        : exchange.forward();

    expect((await client.call('createDeck', { deckName: 'New' })).created).toBe(true);
    expect(
      (await client.call('updateNoteFields', { note: { id: noteId, fields: { Back: 'x' } } }))
        .fieldCount,
    ).toBe(1);
    expect(
      (await client.call('deleteNotes', { notes: [noteId], confirmDeletion: true })).deletedCount,
    ).toBe(1);
    expect(await anki.noteIds()).toEqual([]);
  });

  it('in the middle of a batch stops it, and each note is reported as it is', async () => {
    proxy.once('addNote', cutAfterSaving);

    const result = await client.call('addNotes', batch(60));

    const created = result.results.flatMap(({ noteId }) => noteId ?? []);
    expect(created).toEqual(await anki.noteIds());
    expect(result).toMatchObject({
      summary: expect.stringContaining('25 added'),
      created: created.length,
      failed: 60 - created.length,
    });
    expect(result.results.at(-1).error).toContain('not sent');
  });

  it('of a write that never reached Anki is a plain failure, and the write is not sent again', async () => {
    proxy.once('addNote', async () => CUT);

    expect(await client.fails('addNote', note)).toMatchObject({
      code: 'ankiUnreachable',
      error: expect.stringContaining('not made'),
    });
    expect(await anki.noteIds()).toEqual([]);
  });

  it('leaves the outcome unknown while Anki may still act, or cannot be looked at', async () => {
    proxy.once('addNote', () => new Promise(() => {}));
    expect((await client.fails('addNote', note)).code).toBe('outcomeUnknown');

    proxy.once('addNote', async ({ forward }) => {
      proxy.fault = async () => CUT;
      return cutAfterSaving({ forward } as Exchange);
    });
    expect(await client.fails('addNote', note)).toMatchObject({
      code: 'outcomeUnknown',
      hint: expect.stringContaining('Look'),
    });
  });

  it('of a read is made up for', async () => {
    proxy.once('deckNamesAndIds', async () => CUT);

    expect((await client.call('listDecks')).total).toBe(2);
  });
});

describe('an add-on with faults', () => {
  /** Answers the first such action with an error, and passes on the rest. */
  const failing =
    (name: string, error: string) =>
    async ({ actions, forward }: Exchange) => {
      const index = actions.findIndex(({ action }) => action === name);
      actions.splice(index, 1);
      const reply = await forward();
      reply.result.splice(index, 0, { result: null, error });
      return reply;
    };

  it('that adds to Default has its cards moved', async () => {
    proxy.fault = ({ actions, forward }) => {
      for (const { action, params } of actions)
        if (action === 'addNote') params.note.deckName = 'Default';
      return forward();
    };

    await client.call('addNotes', { ...batch(40), modelName: 'Basic' });

    expect(await anki.noteIds('deck:Spanish')).toHaveLength(40);
  });

  it('that wants the top card of its queue gets the rating once', async () => {
    const [{ cardId }] = (await anki.addAll('Spanish', ['a', 'b'])) as any;
    await client.call('get_due_cards', { include_new: true });
    proxy.once('answerCards', failing('answerCards', 'not at top of queue'));

    const result = await client.call('rate_card', { card_id: cardId, rating: 4, next: true });

    expect(await anki.ratings(cardId)).toEqual([4]);
    expect(result).toMatchObject({ counts: { new: 1 }, next: { front: 'b' } });
  });

  it('that accepts an edit and drops it is not believed', async () => {
    const { noteId } = await anki.add('Spanish', 'hola');
    proxy.once('updateNoteFields', ({ actions, forward }) => {
      actions.find(({ action }) => action === 'updateNoteFields')!.params.note.fields = {};
      return forward();
    });

    const { error } = await client.fails('updateNoteFields', {
      note: { id: noteId, fields: { Back: 'new' } },
    });

    expect(error).toContain('does not hold it');
  });

  it('that refuses one note of a batch still takes the others', async () => {
    proxy.once('addNote', failing('addNote', 'cannot create note for unknown reason'));

    expect(await client.call('addNotes', batch(60))).toMatchObject({ created: 59, failed: 1 });
    expect(await anki.noteIds()).toHaveLength(59);
  });

  it('whose replies lack newer keys is tolerated', async () => {
    const { noteId, cardId } = await anki.add('Spanish', 'hola');
    await anki.do('setDueDate', { cards: [cardId], days: '0' });
    const older = (key, value) =>
      ['mod', 'nextReviews', 'flags', 'originalStockKind'].includes(key) ? undefined : value;
    proxy.fault = async ({ forward }) => JSON.parse(JSON.stringify(await forward(), older));

    expect((await client.call('notesInfo', { notes: [noteId] })).count).toBe(1);
    expect((await client.call('present_card', { card_id: cardId })).buttons).toEqual([]);
    expect(await client.call('get_due_cards')).toMatchObject({ total: 1, order: 'approximate' });
    expect((await client.call('modelNames')).commonTypes.basic).toBe('Basic');
  });

  it('that lacks an action is named as what to update', async () => {
    const { cardId } = await anki.add('Spanish', 'hola');
    proxy.once('answerCards', failing('answerCards', 'unsupported action'));

    expect(await client.fails('rate_card', { card_id: cardId, rating: 3 })).toMatchObject({
      code: 'unsupported',
      hint: expect.stringContaining('Check for Updates'),
    });
  });

  it('that has no profile open is busy', async () => {
    proxy.once('deckNamesAndIds', failing('deckNamesAndIds', 'collection is not available'));

    expect(await client.fails('listDecks')).toMatchObject({
      code: 'ankiBusy',
      hint: expect.stringContaining('profile'),
    });
  });
});

describe('many calls at once', () => {
  it('all succeed, each request on a connection of its own, and waiting uses up no timeout', async () => {
    proxy.fault = async ({ forward }) => (await sleep(25), forward());
    const add = (i) => client.call('addNote', { ...basic, fields: { Front: `word ${i}` } });

    await Promise.all(
      Array.from({ length: 60 }, (_, i) => (i % 2 ? add(i) : client.call('listDecks'))),
    );

    expect(await anki.noteIds()).toHaveLength(30);
    expect(proxy.connections).toBe(proxy.requests.length);
  });
});

describe('reaching Anki', () => {
  it('lists tools while Anki is closed, says what to do, and works once it opens', async () => {
    const url = await deadAddress();
    const early = await connect({ ANKI_CONNECT_URL: url });

    expect(await early.toolNames()).toContain('addNotes');
    expect(await early.fails('addNote', note)).toMatchObject({
      code: 'ankiUnreachable',
      hint: expect.stringContaining('Open Anki'),
    });
    expect(await early.call('ankiStatus')).toMatchObject({
      connected: false,
      problem: expect.stringContaining(url),
    });

    await Proxy.before(anki.url, Number(new URL(url).port));
    expect(await early.call('ankiStatus')).toMatchObject({ connected: true, backend: 'desktop' });
  });

  it('takes localhost for 127.0.0.1', async () => {
    const local = await connect({ ANKI_CONNECT_URL: anki.url.replace('127.0.0.1', 'localhost') });

    expect(await local.call('ankiStatus')).toMatchObject({ connected: true, location: anki.url });
  });

  it('says when something else listens there', async () => {
    const other = await connect({
      ANKI_CONNECT_URL: await listen(createServer((_, response) => response.end('<html>'))),
    });

    expect((await other.fails('listDecks')).error).toContain('is not AnkiConnect');
  });

  it.each([true, false])('needs the right key (classic: %s)', async (classic) => {
    const { url } = await TestAnki.start({ key: 'right', classic });
    const withKey = (key) => connect({ ANKI_CONNECT_URL: url, ANKI_CONNECT_API_KEY: key });

    for (const key of ['wrong', '']) {
      expect(await (await withKey(key)).fails('get_due_cards')).toMatchObject({
        code: 'unauthorized',
        hint: expect.stringContaining('ANKI_CONNECT_API_KEY'),
      });
    }
    expect((await (await withKey('right')).call('get_due_cards')).total).toBe(0);
  });

  it('asks again what Anki can do after it has restarted', async () => {
    const engine = await TestAnki.start();
    expect((await client.call('ankiStatus')).cannot).toContain('undo a rating');

    proxy.target = engine.url;
    proxy.once('deckNamesAndIds', async () => CUT);

    expect(await client.call('ankiStatus')).toMatchObject({
      cannot: [],
      versions: { anki: expect.any(String) },
    });
  });
});
