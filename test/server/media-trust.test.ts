import { mkdirSync, readdirSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isPublicAddress } from '@/core/addresses';
import { TestAnki } from '../support/anki';
import { connectOverHttp, type TestClient } from '../support/client';
import { png, scratchFolder, scratchHome, wav } from '../support/files';
import { overStdio } from '../support/program';
import { Proxy } from '../support/proxy';
import { startSite } from '../support/web';

const site = startSite();
const root = scratchFolder();
const allowed = join(root, 'allowed');
const home = scratchHome();
let anki: TestAnki;
let proxy: Proxy;
let plain: TestClient;
let trusting: TestClient;

beforeAll(async () => {
  mkdirSync(allowed);
  mkdirSync(`${allowed}-too`);
  for (const file of ['allowed/in.png', 'allowed/huge.png', 'allowed-too/out.png'])
    writeFileSync(join(root, file), png());
  for (const file of ['secret.png', 'notes.txt', 'style.css'])
    writeFileSync(join(allowed, file), 'text');
  writeFileSync(join(allowed, 'large.wav'), wav(2_000_000));
  truncateSync(join(allowed, 'huge.png'), 101 * 1024 * 1024);
  symlinkSync(`${allowed}-too`, join(allowed, 'link'), 'junction');

  anki = await TestAnki.start({ classic: true });
  proxy = await Proxy.before(anki.url);
  plain = await connectOverHttp({ ANKI_CONNECT_URL: anki.url });
  trusting = await connectOverHttp({
    ANKI_CONNECT_URL: proxy.url,
    ANKI_MCP_HOME: home,
    MEDIA_IMPORT_DIR: allowed,
    MEDIA_ALLOWED_HOSTS: new URL(site.url).host,
    MEDIA_ALLOWED_TYPES: 'text/css',
  });
});
afterEach(() => anki.empty());

async function refusal(client: TestClient, source: object) {
  const { error, hint } = await client.fails('storeMediaFile', { filename: 'a.css', ...source });
  expect(await anki.files()).toEqual([]);
  return `${error} ${hint}`;
}

describe('a path', () => {
  it('works anywhere over stdio, and nowhere over HTTP by default', async () => {
    const path = join(`${allowed}-too`, 'out.png');
    expect(await refusal(plain, { path })).toContain('MEDIA_IMPORT_DIR');

    const { client } = await overStdio(['-a', anki.url]);
    await client.call('storeMediaFile', { filename: 'a.png', path });

    expect(await anki.file('a.png')).toEqual(png());
  });

  it.each([
    ['../allowed-too/out.png', 'outside'],
    ['../allowed-too/none.png', 'outside'],
    ['link/out.png', 'outside'],
    ['none.png', 'no file'],
    ['.', 'not a file'],
    ['secret.png', 'no known type'],
    ['notes.txt', 'text/plain'],
    ['huge.png', '100 MB'],
  ])('%s is refused', async (path, reason) => {
    expect(await refusal(trusting, { path })).toContain(reason);
  });

  it.each(['in.png', 'style.css'])(
    '%s is taken from the import folder, and no copy stays behind',
    async (path) => {
      await trusting.call('storeMediaFile', { filename: path, path });

      expect(await anki.files()).toEqual([path]);
      expect(readdirSync(join(home, 'spool'))).toEqual([]);
    },
  );

  it('takes a large file to Anki, which gets the content only if it cannot read that', async () => {
    const sent: string[] = [];
    proxy.fault = ({ actions, forward }) => {
      for (const { action, params } of actions) {
        if (action !== 'storeMediaFile') continue;
        sent.push('path' in params ? 'path' : 'data');
        if (params.path) params.path += '-elsewhere';
      }
      return forward();
    };

    await trusting.call('storeMediaFile', { filename: 'large.wav', path: 'large.wav' });

    expect(sent).toEqual(['path', 'data']);
    expect((await anki.file('large.wav'))!.length).toBe(wav(2_000_000).length);
  });
});

describe('a URL', () => {
  it.each(['127.0.0.1', 'localhost', '2130706433', '[::ffff:127.0.0.1]'])(
    'on the private host %s is never asked',
    async (host) => {
      site.requests.length = 0;

      expect(
        await refusal(plain, { url: `http://${host}:${new URL(site.url).port}/meow.wav` }),
      ).toContain('MEDIA_ALLOWED_HOSTS');
      expect(site.requests).toEqual([]);
    },
  );

  it.each([
    [
      () => `/redirect?to=${site.url.replace('127.0.0.1', 'localhost')}/meow.wav`,
      'not a public address',
    ],
    [() => `/redirect?to=file://${allowed}/in.png`, 'Only http'],
    [() => '/redirect', 'more than 5'],
    [() => '/page.png', 'not of a page'],
    [() => '/huge', '100 MB'],
    [() => '/cut', 'could not be fetched'],
  ])('that goes wrong is refused (%#: $1)', async (path, reason) => {
    expect(await refusal(trusting, { url: site.url + path() })).toContain(reason);
  });
});

it('tells public addresses from all others', () => {
  const others = `0.0.0.0 10.1.2.3 100.64.0.1 127.9.9.9 169.254.1.1 172.31.0.1 192.168.0.1 192.0.2.1 224.0.0.1 255.255.255.255
    :: ::1 ::7f00:1 fc00::1 fe80::1 ff02::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: 2001:db8::1 name`;

  expect(others.split(/\s+/).filter(isPublicAddress)).toEqual([]);
  expect(['8.8.8.8', '172.32.0.1', '::ffff:8.8.8.8', '2606:4700::1'].every(isPublicAddress)).toBe(
    true,
  );
});
