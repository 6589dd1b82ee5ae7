import { TestAnki } from '../support/anki';
import { connect, type TestClient } from '../support/client';
import { deadAddress, Proxy } from '../support/proxy';
import { startSite } from '../support/web';
import { picture, silence } from './support/cards';
import { Chat, eventually } from './support/chat';

let anki: TestAnki;
let client: TestClient;
const site = startSite();

beforeAll(async () => {
  anki = await TestAnki.start();
  client = await connect({ ANKI_CONNECT_URL: anki.url });
});
afterEach(() => anki.empty());

async function addCapitals() {
  const notes = await anki.addAll('Deck', [
    { Front: 'Peru?', Back: 'Lima' },
    { Front: 'Ghana?', Back: 'Accra' },
    { Front: 'Nepal?', Back: 'Kathmandu' },
  ]);
  return notes.map(({ cardId }) => cardId) as [number, number, number];
}

describe('the model', () => {
  it('sees an answer only after the user has', async () => {
    await addCapitals();
    const chat = await Chat.open(client, 'reviewInChat');
    await chat.sees('Peru?');

    await chat.button('Explain this card').click();
    await eventually(() => expect(chat.messages[0]).toContain('Peru?'));
    expect(chat.seenByModel).not.toContain('Lima');

    await chat.button('Show Answer').click();
    await chat.button('Explain this card').click();
    await eventually(() => expect(chat.messages[1]).toMatch(/Peru\?.*Lima/));

    await chat.button('Again').click();
    await chat.sees('Ghana?');
    await chat.bridge('teardownResource', {});
    expect(chat.contexts.at(-1)).toMatch(/stopped.*Missed:.*Peru/s);
    expect(chat.seenByModel).not.toMatch(/Accra|Kathmandu/);
  });

  it('is told in a message at a stop, if the host takes no context', async () => {
    await addCapitals();
    const chat = await Chat.open(client, 'reviewInChat', {}, { context: false });

    await chat.rate('Peru?', 'Easy');
    await chat.button('Stop').click();

    await eventually(() => expect(chat.messages).toEqual([expect.stringMatching(/Easy 1.*Peru/s)]));
    await chat.button('Keep studying').click();
    await chat.sees('Ghana?');
  });

  it('is told of a stop before the first rating', async () => {
    await addCapitals();
    const chat = await Chat.open(client, 'reviewInChat');
    await chat.sees('Peru?');

    await chat.button('Stop').click();

    await eventually(() => expect(chat.contexts.at(-1)).toMatch(/stopped.*0 ratings/s));
  });
});

it('both views work in a host that drops _meta and the opening result', async () => {
  await anki.store('flag.svg', picture(30, 20));
  const { cardId } = await anki.add('Deck', { Front: 'Peru? <img src="flag.svg">', Back: 'Lima' });
  const host = { meta: false, sendsResult: false };
  const chat = await Chat.open(client, 'reviewInChat', {}, host);

  await chat.view.locator('img').waitFor();
  expect(chat.seenByModel).not.toContain('Lima');
  await chat.rate('Peru?', 'Easy');
  await chat.sees('All done for now');
  expect(await anki.ratings(cardId)).toEqual([4]);

  await (await Chat.open(client, 'studyReport', {}, host)).sees(/forecast|due/i);
});

it('a deck that does not play sound by itself plays it at R', async () => {
  await anki.store('beep.wav', silence(0.1));
  await anki.add('Quiet', { Front: 'Listen', Back: '[sound:beep.wav] Heard' });
  await anki.configure('Quiet', (preset) => (preset.autoplay = false));
  const chat = await Chat.open(client, 'reviewInChat');
  const hasPlayed = () =>
    chat.view.locator('audio').evaluate((sound: any) => !sound.paused || sound.played.length > 0);

  await chat.button('Show Answer').click();
  await chat.sees('Heard');
  expect(await hasPlayed()).toBe(false);

  await chat.page.keyboard.press('r');
  expect(await hasPlayed()).toBe(true);
});

it('a wide formula scrolls by keyboard', async () => {
  await anki.add('Deck', { Front: `Sum \\[${'a + '.repeat(60)}z\\]`, Back: 'Much' });
  const chat = await Chat.open(client, 'reviewInChat', {}, { width: 360 });
  const formula = chat.view.locator('.katex-display[tabindex="0"]');
  await chat.view.getByText('Sum').click({ position: { x: 1, y: 1 } });

  for (const key of ['Tab', 'ArrowRight']) await chat.page.keyboard.press(key);

  await eventually(async () =>
    expect(await formula.evaluate(({ scrollLeft }) => scrollLeft)).toBeGreaterThan(0),
  );
});

it('the next card and its picture are there before the rating is', async () => {
  await anki.store('flag.svg', picture(30, 20));
  const [first, second] = await anki.addAll('Deck', ['First', 'Second <img src="flag.svg">']);
  const chat = await Chat.open(client, 'reviewInChat');
  await eventually(() => expect(chat.calls.at(-1)?.name).toBe('viewMedia'));
  await Promise.all(chat.underWay);
  await chat.button('Show Answer').click();
  let release!: () => void;
  chat.gate = new Promise<void>((resolve) => (release = resolve));

  await chat.button('Easy').click();
  await chat.view.locator('img').waitFor();
  await chat.rate('Second', 'Easy');
  expect(await anki.ratings(first!.cardId)).toEqual([]);

  release();
  await chat.sees('All done for now');
  expect([await anki.ratings(first!.cardId), await anki.ratings(second!.cardId)]).toEqual([
    [4],
    [4],
  ]);
});

