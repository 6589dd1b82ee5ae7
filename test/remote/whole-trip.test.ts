import { TestAnki } from '../support/anki';
import { ERAS } from '../support/client';
import { scratchFolder } from '../support/files';
import { launch, until } from '../support/program';
import { freePort, Proxy } from '../support/proxy';
import { FormBrowser } from './support/browser';
import { callTool, ChatApp, note, resultOf } from './support/chat-app';
import { Phone } from './support/chromium';
import { Line } from './support/line';
import {
  addAccount,
  launchRedis,
  launchRelay,
  launchTunnel,
  PASSPHRASE_LINE,
} from './support/programs';

let anki: TestAnki;
let browser: Phone;
beforeAll(async () => {
  [anki, browser] = await Promise.all([TestAnki.start({ classic: true }), Phone.start()]);
});
afterEach(() => anki.empty());

async function fronts(of = anki) {
  const notes = await Promise.all((await of.noteIds()).map((id) => of.note(id)));
  return notes.map(({ fields }) => fields.Front);
}

async function addsInEachEra(app: ChatApp) {
  for (const era of ERAS) await (await app.connect(era)).call('addNote', note(era));
  expect(await fronts()).toEqual(ERAS);
}

it('a chat app adds a note through a relay, and a second account reaches none of it', async () => {
  const variables = { ANKI_MCP_HOME: scratchFolder() };
  const relay = await launchRelay(variables);
  const ana = await addAccount('ana', variables);
  const tunnel = await launchTunnel(relay.url, anki.url, ana, browser);

  await addsInEachEra(await ChatApp.allowed(tunnel.address, ana, browser));

  const ben = await addAccount('ben', variables);
  const bensAnki = await TestAnki.start({ classic: true });
  const bens = await launchTunnel(relay.url, bensAnki.url, ben, browser);
  const bensApp = await ChatApp.allowed(bens.address, ben, browser);
  await (await bensApp.connect()).call('addNote', note('his own'));
  const withHisToken = await callTool(tunnel.address, bensApp.token, 'addNote', note('intruder'));
  await browser.open(await (await ChatApp.for(tunnel.address)).begin());
  await browser.press('Sign in', { ...ben });

  expect(withHisToken.status).toBe(401);
  expect(await browser.text()).toContain('belongs to another account');
  expect([await fronts(), await fronts(bensAnki)]).toEqual([ERAS, ['his own']]);
});

it('and across two nodes, when the one with the tunnel is killed midway', async () => {
  const [redis, balancer, proxy] = await Promise.all([
    launchRedis(),
    Line.to(),
    Proxy.before(anki.url),
  ]);
  const variables = { REDIS_URL: redis.url, ANKI_MCP_PUBLIC_URL: balancer.url };
  const [first, second] = await Promise.all([launchRelay(variables), launchRelay(variables)]);
  const ana = await addAccount('ana', variables);
  balancer.target = first.url;
  const tunnelsLine = await Line.to(first.url);
  const tunnel = await launchTunnel(tunnelsLine.url, proxy.url, ana, browser);
  balancer.target = tunnelsLine.target = second.url;
  balancer.cut();
  const app = await ChatApp.allowed(tunnel.address, ana, browser);
  await addsInEachEra(app);
  const client = await app.connect();
  expect(second.output.stderr).not.toContain('A tunnel opened');

  proxy.once('addNote', async ({ forward }) => {
    first.child.kill('SIGKILL');
    await first.ended;
    return forward();
  });
  const cutShort = await client.fails('addNote', note('midway'));
  await until(tunnel.returns);
  await client.call('addNote', note('after'));

  expect(cutShort.code).toBe('outcomeUnknown');
  expect(second.output.stderr).toContain('A tunnel opened');
  expect(await fronts()).toEqual([...ERAS, 'midway', 'after']);
  expect(proxy.count('addNote')).toBe(4);
});

it('and in HTTP mode with --oauth, whose passphrase is shown once', async () => {
  const variables = { ANKI_MCP_HOME: scratchFolder() };
  const args = ['--oauth', '-p', String(await freePort()), '-a', anki.url];
  const server = launch(args, variables);
  const address = await server.url();
  const owner = { passphrase: await server.printed(PASSPHRASE_LINE) };

  const app = await ChatApp.allowed(address, owner, browser);
  await addsInEachEra(app);

  server.child.kill();
  await server.ended;
  const again = launch(args, variables);
  await again.printed(/Connect a client/);
  expect(again.output.stdout).not.toMatch(PASSPHRASE_LINE);
  expect((await resultOf(callTool(address, app.token))).success).toBe(true);
  await ChatApp.allowed(address, owner, new FormBrowser());
});
