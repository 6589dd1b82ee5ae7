// Each end of the tunnel against a counterpart that knows only the plain format, or misbehaves.
import { on, once } from 'node:events';
import { createServer, request } from 'node:http';
import { WebSocket, WebSocketServer } from 'ws';
import { loadConfig } from '@/config/config';
import { CredentialsFile } from '@/remote/tunnel/credentials';
import { RelayAccount } from '@/remote/tunnel/relay-account';
import { TestAnki } from '../support/anki';
import { atEnd, scratchFolder } from '../support/files';
import { until } from '../support/program';
import { listen } from '../support/proxy';
import { callTool, ChatApp, note, resultOf } from './support/chat-app';
import { relayHere, signedIn, tunnelHere } from './support/in-process';

const MB = 2 ** 20;

function conversation(socket: WebSocket) {
  atEnd(() => socket.terminate());
  const messages = on(socket, 'message');
  return {
    socket,
    send: (message: object) => socket.send(JSON.stringify(message)),
    next: async () => JSON.parse((await messages.next()).value[0]),
  };
}

describe('the relay', () => {
  let relay: Awaited<ReturnType<typeof relayHere>>;
  beforeAll(async () => {
    relay = await relayHere();
  });

  async function bareTunnel(headers = {}) {
    const { login, address } = await relay.addAccount();
    const [{ account }, { token }] = await Promise.all([
      signedIn(relay.url, login),
      ChatApp.allowed(address, login),
    ]);
    const authorization = `Bearer ${await account.accessToken()}`;
    const tunnel = conversation(
      new WebSocket(relay.url, { headers: { authorization, ...headers } }),
    );
    expect(await tunnel.next()).toMatchObject({ type: 'tunnel_established', url: address });
    return { ...tunnel, address, token };
  }

  it('serves a tunnel that cannot stream, and passes no token, cookie or junk', async () => {
    const { address, token, send, next, socket } = await bareTunnel();
    const answer = callTool(address, token);
    const asked = await next();
    const { requestId } = asked;

    socket.send('junk');
    send({ type: 'response', requestId, statusCode: 99 });
    const headers = { 'Content-Type': 'application/json', 'set-cookie': 'a=b', 'mcp-x': 'a\nb' };
    send({ type: 'response', requestId, statusCode: 200, headers, body: '{"ok":1}' });

    expect(asked).toMatchObject({ type: 'request', method: 'POST', path: '/' });
    expect(JSON.stringify(asked)).not.toContain(token);
    expect(await (await answer).json()).toEqual({ ok: 1 });
    expect((await answer).headers.getSetCookie()).toEqual([]);
    expect((await callTool(address, token, '', {}, { method: 'GET', body: null })).status).toBe(
      405,
    );
  });

  it("keeps one account's tunnel from answering for another's", async () => {
    const [own, other] = await Promise.all([bareTunnel(), bareTunnel()]);
    const answer = callTool(own.address, own.token);
    const reply = { type: 'response', requestId: (await own.next()).requestId, statusCode: 200 };

    other.send({ ...reply, body: 'forged' });
    other.socket.ping();
    await once(other.socket, 'pong');
    own.send({ ...reply, body: 'true' });

    expect(await (await answer).text()).toBe('true');
  });

  it('refuses junk, a foreign page and a body past the limit, declared or not', async () => {
    const { address, token } = await bareTunnel();
    const status = async (init) => (await callTool(address, token, '', {}, init)).status;
    const tooLarge = new Blob([Buffer.alloc(33 * MB, ' ')]);

    expect(await status({ body: '{"jsonrpc' })).toBe(400);
    expect(await status({ headers: { origin: 'https://evil.example' } })).toBe(403);
    expect(await status({ body: tooLarge })).toBe(413);
    expect(await status({ body: tooLarge.stream(), duplex: 'half' })).toBe(413);
  });

  it.each([
    [64, 0],
    [2, 25 * MB],
  ])('holds %i requests of %i bytes for an account, and no more', async (most, size) => {
    const { address, token, send, next } = await bareTunnel();
    const call = () => callTool(address, token, 'listDecks', { padding: 'x'.repeat(size) });
    const held = Array.from({ length: most }, call);
    const answer = ({ requestId }) => send({ type: 'response', requestId, statusCode: 202 });
    const asked = await Promise.all(held.map(next));

    expect(await (await call()).text()).toContain('at most 64 requests and 64 MB');

    asked.forEach(answer);
    await Promise.all(held);
    const later = call();
    answer(await next());
    expect((await later).status).toBe(202);
  });

  it('drops an answer that its chat app does not read', async () => {
    const { address, token, send, next } = await bareTunnel({ 'anki-mcp-features': 'streaming' });
    request(address, { headers: { authorization: `Bearer ${token}` } }, (unread) =>
      unread.on('error', () => {}),
    ).end();
    const { requestId } = await next();

    send({ type: 'response_start', requestId, statusCode: 200 });
    for (let i = 0; i < 90; i++) send({ type: 'response_chunk', requestId, body: 'x'.repeat(MB) });

    expect(await next()).toEqual({ type: 'cancel', requestId });
  });

  it('ends a stream that broke inside an event with an error that can be read', async () => {
    const tunnel = await bareTunnel({ 'anki-mcp-features': 'streaming' });
    const answer = callTool(tunnel.address, tunnel.token);
    const { requestId } = await tunnel.next();
    const headers = { 'content-type': 'text/event-stream' };

    tunnel.send({ type: 'response_start', requestId, statusCode: 200, headers });
    tunnel.send({ type: 'response_chunk', requestId, body: 'data: {"cut' });
    tunnel.socket.close();

    expect(await (await answer).text()).toMatch(/cut\n\nevent: message\ndata: .*outcomeUnknown/);
    expect((await resultOf(callTool(tunnel.address, tunnel.token))).code).toBe('ankiUnreachable');
  });
});

it('the tunnel serves a relay that cannot stream, and runs a repeated call once', async () => {
  const anki = await TestAnki.start({ classic: true });
  const server = createServer();
  const links: ReturnType<typeof conversation>[] = [];
  new WebSocketServer({ server }).on('connection', (socket) => {
    links.push(conversation(socket));
    links.at(-1)!.send({ type: 'tunnel_established', url: 'https://relay.example/x' });
  });
  const flags = { tunnel: await listen(server), home: scratchFolder(), ankiConnect: anki.url };
  const config = loadConfig(flags, {});
  const tokens = { accessToken: 'an-access-token', refreshToken: 'r', renewAt: Date.now() * 2 };
  await new CredentialsFile(config.home, config.tunnel!).write(tokens);
  await tunnelHere({ config, account: new RelayAccount(config, config.tunnel!) });
  const params = { name: 'addNote', arguments: { ...note('a'), allowDuplicate: true } };
  const body = JSON.stringify({ jsonrpc: '2.0', id: 7, method: 'tools/call', params });
  const call = { type: 'request', requestId: 'r', method: 'POST', path: '/', headers: {}, body };

  links[0]!.send({ type: 'ping', timestamp: 5 });
  expect(await links[0]!.next()).toEqual({ type: 'pong', timestamp: 5 });
  links[0]!.send(call);
  const answer = await links[0]!.next();
  links[0]!.socket.close(4006);
  (await until(() => links[1])).send(call);

  expect(answer).toMatchObject({
    statusCode: 200,
    headers: { 'content-type': 'application/json' },
  });
  expect(JSON.parse(answer.body)).toMatchObject({ id: 7, result: { content: [{ type: 'text' }] } });
  expect((await links[1]!.next()).body).toContain('not run again');
  expect(await anki.noteIds()).toHaveLength(1);
});
