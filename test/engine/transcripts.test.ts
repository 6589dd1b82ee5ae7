import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { TestAnki } from '../support/anki';
import { scratchCollection, withLibrary } from '../support/files';
import { OLDEST_LIBRARY } from '../support/oldest-library';
import { FOLDER, read, replay } from '../transcripts/replaying';

it('answers as the real add-on did, apart from listed differences and actions that it does not serve', async () => {
  // They were recorded in UTC, but just before 04:00 a learning step would reach into the next day.
  const TZ = new Date().getUTCHours() === 3 ? 'Etc/GMT-2' : 'UTC';
  const anki = await TestAnki.start({ env: { TZ } });
  const { actions: served } = await anki.do('apiReflect', { scopes: ['actions'] });
  const needsUnserved = readdirSync(join(FOLDER, 'transcripts'))
    .filter((file) => file.endsWith('.json'))
    .flatMap((file) =>
      read('transcripts', file)
        .filter(({ steps }) => steps.some(({ action }) => action && !served.includes(action)))
        .map(({ name }) => `${file}: ${name}`),
    );
  const known = Object.keys(read('known-differences.json'));

  const { passed, failed } = await replay(anki.url, '--skip', 'gui');

  expect(passed).toBeGreaterThanOrEqual(85);
  expect(
    failed.filter((name) => known.includes(name) || !needsUnserved.includes(name)).sort(),
  ).toEqual(known.sort());
});

it('puts added cards in the named deck', async () => {
  const { url } = await TestAnki.start();

  expect(await replay(url, join(FOLDER, 'transcripts', 'later', 'named-deck.json'))).toMatchObject({
    passed: 1,
    failed: [],
  });
});

it('with --classic, has the faults that the real add-on has in every Anki', async () => {
  const file = scratchCollection();
  const anki = await TestAnki.start({ file, classic: true });

  const replayed = await replay(anki.url, join(FOLDER, 'transcripts/classic/any-anki.json'));

  await anki.stop();
  expect(replayed).toMatchObject({ passed: 2, failed: [] });
  const guids = await withLibrary(file, 'result = col.db.list("select guid from notes")');
  expect(guids.filter((guid) => !guid.startsWith('ignored'))).toHaveLength(2);
});

it('with --classic on the oldest library, has the faults of the real add-on in that Anki', async () => {
  const { url } = await TestAnki.start({ classic: true, requirements: OLDEST_LIBRARY });

  expect(await replay(url, join(FOLDER, 'transcripts/classic/anki-24.11.json'))).toMatchObject({
    passed: 2,
    failed: [],
  });
});

it('checks its key as the real add-on did', async () => {
  const { url } = await TestAnki.start({ key: 'secret' });

  expect(await replay(url, '--key', 'secret')).toMatchObject({ passed: 3, failed: [] });
});
