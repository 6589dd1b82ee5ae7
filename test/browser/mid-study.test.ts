import { TestAnki } from '../support/anki';
import { onEachBackend, onEngine } from '../support/backends';
import { connect } from '../support/client';
import { CUT, Proxy } from '../support/proxy';
import { Chat, eventually } from './support/chat';

/** Tool names, argument names and ids are for a model. */
const FOR_A_MODEL = /[a-z][A-Z_]|--\w|\d{9}/;

const addCapitals = (anki: TestAnki) =>
  anki.addAll('Deck', [
    { Front: 'Peru?', Back: 'Lima' },
    { Front: 'Ghana?', Back: 'Accra' },
    { Front: 'Nepal?', Back: 'Kathmandu' },
  ]) as Promise<[Note, Note, Note]>;
type Note = Awaited<ReturnType<TestAnki['add']>>;

async function tells(chat: Chat, words: RegExp) {
  const alert = chat.view.getByRole('alert');
  await alert.filter({ hasText: words }).waitFor();
  expect(await alert.innerText()).not.toMatch(FOR_A_MODEL);
}

const isRating = ({ action }: { action: string }) => action.includes('answerCard');

onEachBackend((t) => {
  const open = async (client = t.client, options = {}) => {
    const chat = await Chat.open(client, 'reviewInChat', {}, options);
    await chat.sees('Peru?');
    await chat.idle();
    return chat;
  };
  const edit = ({ noteId }: Note, fields: object) =>
    t.anki.do('updateNoteFields', { note: { id: noteId, fields } });
  const holds = ({ cardId }: Note, ratings: number[]) =>
    eventually(async () => expect(await t.anki.ratings(cardId)).toEqual(ratings));

  it('of two views that show one card, only the first rates it', async () => {
    const [peru] = await addCapitals(t.anki);
    const [first, second] = [await open(), await open()];
    await second.button('Show Answer').click();
    await second.idle();
    await first.rate('Peru?', 'Hard');
    await holds(peru, [2]);

    await second.button('Good').click();

    await tells(second, /not saved.*already rated somewhere else \(Hard\)/);
    await second.button('Stop').click();
    await second.sees('No card was rated.');
    await holds(peru, [2]);
  });

  it.each(['mouse', 'touch'])('a double tap by %s is one step', async (device) => {
    const [peru, ghana] = await addCapitals(t.anki);
    const chat = await open(t.client, { touch: device === 'touch', width: 360 });
    const { page } = chat;
    const { x, y, width } = (await chat.button('Show Answer').boundingBox())!;
    const tapTwice = async () => {
      for (let tap = 0; tap < 2; tap++)
        await (device === 'touch'
          ? page.touchscreen.tap(x + width * 0.6, y + 20)
          : page.mouse.click(x + width * 0.6, y + 20));
      await page.clock.runFor(600);
      await chat.idle();
    };
    await chat.stopClock();

    await tapTwice();
    await chat.sees('Lima');
    await tapTwice();
    await page.clock.resume();

    await holds(peru, [3]);
    await holds(ghana, []);
    expect(await chat.view.getByRole('region', { name: 'Question' }).count()).toBe(1);
  });

  describe.each<[string, (note: Note) => Promise<unknown>]>([
    ['suspended', ({ cardId }) => t.anki.do('suspend', { cards: [cardId] })],
    ['deleted', ({ noteId }) => t.anki.do('deleteNotes', { notes: [noteId] })],
    ['already rated', ({ cardId }) => t.anki.rate(cardId, 4)],
    ['no longer due', ({ cardId }) => t.anki.do('setDueDate', { cards: [cardId], days: '9' })],
  ])('a card that is %s', (words, change) => {
    it('is skipped if it was next', async () => {
      const [peru, ghana] = await addCapitals(t.anki);
      const chat = await open();
      await chat.button('Show Answer').click();
      await chat.idle();
      await change(ghana);

      await chat.button('Easy').click();

      await chat.sees('Nepal?');
      await holds(peru, [4]);
    });

    it('is not rated if its answer was on screen', async () => {
      const [peru] = await addCapitals(t.anki);
      const chat = await open();
      await chat.button('Show Answer').click();
      await chat.idle();
      await change(peru);

      await chat.button('Again').click();

      await tells(chat, new RegExp(`not saved.*${words}`));
      await chat.sees('Ghana?');
      expect(await t.anki.cardIds('rated:1:1')).toEqual([]);
    });
  });

  it('an edited card shows as it is now, at whatever step the edit came', async () => {
    const [peru, ghana] = await addCapitals(t.anki);
    const chat = await open();

    await edit(peru, { Back: 'Ciudad de los Reyes' });
    await chat.button('Show Answer').click();
    await chat.sees('Ciudad de los Reyes');
    await chat.idle();

    await edit(ghana, { Front: 'Capital of Ghana?' });
    await chat.button('Easy').click();
    await chat.sees('Capital of Ghana?');
    await chat.button('Show Answer').click();
    await chat.idle();

    await edit(ghana, { Front: 'Seat of Ghana’s government?' });
    await chat.button('Again').click();
    await tells(chat, /not saved.*edited/);
    await chat.rate('Seat of Ghana’s government?', 'Easy');

    await holds(ghana, [4]);
    await holds(peru, [4]);
  });

  it('U straight after a rating takes it back', async () => {
    const [peru] = await addCapitals(t.anki);
    const chat = await open();
    await chat.button('Show Answer').click();
    await chat.idle();
    await chat.stopClock();
    let release!: () => void;
    chat.gate = new Promise<void>((resolve) => (release = resolve));

    for (const key of ['1', 'u']) await chat.page.keyboard.press(key);
    release();
    await chat.page.clock.resume();

    await chat.rate('Peru?', 'Easy');
    await chat.button('Stop').click();
    await chat.sees('1 review saved');
    await holds(peru, [4]);
  });

  describe('when Anki', () => {
    let proxy: Proxy;
    let chat: Chat;
    let peru: Note;
    const reopen = () => (proxy.fault = ({ forward }) => forward());
    beforeEach(async () => {
      [peru] = await addCapitals(t.anki);
      proxy = await Proxy.before(t.anki.url);
      chat = await open(await connect({ ANKI_CONNECT_URL: proxy.url }));
      await chat.button('Show Answer').click();
      await chat.idle();
    });

    it('closes before a rating, the rating is not saved until it is back', async () => {
      proxy.fault = async () => CUT;
      await chat.button('Easy').click();
      await tells(chat, /1 rating is not saved/);
      await holds(peru, []);

      reopen();
      await chat.button('Try again').click();

      await chat.sees('Ghana?');
      await holds(peru, [4]);
    });

    it.each([
      ['took', true],
      ['did not take', false],
    ])('closes on a rating that it %s, that counts once when it is back', async (_, takes) => {
      proxy.fault = async ({ actions, forward }) => {
        if (!actions.some(isRating)) return forward();
        proxy.fault = async () => CUT;
        if (takes) await forward();
        return CUT;
      };
      await chat.button('Good').click();
      await tells(chat, /1 rating is not confirmed/);
      await chat.button('Stop').click();
      await eventually(() => expect(chat.contexts.at(-1)).toMatch(/0 ratings.*not confirmed/s));

      reopen();
      await chat.button('Keep studying').click();
      await chat.sees('Ghana?');
      await chat.button('Stop').click();

      await chat.sees('1 review saved');
      await holds(peru, [3]);
    });

    it('hangs, Stop works, and the tally follows what Anki then holds', async () => {
      let wake!: () => void;
      const awake = new Promise<void>((resolve) => (wake = resolve));
      proxy.fault = ({ forward }) => awake.then(forward);
      await chat.button('Easy').click();
      await chat.rate('Ghana?', 'Good');
      await chat.sees('Anki is slow to answer');

      await chat.button('Stop').click();
      await chat.sees('2 ratings are still being saved');
      wake();

      await chat.sees('2 reviews saved');
      expect(await t.anki.cardIds('rated:1')).toHaveLength(2);
    });
  });

  it('a deck that Anki lacks is named', async () => {
    const chat = await Chat.open(t.client, 'reviewInChat', { deck: 'Welsh' });

    await tells(chat, /no deck named “Welsh”/);
  });
});

