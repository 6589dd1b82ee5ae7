import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { WebSocket } from 'ws';
import { hashPassphrase } from '@/remote/auth/passphrase';
import { TestAnki } from '../support/anki';
import { approveApp, FormBrowser, type Login } from './support/browser';
import { callTool, ChatApp, note, postForm } from './support/chat-app';
import { relayHere, signedIn, tunnelHere } from './support/in-process';

let anki: TestAnki;
let relay: Awaited<ReturnType<typeof relayHere>>;
let login: Login;
let address: string;
let tunnelToken: string;

async function online(at = relay) {
  const account = await at.addAccount();
  const computer = await signedIn(at.url, account.login, { ANKI_CONNECT_URL: anki.url });
  await tunnelHere(computer);
  return { ...account, tunnelToken: (await computer.account.accessToken())! };
}

beforeAll(async () => {
  [anki, relay] = await Promise.all([TestAnki.start({ classic: true }), relayHere()]);
  ({ login, address, tunnelToken } = await online());
});

async function isTurnedAway(token: string | undefined, at = address) {
  const { status, headers } = await callTool(at, token, 'addNote', note('intruder'));
  expect([status, await anki.noteIds()]).toEqual([401, []]);
  expect(headers.get('www-authenticate')).toContain(`${new URL(at).pathname}", scope="anki"`);
}

const works = async (token: string, at = address) =>
  expect(await (await callTool(at, token)).text()).toContain('Default');

const refresh = ({ kept }: ChatApp, refresh_token = kept.tokens.refresh_token) =>
  postForm(`${relay.url}/auth/token`, {
    grant_type: 'refresh_token',
    client_id: kept.client.client_id,
    refresh_token,
  });

/** The app's own request for access, with some parameters changed or left out. */
async function asking(app: ChatApp, changes: Record<string, string | undefined>) {
  const url = new URL(await app.begin());
  for (const [name, value] of Object.entries(changes)) {
    if (value === undefined) url.searchParams.delete(name);
    else url.searchParams.set(name, value);
  }
  return url.href;
}

const redeem = (app: ChatApp, back: URLSearchParams, changes = {}) =>
  postForm(`${relay.url}/auth/token`, {
    grant_type: 'authorization_code',
    client_id: app.kept.client.client_id,
    code: back.get('code')!,
    code_verifier: app.kept.verifier!,
    redirect_uri: app.redirectUrl,
    ...changes,
  });

describe('a token never reaches a tool', () => {
  it.each([undefined, 'made-up'])('if it is %s', (token) => isTurnedAway(token));

  it("if it is a tunnel's, or a refresh token", async () => {
    await isTurnedAway(tunnelToken);
    await isTurnedAway((await ChatApp.allowed(address, login)).kept.tokens.refresh_token);
  });

  it("if it is another account's, even one that named no address", async () => {
    const other = await online();
    const app = await ChatApp.for(other.address);
    const url = await asking(app, { resource: undefined, scope: undefined });
    const { access_token } = await redeem(
      app,
      await approveApp(new FormBrowser(), url, other.login),
    );

    await works(access_token, other.address);
    await isTurnedAway(access_token);
  });

  it('if it has expired, after which the client renews it', async () => {
    const brief = await online(await relayHere({ ANKI_MCP_TOKEN_SECONDS: '3' }));
    const app = await ChatApp.allowed(brief.address, brief.login);
    await sleep(3100);

    await isTurnedAway(app.token, brief.address);
    await (await app.connect()).call('listDecks');
  });

  it('if it is revoked, which leaves other apps alone', async () => {
    const browser = new FormBrowser();
    const app = await ChatApp.allowed(address, login, browser);
    const other = await ChatApp.allowed(address, login, browser);

    await postForm(`${relay.url}/auth/revoke`, {
      client_id: app.kept.client.client_id,
      token: app.kept.tokens.refresh_token,
    });

    await isTurnedAway(app.token);
    await works(other.token);
  });

  it.each(['reset', 'remove'] as const)('after an account %s', async (change) => {
    const own = await online();
    const app = await ChatApp.allowed(own.address, own.login);
    const halfway = new FormBrowser();
    await halfway.open(await (await ChatApp.for(own.address)).begin());
    await halfway.press('Sign in', own.login);

    await relay.site.accounts[change](own.login.name, await hashPassphrase('another'));

    await isTurnedAway(app.token, own.address);
    expect((await refresh(app)).error).toBe('invalid_grant');
    await halfway.press('Allow');
    expect(await halfway.text()).toContain('Passphrase');
  });
});

it("a chat app's token opens no tunnel", async () => {
  const { token } = await ChatApp.allowed(address, login);

  const socket = new WebSocket(relay.url, { headers: { authorization: `Bearer ${token}` } });

  expect((await once(socket, 'close'))[0]).toBe(4001);
  await works(token);
});

