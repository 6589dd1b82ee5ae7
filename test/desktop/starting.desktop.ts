import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '@/core/package';
import { configure } from '../../scripts/desktop/real-anki';
import { TestAnki } from '../support/anki';
import { connect } from '../support/client';
import { listen } from '../support/proxy';
import { Desktop } from './desktop';

/** Add-ons load in the order of their names. */
function addAddon(addons: string, name: string, files: Record<string, string>) {
  rmSync(join(addons, name), { recursive: true, force: true });
  mkdirSync(join(addons, name));
  for (const [file, text] of Object.entries(files)) writeFileSync(join(addons, name, file), text);
}

it("the built file installs in Anki, and with no key of its own wants AnkiConnect's", async () => {
  const desktop = await Desktop.start({
    async prepare(addons) {
      rmSync(join(addons, 'anki_mcp'), { recursive: true });
      addAddon(addons, '2055492159', { '__init__.py': '', 'config.json': '{"apiKey": null}' });
      await configure(join(addons, '2055492159'), { apiKey: 'secret' });
    },
  });
  const { url } = desktop.real;

  await desktop.run(`
import importlib
assert mw.addonManager.install(${JSON.stringify(join(PACKAGE_ROOT, 'dist', 'anki-mcp.ankiaddon'))}).compatible
mw.addonManager.writeConfig("anki_mcp", {"port": ${new URL(url).port}})
importlib.invalidate_caches()
importlib.import_module("anki_mcp")`);

  expect(await new TestAnki(url, 'secret').deckNames()).toEqual(['Default']);
  const stranger = await connect({ ANKI_CONNECT_URL: url });
  expect((await stranger.fails('guiUndo')).code).toBe('unauthorized');
  const owner = await connect({ ANKI_CONNECT_URL: url, ANKI_CONNECT_API_KEY: 'secret' });
  expect(await owner.call('ankiStatus')).toMatchObject({ profile: 'Test', cannot: [] });
  await desktop.real.stop();
});

it('a port that is taken is told in one sentence', async () => {
  const port = Number(new URL(await listen(createServer())).port);
  const desktop = await Desktop.start({ config: { port } });

  await desktop.shows(
    () => desktop.dialogs(),
    [expect.stringMatching(`^The anki-mcp add-on is off: it cannot listen on port ${port}.*$`)],
  );
  await desktop.real.stop();
});

it('on an Anki that lacks some calls, it drops what needs them and keeps the rest', async () => {
  const olderAnki = `
import anki.collection, anki.scheduler.v3, anki.tags
del anki.collection.ImportAnkiPackageOptions
del anki.scheduler.v3.Scheduler.get_queued_cards
del anki.tags.TagManager.clear_unused_tags`;
  const desktop = await Desktop.start({
    prepare(addons) {
      addAddon(addons, '0_older', { '__init__.py': olderAnki });
      rmSync(join(addons, '2055492159'), { recursive: true, force: true });
    },
  });
  const { anki } = desktop;
  const client = await connect({ ANKI_CONNECT_URL: anki.url });
  const { cardId } = await anki.add('Words', 'a');

  await expect(anki.do('clearUnusedTags')).rejects.toThrow('unsupported action');
  const actions = ['importPackage', 'clearUnusedTags', 'addTags'];
  expect((await anki.do('apiReflect', { scopes: ['actions'], actions })).actions).toEqual([
    'addTags',
  ]);
  expect((await client.call('ankiStatus')).cannot).toEqual([expect.stringContaining('card order')]);
  expect((await client.call('get_due_cards', { include_new: true })).cards).toMatchObject([
    { cardId },
  ]);
  expect(await desktop.dialogs()).toEqual([]);
  await desktop.real.stop();
});