describe('undo', () => {
  it('takes the last rating back, and asks that card again', async () => {
    const [peru, ghana] = await addCapitals();
    const chat = await Chat.open(client, 'reviewInChat');
    await chat.rate('Peru?', 'Easy');
    await chat.rate('Ghana?', 'Again');
    await eventually(() => expect(chat.contexts.at(-1)).toContain('2 ratings'));

    await chat.page.keyboard.press('u');

    await chat.sees('Ghana?');
    expect([await anki.ratings(peru), await anki.ratings(ghana)]).toEqual([[4], []]);
    await chat.rate('Ghana?', 'Again');
    await eventually(() => expect(chat.contexts.at(-1)).toContain('2 ratings'));
    expect(await anki.ratings(ghana)).toEqual([1]);
  });

  it('is not offered in read-only mode', async () => {
    const [peru] = await addCapitals();
    const readOnly = await connect({ ANKI_CONNECT_URL: anki.url, READ_ONLY: 'true' });
    const chat = await Chat.open(readOnly, 'reviewInChat');

    await chat.rate('Peru?', 'Easy');

    await eventually(() => expect(chat.contexts.at(-1)).toContain('1 rating'));
    expect([await anki.ratings(peru), await chat.button('Undo').count()]).toEqual([[4], 0]);
  });

  it('leaves the rating, and says so, once Anki has done something else', async () => {
    const [peru, , nepal] = await addCapitals();
    const chat = await Chat.open(client, 'reviewInChat');
    await chat.rate('Peru?', 'Easy');
    await eventually(() => expect(chat.contexts.at(-1)).toContain('1 rating'));
    await anki.do('suspend', { cards: [nepal] });

    await chat.button('Undo').click();

    await chat.view.getByRole('alert').waitFor();
    await chat.sees('Ghana?');
    expect([await anki.ratings(peru), await anki.cardIds('is:suspended')]).toEqual([[4], [nepal]]);
  });
});

it.each([
  ['the default policy', {}],
  ['no policy', { policy: '' }],
])(
  'under %s, a card whose script fails is sanitised, and causes no call and no request',
  async (_, options) => {
    const call = `parent.postMessage({jsonrpc:'2.0',id:99,method:'tools/call',params:{name:'listDecks'}},'*')`;
    const type = await anki.addNoteType(
      ['Front', 'Back'],
      `{{Front}}
     <a href="${site.url}/a">A link</a> <a href="javascript:${call}">A script</a>
     <form action="${site.url}/form"><button onclick="${call}">A form</button></form>
     <script>${call}; for (;;);</script><img src="${site.url}/img" onerror="${call}">
     <svg onload="${call}"><image href="${site.url}/svg"/></svg><img srcset="${site.url}/srcset">
     <iframe src="${site.url}/frame"></iframe><link rel="stylesheet" href="${site.url}/link">
     <video poster="${site.url}/poster" src="${site.url}/video"></video>
     <meta http-equiv="refresh" content="0;url=${site.url}/refresh">
     <p style="background: url(${site.url}/inline)">\\(\\href{${site.url}/maths}{x}\\)</p>`,
      `{{Back}}<script>${call}</script>`,
      `@import "${site.url}/import"; .card { background: image-set("${site.url}/set" 1x) }
     p { border-image: \\75rl(${site.url}/escaped) }
     :host { position: fixed !important; inset: 0 !important; z-index: 999 !important }`,
    );
    const { cardId } = await anki.add('Deck', { Front: 'Harmless?', Back: 'Quite' }, type);
    const chat = await Chat.open(client, 'reviewInChat', {}, options);

    await chat.sees('Harmless?');
    for (const text of ['A link', 'A script', 'A form']) await chat.view.getByText(text).click();
    await chat.button('Show Answer').click();
    await chat.view.getByText('Show the answer as text').click();
    await chat.view.locator('details').getByText('Quite').waitFor();
    await chat.button('Easy').click();

    await chat.sees('All done for now');
    expect(await anki.ratings(cardId)).toEqual([4]);
    expect(new Set(chat.calls.map(({ name }) => name))).toEqual(new Set(['viewCard', 'rate_card']));
    expect([site.requests, chat.messages]).toEqual([[], []]);
  },
);

describe('the view says', () => {
  it('that nothing is due', async () => {
    const chat = await Chat.open(client, 'reviewInChat');
    await chat.sees('Nothing is due');

    await addCapitals();
    await chat.button('Check again').click();

    await chat.sees('Peru?');
  });

  it('that Anki is closed, and works once it is open', async () => {
    await addCapitals();
    const url = await deadAddress();
    const chat = await Chat.open(await connect({ ANKI_CONNECT_URL: url }), 'reviewInChat');
    expect(await chat.view.getByRole('alert').innerText()).toContain('Anki is not answering');

    await Proxy.before(anki.url, Number(new URL(url).port));
    await chat.button('Try again').click();

    await chat.sees('Peru?');
  });

  it('that strict read-only mode refused a rating, and asks the card again', async () => {
    const [peru] = await addCapitals();
    const strict = await connect({ ANKI_CONNECT_URL: anki.url, READ_ONLY: 'strict' });
    const chat = await Chat.open(strict, 'reviewInChat');

    await chat.rate('Peru?', 'Good');

    await chat.sees('read-only mode');
    await chat.sees('Peru?');
    expect(await anki.ratings(peru)).toEqual([]);
  });
});