it('a code works once, with its verifier, for its address', async () => {
  const app = await ChatApp.for(address);
  const url = await app.begin();
  const code = () => approveApp(new FormBrowser(), url, login);
  const { address: resource } = await relay.addAccount();

  const wrongVerifier = await redeem(app, await code(), { code_verifier: 'x'.repeat(43) });
  const wrongAddress = await redeem(app, await code(), { resource });
  const back = await code();
  const together = await Promise.all([redeem(app, back), redeem(app, back)]);

  expect([wrongVerifier.error, wrongAddress.error]).toEqual(['invalid_grant', 'invalid_target']);
  expect(together.map(({ error }) => error)).toContain('invalid_grant');
  expect(back.get('iss')).toBe(relay.url);
});

describe('a request for access', () => {
  it.each([
    [{ code_challenge: undefined, code_challenge_method: undefined }, 'error=invalid_request'],
    [{ code_challenge_method: 'plain' }, 'error=invalid_request'],
    [{ resource: 'https://elsewhere.example/mcp' }, 'error=invalid_target'],
    [{ redirect_uri: 'http://127.0.0.1/elsewhere' }, '/auth/authorize'],
  ])('with %j ends at %s', async (changes, end) => {
    const browser = new FormBrowser();

    await browser.open(await asking(await ChatApp.for(address), changes));

    expect(browser.url()).toContain(end);
  });

  it('can be denied, and cannot skip the passphrase', async () => {
    const browser = new FormBrowser();
    await browser.open(await (await ChatApp.for(address, '<b>Chat</b>')).begin());
    expect(await browser.text()).toContain('<b>Chat</b>');

    await browser.open(`${browser.url()}/consent`, new URLSearchParams({ answer: 'allow' }));
    await browser.press('Sign in', { ...login });
    await browser.press('Deny');

    expect(browser.url()).toContain('/callback?error=access_denied');
  });

  it('is tied to the browser in which it began', async () => {
    const [first, second] = [new FormBrowser(), new FormBrowser()];
    await first.open(await (await ChatApp.for(address)).begin());

    await second.open(first.url(), new URLSearchParams({ ...login }));

    expect(await second.text()).toContain('began in another browser');
  });
});

const register = async (metadata: object, at = relay) => {
  const response = await fetch(`${at.url}/auth/register`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ token_endpoint_auth_method: 'none', ...metadata }),
  });
  return { status: response.status, ...((await response.json()) as any) };
};

it.each([
  ['https://chat.example/callback', 201],
  ['editor://chat/callback', 201],
  ['http://chat.example/callback', 400],
  ['javascript:alert(1)', 400],
  [7, 400],
])('registering %s gives %i', async (uri, status) => {
  expect((await register({ redirect_uris: [uri], scope: 'its own' })).status).toBe(status);
});

it('a registered app cannot use the device flow', async () => {
  const { client_id } = await register({
    redirect_uris: ['https://chat.example/callback'],
    grant_types: ['urn:ietf:params:oauth:grant-type:device_code'],
  });

  const { status, error_description } = await postForm(`${relay.url}/auth/device`, { client_id });

  expect([status, error_description]).toEqual([400, expect.stringContaining('not allowed')]);
});

describe('rate limits', () => {
  it('stop registrations and device codes, whatever address the caller claims', async () => {
    const own = await relayHere();
    const statuses: number[][] = [];

    for (let i = 0; i < 31; i++) {
      const claim = { 'x-forwarded-for': `192.0.2.${i}` };
      const app = await register({ redirect_uris: ['https://chat.example/'] }, own);
      const device = await postForm(`${own.url}/auth/device`, { client_id: 'ankimcp-cli' }, claim);
      statuses.push([app.status, device.status]);
    }

    expect(statuses).toEqual([...Array(30).fill([201, 200]), [429, 429]]);
  });

  it('stop guesses at a passphrase, and behind a proxy only from that caller', async () => {
    const own = await relayHere({ ANKI_MCP_PUBLIC_URL: relay.url });
    const guess = async (from: string, name = 'ana') =>
      (await postForm(`${own.url}/sign-in/x`, { name }, { 'x-forwarded-for': from })).status;

    for (let i = 0; i < 10; i++) expect(await guess('192.0.2.1')).toBe(400);
    expect(await guess('192.0.2.1', 'ben')).toBe(429);
    for (let i = 0; i < 40; i++) expect(await guess(`192.0.2.${i + 2}`)).toBe(400);
    expect([await guess('192.0.2.99'), await guess('192.0.2.99', 'ben')]).toEqual([429, 400]);
  });

  it('refuse even the right passphrase after ten wrong ones', async () => {
    const account = await (await relayHere()).addAccount();
    const browser = new FormBrowser();
    await browser.open(await (await ChatApp.for(account.address)).begin());

    for (let i = 0; i < 10; i++)
      await browser.press('Sign in', { ...account.login, passphrase: 'no' });
    expect(await browser.text()).toContain('passphrase is wrong');
    await browser.press('Sign in', account.login);

    expect([browser.status, await browser.text()]).toEqual([
      429,
      expect.stringMatching('Too many'),
    ]);
  });
});
