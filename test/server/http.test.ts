import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { callTool, ChatApp, note, noticedOffline } from '../remote/support/chat-app';
import { relayHere, signedIn, tunnelHere } from '../remote/support/in-process';
import { TestAnki } from '../support/anki';
import { ERAS, startServer, TestClient } from '../support/client';
import { scratchFolder } from '../support/files';
import { deadAddress, freePort } from '../support/proxy';

const rpc = (method: string, params = {}) =>
  JSON.stringify({ jsonrpc: '2.0', id: 1, method, params });
const INITIALIZE = rpc('initialize', {
  protocolVersion: '2025-06-18',
  capabilities: {},
  clientInfo: { name: 'test', version: '1' },
});

const serve = async (variables = {}) =>
  (await startServer({ ANKI_CONNECT_URL: await deadAddress(), ...variables })).url;

/** `fetch` would not let a test set Host. */
function send(url: string, { method = 'POST', body = INITIALIZE, headers = {} } = {}) {
  const usual = {
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
  };
  return new Promise<{ status?: number; headers: any; body: string }>((resolve, reject) => {
    request(url, { method, headers: { ...usual, ...headers }, agent: false }, async (response) =>
      resolve({
        status: response.statusCode,
        headers: response.headers,
        body: await text(response),
      }),
    )
      .on('error', reject)
      .end(method === 'POST' ? body : undefined);
  });
}

it.each(ERAS)('serves a %s client at / and /mcp, on loopback', async (era) => {
  const url = await serve();

  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  for (const path of ['/', '/mcp'])
    expect(await (await TestClient.at(url + path, era)).toolNames()).toContain('findNotes');
});

it('is healthy while Anki is closed', async () => {
  const { status, body } = await send(`${await serve()}/health`, { method: 'GET' });

  expect([status, JSON.parse(body).status]).toEqual([200, 'ok']);
});

describe('guards', () => {
  let url: string;
  beforeAll(async () => {
    url = await serve({
      ALLOWED_HOSTS: 'Anki.example:8443',
      ALLOWED_ORIGINS: 'https://chat.example/, any.example',
    });
  });

  it.each([
    [{ host: 'evil.example' }, 403],
    [{ host: '127.0.0.1.evil.example' }, 403],
    [{ host: 'anki.example' }, 200],
    [{ host: 'localhost:1' }, 200],
    [{ origin: 'https://evil.example' }, 403],
    [{ origin: 'null' }, 403],
    [{ origin: 'http://chat.example' }, 403],
    [{ origin: 'https://chat.example' }, 200],
    [{ origin: 'http://any.example:81' }, 200],
    [{ origin: 'http://localhost:6274' }, 200],
  ])('answer %j with %i on every route', async (headers, status) => {
    expect((await send(url, { headers })).status).toBe(status);
    expect((await send(`${url}/mcp`, { headers })).status).toBe(status);
    expect((await send(`${url}/health`, { headers, method: 'GET' })).status).toBe(status);
  });

  it('let an allowed page through its preflight', async () => {
    const { status, headers } = await send(url, {
      method: 'OPTIONS',
      headers: { origin: 'https://chat.example' },
    });

    expect([status, headers['access-control-allow-origin']]).toEqual([204, 'https://chat.example']);
  });
});

it('refuses junk and oversized requests, and takes large ones', async () => {
  const url = await serve();
  const client = await TestClient.at(url);

  expect((await send(url, { body: '{"jsonrpc' })).status).toBe(400);
  expect((await send(url, { body: rpc('tools/list') })).status).toBe(400);
  expect((await send(url, { headers: { 'content-length': 33 * 2 ** 20 } })).status).toBe(413);
  expect((await client.fails('ankiStatus', { help: 'x'.repeat(8e6) })).code).toBe('invalidInput');
});

