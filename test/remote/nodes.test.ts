import { TestAnki } from '../support/anki';
import { until } from '../support/program';
import { Proxy } from '../support/proxy';
import { callTool, ChatApp, note, postForm, resultOf } from './support/chat-app';
import { relayHere, signedIn, tunnelHere } from './support/in-process';
import { launchRedis } from './support/programs';

let anki: TestAnki;
beforeAll(async () => {
  anki = await TestAnki.start({ classic: true });
});
afterEach(() => anki.empty());

/** The chat app talks to the front node, and the tunnel is at the back one. */
async function twoNodes() {
  const redis = await launchRedis();
  const variables = { REDIS_URL: redis.url, ANKI_MCP_HEARTBEAT_SECONDS: '1' };
  const front = await relayHere(variables);
  const back = await relayHere({ ...variables, ANKI_MCP_PUBLIC_URL: front.url });
  const { login, address } = await front.addAccount();
  const proxy = await Proxy.before(anki.url);
  const tunnel = await tunnelHere(await signedIn(back.url, login, { ANKI_CONNECT_URL: proxy.url }));
  return { redis, front, back, login, proxy, tunnel, app: await ChatApp.allowed(address, login) };
}

it('progress and cancellation cross two nodes', async () => {
  const { app, proxy } = await twoNodes();
  const client = await app.connect('2026');
  const notes = Array.from({ length: 400 }, (_, i) => ({ fields: { Front: `word ${i}` } }));
  const cancel = new AbortController();
  let heard = false;
  proxy.once('addNote', async ({ forward }) => {
    await until(() => heard);
    cancel.abort();
    for (let i = 0; i < 2; i++) await client.call('ankiStatus', { help: 'cloze' });
    return forward();
  });

  const options = { signal: cancel.signal, onprogress: () => (heard = true) };
  const batch = { deckName: 'Default', modelName: 'Basic', notes };
  await expect(client.call('addNotes', batch, options)).rejects.toThrow();
  await client.call('createDeck', { deckName: 'Next in turn' });

  expect(await anki.noteIds()).toHaveLength(25);
});

it('a tunnel at one node takes over from a tunnel at another', async () => {
  const { front, login, proxy, tunnel, app } = await twoNodes();

  await tunnelHere(await signedIn(front.url, login, { ANKI_CONNECT_URL: anki.url }));
  await (await app.connect()).call('addNote', note('a'));

  expect(await tunnel.ended).toContain('has taken over');
  expect([proxy.count('addNote'), (await anki.noteIds()).length]).toEqual([0, 1]);
});

it('nodes share their rate limits', async () => {
  const { front, back } = await twoNodes();
  const guess = async ({ url }) => (await postForm(`${url}/sign-in/x`, {})).status;

  for (let i = 0; i < 10; i++) expect(await guess(front)).toBe(400);

  expect(await guess(back)).toBe(429);
});

it('while Redis is away nothing gets in, and afterwards all is as it was', async () => {
  const { redis, front, tunnel, app } = await twoNodes();
  const add = () => callTool(app.address, app.token, 'addNote', note('a'));

  await redis.stop();
  expect([(await add()).status, (await fetch(`${front.url}/health`)).status]).toEqual([503, 503]);
  expect(await anki.noteIds()).toEqual([]);
  await redis.start();

  await until(async () => (await resultOf(add()).catch(() => undefined))?.success);
  expect([tunnel.seen.ups, (await anki.noteIds()).length]).toEqual([1, 1]);
});
