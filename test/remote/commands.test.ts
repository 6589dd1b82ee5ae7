import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { createServer } from 'node:https';
import { delimiter, join } from 'node:path';
import { openStore } from '@/remote/auth/store/open-store';
import { PACKAGE_ROOT } from '@/core/package';
import { CredentialsFile } from '@/remote/tunnel/credentials';
import { TestAnki } from '../support/anki';
import { scratchFolder } from '../support/files';
import { isRunning, launch, run, until } from '../support/program';
import { deadAddress, listen } from '../support/proxy';
import { approveDevice, FormBrowser } from './support/browser';
import { ChatApp, note, postForm } from './support/chat-app';
import { relayHere } from './support/in-process';
import { addAccount, launchRelay, launchTunnel, PASSPHRASE_LINE } from './support/programs';
import { makeCertificate } from './support/tls';

let anki: TestAnki;
beforeAll(async () => {
  anki = await TestAnki.start({ classic: true });
});
afterEach(() => anki.empty());

const modeOf = (file: string) => statSync(file).mode & 0o777;

/** A folder with a program that stands in for one of the user's. */
function standIn(name: string, code: string) {
  const folder = scratchFolder();
  writeFileSync(join(folder, name), `#!${process.execPath}\n${code}`, { mode: 0o755 });
  return folder;
}

it('a relay that is killed keeps accounts and grants, and holds no card or secret', async () => {
  const home = scratchFolder();
  const variables = { ANKI_MCP_HOME: home, LOG_LEVEL: 'trace' };
  const ana = await addAccount('Ana', variables);
  const relay = await launchRelay(variables);
  const tunnel = await launchTunnel(relay.url, anki.url, ana);
  const app = await ChatApp.allowed(tunnel.address, ana);
  const client = await app.connect();
  await client.call('addNote', note('a private thought'));

  relay.child.kill('SIGKILL');
  const { stderr } = await relay.ended;
  await launchRelay(variables, new URL(relay.url).port);
  await until(tunnel.returns);
  await client.call('addNote', note('later'));

  expect(await anki.noteIds()).toHaveLength(2);
  const files = readdirSync(join(home, 'relay')).map((name) => join(home, 'relay', name));
  expect(new Set(files.map(modeOf))).toEqual(new Set([0o600]));
  const kept = stderr + files.map((file) => readFileSync(file, 'latin1')).join();
  const secrets = ['private thought', ana.passphrase, app.token, app.kept.tokens.refresh_token];
  expect(['Study Chat', ...secrets].filter((text) => kept.includes(text))).toEqual(['Study Chat']);
  tunnel.child.kill('SIGINT');
  expect((await tunnel.ended).code).toBe(0);
});

it('accounts are added, listed, reset and removed', async () => {
  const variables = { ANKI_MCP_HOME: scratchFolder() };
  const accounts = (...args: string[]) => run(['relay', 'accounts', ...args], variables);
  await Promise.all([accounts('add', 'ben'), accounts('add', 'ana@example.org')]);

  expect((await accounts('add', 'BEN')).stderr).toContain('already');
  expect((await accounts('add', 'a b')).stderr).toContain('A name has');
  expect((await accounts('remove', 'cy')).stderr).toBe('There is no account "cy".\n');
  expect((await accounts('reset', 'ben')).stdout).toMatch(PASSPHRASE_LINE);
  expect((await accounts('list')).stdout).toMatch(/^\w+ +\S+ +ana@example.org\n.*ben\n$/);
  await accounts('remove', 'ben');
  expect((await accounts('list')).stdout).not.toContain('ben');
});

it('--login opens a browser and keeps private credentials, which --logout revokes', async () => {
  const relay = await relayHere();
  const { login } = await relay.addAccount();
  const folder = standIn(
    'browser',
    'require("fs").writeFileSync(__dirname + "/url", process.argv[2])',
  );
  const variables = { ANKI_MCP_HOME: scratchFolder(), TUNNEL_SERVER_URL: relay.url };
  const file = new CredentialsFile(variables.ANKI_MCP_HOME, relay.url.replace('http', 'ws'));
  const opened = join(folder, 'url');

  const program = launch(['--login'], { ...variables, BROWSER: join(folder, 'browser') });
  const url = await until(() => existsSync(opened) && readFileSync(opened, 'utf8'));
  await approveDevice(new FormBrowser(), url as string, login);
  expect((await program.ended).stdout).toContain(`as ${login.name}.`);
  expect(modeOf(file.path)).toBe(0o600);
  const { refreshToken: refresh_token } = (await file.read())!;

  const entry = join(PACKAGE_ROOT, 'dist', 'main-tunnel.js');
  await launch(['-a', anki.url], variables, entry).printed(/The tunnel is up/);
  const other = await run(['--logout', await deadAddress()], variables);
  expect([other.stdout, existsSync(file.path)]).toEqual([
    'This computer is not signed in.\n',
    true,
  ]);
  await run(['--logout'], { ANKI_MCP_HOME: variables.ANKI_MCP_HOME });

  const form = { grant_type: 'refresh_token', client_id: 'ankimcp-cli', refresh_token };
  expect((await postForm(`${relay.url}/auth/token`, form)).error).toBe('invalid_grant');
  expect(existsSync(file.path)).toBe(false);
});

