import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { loadConfig } from '@/config/config';
import { PACKAGE_ROOT } from '@/core/package';
import { TestAnki } from '../support/anki';
import { scratchFolder, withLibrary } from '../support/files';
import { overStdio, run, until } from '../support/program';
import { deadAddress } from '../support/proxy';
import { FakeAddon } from './fake-addon';

it('the LangChain example of the docs makes its deck', async () => {
  const anki = await TestAnki.start();
  const page = readFileSync(join(PACKAGE_ROOT, 'docs', 'api.md'), 'utf8');
  const parts = /```js\n([^`]*'--url', ')[^']*([^`]*)```/.exec(page)!;
  const script = parts[1] + anki.url + parts[2];

  const { stdout } = await promisify(execFile)(
    process.execPath,
    ['--input-type=module', '-e', script],
    {
      cwd: PACKAGE_ROOT,
      env: { PATH: process.env.PATH, HOME: scratchFolder() },
    },
  );

  expect(await anki.deckNames()).toContain('Spanish');
  expect(stdout).toContain('"name":"Spanish"');
});

it('a method is called from a shell, on the embedded backend', async () => {
  const file = join(scratchFolder(), 'collection.anki2');

  const { code, stdout } = await run([
    'call',
    'decks_create',
    '{"name": "A"}',
    '--toolsets',
    'api',
    '--collection',
    file,
  ]);

  expect([code, JSON.parse(stdout)]).toMatchObject([0, { success: true, name: 'A' }]);
  expect(await withLibrary(file, 'result = str(col.decks.id_for_name("A"))')).toBe(
    JSON.parse(stdout).id,
  );
});

it('a stdio client hears when Anki has opened', async () => {
  const url = await deadAddress();
  const { client } = await overStdio([
    '--toolsets',
    'api',
    '--url',
    `${url}/api/v1`,
    '--api-key',
    'key',
  ]);
  let told = false;
  client.mcp.setNotificationHandler('notifications/tools/list_changed', () => void (told = true));
  expect(await client.toolNames()).toEqual(['api_describe']);

  const addon = await FakeAddon.start(Number(new URL(url).port));
  await until(() => told);

  expect([(await client.toolNames()).length, addon.authorization]).toEqual([96, 'Bearer key']);
});

it("PyAnkiConnectMCP's settings are aliases", () => {
  const theirs = {
    ANKICONNECT_URL: 'http://a:1/api/v1/',
    ANKICONNECT_TIMEOUT: '1.5',
    ANKI_MCP_LOG_LEVEL: 'WARNING',
  };

  expect(loadConfig({}, theirs)).toMatchObject({
    desktopUrls: ['http://a:1'],
    timeoutMs: 1500,
    logLevel: 'warn',
  });
  expect(loadConfig({}, { ...theirs, LOG_LEVEL: 'error' }).logLevel).toBe('error');
  expect(loadConfig({ timeout: '30' }, { ANKI_CONNECT_TIMEOUT: '5' }).timeoutMs).toBe(30_000);
  expect(() => loadConfig({}, { ANKICONNECT_TIMEOUT: 'soon' })).toThrow('ANKICONNECT_TIMEOUT');
});