onEngine((t) => {
  it('the time from the question to the rating is logged', async () => {
    const [peru] = await addCapitals(t.anki);
    const chat = await Chat.open(t.client, 'reviewInChat');
    await chat.sees('Peru?');

    await chat.page.clock.fastForward(20_000);
    await chat.rate('Peru?', 'Good');

    await eventually(async () => {
      const log = await t.anki.do('getReviewsOfCards', { cards: [peru.cardId] });
      expect(log[peru.cardId][0].time).toBeGreaterThanOrEqual(20_000);
    });
  });
});

describe('over AnkiConnect, a rating that waits', () => {
  let anki: TestAnki;
  let chat: Chat;
  let cardId: number;
  beforeAll(async () => (anki = await TestAnki.start({ classic: true })));
  beforeEach(async () => {
    [{ cardId }] = await addCapitals(anki);
    chat = await Chat.open(await connect({ ANKI_CONNECT_URL: anki.url }), 'reviewInChat');
    await chat.button('Show Answer').click();
    await chat.idle();
    await chat.stopClock();
    await chat.page.keyboard.press('4');
    await chat.sees('Ghana?');
    await chat.idle();
    expect(await anki.ratings(cardId)).toEqual([]);
  });
  afterEach(() => anki.empty());

  it.each<[string, () => Promise<unknown>]>([
    ['a moment has passed', () => chat.page.clock.runFor(3000)],
    ['the next answer shows', () => chat.page.keyboard.press('Space')],
    ['the user clicks elsewhere', () => chat.page.mouse.click(5, 1400)],
    ['the host closes the view', () => chat.bridge('teardownResource', {})],
  ])('is sent when %s', async (_, happen) => {
    await happen();

    await eventually(async () => expect(await anki.ratings(cardId)).toEqual([4]));
  });

  it('can be undone only in Anki once it is sent, and U says so', async () => {
    await chat.page.clock.runFor(3000);

    await chat.page.keyboard.press('u');

    await tells(chat, /Edit › Undo Answer Card/);
    await eventually(async () => expect(await anki.ratings(cardId)).toEqual([4]));
  });
});