it('--login ends when it is cancelled in the browser', async () => {
  const program = launch(['--login', (await relayHere()).url]);
  const browser = new FormBrowser();

  await browser.open(await program.printed(/open (\S+)/));
  await browser.press('Cancel');

  expect(await program.ended).toMatchObject({ code: 1, stderr: 'The sign-in was cancelled.\n' });
});

it('says in one line what is wrong', async () => {
  const dead = await deadAddress();
  for (const [args, variables, reason] of [
    [['--tunnel'], {}, 'Name your relay'],
    [['--login', dead], {}, 'Cannot reach the relay'],
    [['--tunnel', dead, '--oauth'], {}, 'cannot be used with'],
    [['relay', '-p', '0', '-h', '0.0.0.0'], {}, 'needs --public-url'],
    [['relay', '-p', '0'], { REDIS_URL: dead.replace('http', 'redis') }, 'REDIS_URL cannot be'],
  ] as const) {
    const { code, stderr } = await run([...args], variables);

    expect([code, stderr.trim().split('\n').at(-1)]).toEqual([1, expect.stringContaining(reason)]);
  }
});

it('refuses files of a newer format, or damaged ones, and leaves them alone', async () => {
  const home = scratchFolder();
  const [database, file] = [join(home, 'relay.db'), new CredentialsFile(home, 'wss://a.example')];
  await (await openStore(database)).set('format', 2);
  await file.write({ accessToken: 'a', refreshToken: 'r', renewAt: 0 });
  writeFileSync(file.path, '{"format":2}');

  await expect(openStore(database)).rejects.toThrow('written by a newer anki-mcp');
  await expect(file.read()).rejects.toThrow('written by a newer anki-mcp');
  writeFileSync(file.path, '{"format":1');
  await expect(file.read()).rejects.toThrow('is damaged');
  await expect(openStore(file.path)).rejects.toThrow('cannot be opened');
  expect(readFileSync(file.path, 'utf8')).toBe('{"format":1');
});

it("reads an app's metadata document, but from a private host only if that is listed", async () => {
  const certificate = makeCertificate();
  let fetches = 0;
  const host = createServer(certificate, (_, reply) => {
    fetches++;
    reply.end(JSON.stringify({ client_id, redirect_uris: ['http://127.0.0.1/callback'] }));
  });
  const client_id = `${(await listen(host as any)).replace('http', 'https')}/client.json`;
  const owner = { passphrase: 'correct horse battery' };
  const appAt = async (variables: object) => {
    const all = {
      NODE_EXTRA_CA_CERTS: certificate.file,
      ANKI_MCP_PASSPHRASE: owner.passphrase,
      ...variables,
    };
    const app = await ChatApp.for(await launch(['--oauth', '-p', '0', '-a', anki.url], all).url());
    return Object.assign(app, { clientMetadataUrl: client_id });
  };

  await expect((await appAt({})).signIn(owner)).rejects.toThrow('document fetch failed');
  expect(fetches).toBe(0);
  const app = await (await appAt({ ANKI_MCP_CLIENT_HOSTS: '127.0.0.1' })).signIn(owner);
  await (await app.connect()).call('addNote', note('a'));

  expect(app.kept.client.client_id).toBe(client_id);
  expect(await anki.noteIds()).toHaveLength(1);
});

describe('--ngrok, with a stand-in for the program,', () => {
  const start = (code: string, name = 'ngrok') => {
    const folder = standIn(name, code);
    const PATH = name === 'ngrok' ? folder + delimiter + process.env.PATH : folder;
    return launch(['--ngrok', '--oauth', '-d', '-p', '0', '-a', anki.url], { PATH });
  };
  const UP = `console.log('junk');
    const url = 'https://abc.ngrok.example', { pid, argv } = process;
    console.log(JSON.stringify({ msg: 'started tunnel', url, pid, to: argv[3] }));
    setInterval(() => {}, 1000);`;
  const pidIn = (log: string) => Number(/pid\\":(\d+)/.exec(log)![1]);

  it('serves at its address, and ends it on exit', async () => {
    const server = start(UP);
    await server.printed(/Streamable HTTP at https:\/\/abc.ngrok.example\/mcp/);
    const url = await server.url();

    const challenge = (await fetch(url)).headers.get('www-authenticate');
    expect(challenge).toContain('"https://abc.ngrok.example/.well-known/');
    const metadata = await fetch(new URL('/.well-known/oauth-authorization-server', url));
    expect(await metadata.json()).toMatchObject({
      token_endpoint: 'https://abc.ngrok.example/auth/token',
    });
    const statusAs = async (host: string) =>
      (await once(get(url, { headers: { host } }), 'response'))[0].resume().statusCode;
    expect([await statusAs('abc.ngrok.example'), await statusAs('a.example')]).toEqual([401, 403]);
    expect(server.output.stderr).toContain(new URL(url).origin);
    server.child.kill();
    await until(() => !isRunning(pidIn(server.output.stderr)));
  });

  it('stops when ngrok ends, fails or is missing', async () => {
    const server = start(UP);
    await server.url();
    process.kill(pidIn(server.output.stderr));
    const failing = start('console.log(JSON.stringify({ lvl: "crit", err: "no authtoken" }))');

    expect((await server.ended).stderr).toMatch(/ngrok has ended.\n$/);
    expect((await failing.ended).stderr).toMatch(/ngrok has ended. no authtoken\n$/);
    expect((await start('', 'other').ended).stderr).toContain('Cannot run ngrok');
  });
});
