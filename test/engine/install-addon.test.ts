import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ankiDataFolders } from '@/anki/addon/folder';
import { scratchFolder } from '../support/files';
import { run } from '../support/program';

function dataFolder(files: Record<string, string> = {}) {
  const base = scratchFolder();
  for (const [path, text] of Object.entries({ 'prefs21.db': '', ...files })) {
    mkdirSync(dirname(join(base, path)), { recursive: true });
    writeFileSync(join(base, path), text);
  }
  const addon = join(base, 'addons21', 'anki_mcp');
  const meta = () => JSON.parse(readFileSync(join(addon, 'meta.json'), 'utf8'));
  return { base, addon, meta };
}

it.each([
  ['linux', {}, '/home/.local/share/Anki2'],
  ['linux', { XDG_DATA_HOME: '/data' }, '/data/Anki2'],
  ['darwin', {}, '/home/Library/Application Support/Anki2'],
  ['win32', { APPDATA: '/roaming' }, '/roaming/Anki2'],
  ['win32', { APPDATA: '/roaming', ANKI_BASE: join('/portable') }, '/portable'],
] as const)('on %s with %j it looks first in %s', (platform, environment, folder) => {
  expect(ankiDataFolders(environment, platform, '/home')[0]).toBe(join(folder));
});

it("installs in Anki's folder with AnkiConnect's key, which it never prints", async () => {
  const { base, addon, meta } = dataFolder({
    'addons21/2055492159/meta.json': '{"config": {"apiKey": "s3cret"}}',
  });

  const { code, stdout, stderr } = await run(['install-addon'], { ANKI_BASE: base });

  expect([code, stdout]).toEqual([0, expect.stringMatching(/installed in[^]*Restart Anki/)]);
  expect(stdout + stderr).not.toContain('s3cret');
  expect(meta()).toMatchObject({ name: 'anki-mcp', config: { apiKey: 's3cret' } });
  expect(readdirSync(addon)).toEqual(
    expect.arrayContaining(['__init__.py', 'LICENSE', 'config.json']),
  );
  if (process.platform !== 'win32') expect(statSync(join(addon, 'meta.json')).mode & 0o077).toBe(0);
});

it("updates a copy in a named folder: the user's settings stay, and old code goes", async () => {
  const { base, addon, meta } = dataFolder({
    'addons21/anki_mcp/meta.json': '{"config": {"port": 9000, "apiKey": "own"}}',
    'addons21/anki_mcp/anki_mcp_engine/retired.py': '',
  });

  expect((await run(['install-addon', join(base, 'addons21')])).stdout).toContain('updated');

  expect(meta().config).toEqual({ port: 9000, apiKey: 'own' });
  expect(existsSync(join(addon, 'anki_mcp_engine', 'retired.py'))).toBe(false);
  expect(readdirSync(dirname(addon))).toEqual(['anki_mcp']);
});

it('installs nothing where Anki is not, or where a key may be unreadable', async () => {
  const { base, addon } = dataFolder({ 'addons21/2055492159/meta.json': '{"config": ' });
  const absent = join(base, 'absent');

  const outcomes = await Promise.all([
    run(['install-addon'], { ANKI_BASE: absent }),
    run(['install-addon', absent]),
    run(['install-addon', base]),
  ]);

  expect(outcomes).toMatchObject(
    ['Start Anki once', 'There is no folder', 'meta.json cannot be read'].map((text) => ({
      code: 1,
      stderr: expect.stringContaining(text),
    })),
  );
  expect([existsSync(absent), existsSync(addon)]).toEqual([false, false]);
});