describe('a session', () => {
  const open = async (url: string) => ({
    'mcp-session-id': (await send(url)).headers['mcp-session-id'],
  });
  const ping = async (url: string, headers) =>
    (await send(url, { headers, body: rpc('ping') })).status;

  it('ends when its client says so', async () => {
    const url = await serve();
    const headers = await open(url);

    expect(await ping(url, headers)).toBe(200);
    await send(url, { method: 'DELETE', headers });
    expect(await ping(url, headers)).toBe(404);
  });

  it('expires when it is left alone, but not while its client listens', async () => {
    const url = await serve({ ANKI_MCP_SESSION_IDLE_SECONDS: '1' });
    const listening = await TestClient.at(url);
    const abandoned = await open(url);

    await sleep(1500);

    expect(await ping(url, abandoned)).toBe(404);
    expect(await listening.mcp.ping()).toEqual({});
  });
});

describe('from afar', () => {
  const TOKEN = 'a-long-enough-token';
  const owner = { passphrase: 'correct horse battery' };
  const OAUTH = { ANKI_MCP_OAUTH: 'true', ANKI_MCP_PASSPHRASE: owner.passphrase };
  let anki: TestAnki;
  beforeAll(async () => {
    anki = await TestAnki.start({ classic: true });
  });
  afterEach(() => anki.empty());

  it.each([
    [{ HOST: '0.0.0.0' }, '--host 0.0.0.0 would open your Anki'],
    [{ ANKI_MCP_NGROK: 'true' }, '--ngrok would open your Anki'],
    [{ ANKI_MCP_PUBLIC_URL: 'https://anki.example' }, '--public-url would open your Anki'],
    [{ HOST: '::', ...OAUTH }, 'needs --public-url'],
    [{ ANKI_MCP_NO_AUTH: 'true', ...OAUTH }, '--no-auth cannot go with'],
  ])('%j does not start', (variables, reason) => expect(serve(variables)).rejects.toThrow(reason));

  it('answers to its public name, with no sign-in if told so', async () => {
    const url = await serve({ ANKI_MCP_PUBLIC_URL: 'https://anki.example', ANKI_MCP_NO_AUTH: '1' });

    expect((await send(url, { headers: { host: 'anki.example' } })).status).toBe(200);
  });

  it('only the fixed token reaches a tool', async () => {
    const url = await serve({ ANKI_CONNECT_URL: anki.url, ANKI_MCP_AUTH_TOKEN: TOKEN });
    const add = (path: string, token?: string) => callTool(url + path, token, 'addNote', note('a'));

    for (const path of ['/', '/mcp', '/MCP/', `/mcp?access_token=${TOKEN}`]) {
      for (const token of [undefined, `${TOKEN}x`])
        expect((await add(path, token)).status).toBe(401);
    }
    expect(await anki.noteIds()).toEqual([]);
    await add('/mcp', TOKEN);
    expect(await anki.noteIds()).toHaveLength(1);
    expect((await fetch(`${url}/health`)).status).toBe(200);
  });

  it('the owner signs an app in at any of its addresses, until the passphrase changes', async () => {
    const variables = {
      ...OAUTH,
      ANKI_CONNECT_URL: anki.url,
      ANKI_MCP_HOME: scratchFolder(),
      PORT: String(await freePort()),
    };
    const { url, close } = await startServer(variables);

    const apps: ChatApp[] = [];
    for (const address of [url, `${url.replace('127.0.0.1', 'localhost')}/mcp`]) {
      apps.push(await ChatApp.allowed(address, owner));
      await (await apps.at(-1)!.connect()).call('addNote', note(address));
    }
    await close();
    await serve({ ...variables, ANKI_MCP_PASSPHRASE: 'quite another one' });

    expect((await callTool(url, apps[0]!.token, 'addNote', note('late'))).status).toBe(401);
    expect(await anki.noteIds()).toHaveLength(2);
  });

  it('a relay carries both eras, and says when the computer is offline', async () => {
    const relay = await relayHere();
    const { login, address } = await relay.addAccount();
    const tunnel = await tunnelHere(
      await signedIn(relay.url, login, { ANKI_CONNECT_URL: anki.url }),
    );
    const app = await ChatApp.allowed(address, login);

    for (const era of ERAS) await (await app.connect(era)).call('addNote', note(era));
    await tunnel.stop();

    expect((await callTool(address, undefined, 'addNote', note('x'))).status).toBe(401);
    expect((await noticedOffline(app)).error).toContain('not connected to the relay');
    expect(await anki.noteIds()).toHaveLength(2);
  });
});
