import { setTimeout as sleep } from 'node:timers/promises';
import { waitAfter } from '@/remote/tunnel/tunnel';
import { TestAnki } from '../support/anki';
import { ERAS } from '../support/client';
import { until } from '../support/program';
import { Proxy } from '../support/proxy';
import { ChatApp, note, noticedOffline } from './support/chat-app';
import { relayHere, signedIn, tunnelHere } from './support/in-process';
import { Line } from './support/line';

const FAST_BEAT = { ANKI_MCP_HEARTBEAT_SECONDS: '1' };
const notes = Array.from({ length: 400 }, (_, i) => ({ fields: { Front: `word ${i}` } }));
const batch = { deckName: 'Default', modelName: 'Basic', notes };

let anki: TestAnki;
beforeAll(async () => {
  anki = await TestAnki.start({ classic: true });
});
afterEach(() => anki.empty());

/** A relay, a tunnel over a line that can fail, and a chat app. */
async function setUp({ atRelay = {}, atComputer = {} } = {}) {
  const relay = await relayHere(atRelay);
  const [line, proxy] = await Promise.all([Line.to(relay.url), Proxy.before(anki.url)]);
  const { login, address } = await relay.addAccount();
  const computer = await signedIn(line.url, login, { ANKI_CONNECT_URL: proxy.url, ...atComputer });
  const [tunnel, app] = await Promise.all([tunnelHere(computer), ChatApp.allowed(address, login)]);
  return { relay, line, proxy, login, computer, tunnel, app };
}

describe.each(ERAS)('a %s client', (era) => {
  let setup: Awaited<ReturnType<typeof setUp>>;
  beforeAll(async () => {
    setup = await setUp();
  });

  it('hears of progress while the call runs, and can cancel it', async () => {
    const { app, proxy } = setup;
    const client = await app.connect(era);
    const cancel = new AbortController();
    const steps: string[] = [];
    const hearAndCancel = async ({ forward }) => {
      await until(() => steps.includes('Adding notes: 25 of 400'));
      cancel.abort();
      // A later call's answer shows that the server has heard of the cancellation.
      for (let i = 0; i < 2; i++) await client.call('ankiStatus', { help: 'cloze' });
      return forward();
    };
    proxy.once('addNote', hearAndCancel, 2);

    const options = { signal: cancel.signal, onprogress: ({ message }) => steps.push(message) };
    await expect(client.call('addNotes', batch, options)).rejects.toThrow();
    await client.call('createDeck', { deckName: 'Next in turn' });

    expect((await anki.noteIds()).length).toBe(proxy.count('addNote'));
    expect(proxy.requests.filter((actions) => actions.includes('addNote'))).toHaveLength(2);
    expect(proxy.count('addNote')).toBeLessThan(400);
  });

  it('is told when the link breaks midway, and the call is not run again', async () => {
    const { app, proxy, line, tunnel } = setup;
    const client = await app.connect(era);
    proxy.requests = [];
    proxy.once('addNote', async ({ forward }) => {
      line.cut();
      await until(() => tunnel.seen.ups === 2);
      return forward();
    });

    const failure = await client.fails('addNote', note('once'));
    await until(() => tunnel.seen.ups === 2);
    await client.call('addNote', note('after'));

    expect(failure.code).toBe('outcomeUnknown');
    expect([proxy.count('addNote'), (await anki.noteIds()).length]).toEqual([2, 2]);
  });

  it('sends a large request, in any script', async () => {
    const client = await setup.app.connect(era);
    const Front = '猫"😀\\'.repeat(400_000);

    const { noteId } = await client.call('addNote', note(Front));

    expect((await anki.note(noteId)).fields.Front === Front).toBe(true);
  });

  it('is told in words when the computer is offline', async () => {
    const client = await setup.app.connect(era);
    await setup.tunnel.stop();
    await noticedOffline(setup.app);

    expect((await client.fails('addNote', note('no'))).error).toContain('not connected');
    await expect(client.mcp.listPrompts()).rejects.toThrow('not connected to the relay');
    expect(await anki.noteIds()).toEqual([]);
  });
});

it('a sleeping computer is not sent a call that it would run on waking', async () => {
  const { app, line, tunnel } = await setUp();
  const client = await app.connect();
  line.freeze();
  await sleep(1100);

  const failure = await client.fails('addNote', note('while asleep'));
  line.thaw();
  await client.call('addNote', note('awake'));

  expect([failure.code, tunnel.seen.ups]).toEqual(['ankiUnreachable', 1]);
  expect(await anki.noteIds()).toHaveLength(1);
});

it('the heartbeat keeps a quiet link, and replaces a dead one', async () => {
  const { app, line, tunnel } = await setUp({ atComputer: FAST_BEAT });
  await sleep(3000);
  expect(tunnel.seen.downs).toEqual([]);

  line.freeze();

  await until(() => tunnel.seen.ups === 2);
  await (await app.connect()).call('listDecks');
});

it("the relay's heartbeat ends a call whose computer has gone silent", async () => {
  const { app, line, proxy } = await setUp({ atRelay: FAST_BEAT });
  proxy.once('addNote', ({ forward }) => (line.freeze(), forward()));

  expect((await (await app.connect()).fails('addNote', note('a'))).code).toBe('outcomeUnknown');
});

it('renews a token that has run out, or that the relay refuses', async () => {
  const { relay, line, computer, tunnel } = await setUp();
  const first = (await computer.account.accessToken())!;
  await (await relay.oauth.provider.AccessToken.find(first))!.destroy();
  line.cut();
  await until(() => tunnel.seen.ups === 2);
  expect(await computer.account.accessToken()).not.toBe(first);

  const brief = (await setUp({ atRelay: { ANKI_MCP_TOKEN_SECONDS: '2' } })).computer.account;
  const old = await brief.accessToken();
  expect(await until(async () => (await brief.accessToken()) !== old)).toBe(true);
});

describe('a tunnel stops for good, and says why,', () => {
  it.each<[string, (setup: Awaited<ReturnType<typeof setUp>>) => Promise<unknown>]>([
    ['no longer signed in', ({ computer }) => computer.account.signOut()],
    ['has been removed', ({ relay, login }) => relay.site.accounts.remove(login.name)],
    ['has taken over', ({ computer }) => tunnelHere(computer)],
  ])('when it is told "%s"', async (reason, cause) => {
    const setup = await setUp({ atRelay: FAST_BEAT });

    await cause(setup);

    expect(await setup.tunnel.ended).toContain(reason);
  });
});

it('waits longer after each failure, up to 30 seconds, and never in step with others', () => {
  for (const [failures, most] of [
    [0, 1000],
    [3, 8000],
    [5000, 30_000],
  ] as const) {
    const waits = Array.from({ length: 50 }, () => waitAfter(failures));

    expect(waits.filter((wait) => wait < most / 2 || wait > most)).toEqual([]);
    expect(new Set(waits).size).toBe(50);
  }
});
