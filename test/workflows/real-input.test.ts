import { copyFileSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { TestAnki } from '../support/anki';
import { ERAS } from '../support/client';
import { generateCollection, scratchCollection } from '../support/files';
import { doMainJob, expectRatings, takeQuiz } from '../support/main-job';
import { TRANSPORTS } from '../support/program';

// Slow, or in need of files that are not ours, so `npm test` runs these only when asked.
const { ANKI_TEST_PACKAGES: packages, ANKI_TEST_LARGE: large } = process.env;

const WAYS = Object.keys(TRANSPORTS).flatMap((transport, t) =>
  ERAS.map((era, e) => ({ transport, era, classic: (t + e) % 2 === 0 })),
);

async function studyAndAdd(
  file: string,
  { transport, era, classic },
  prepare?: (anki: TestAnki) => Promise<unknown>,
) {
  const anki = await TestAnki.start({ file, classic });
  await prepare?.(anki);
  const { client } = await TRANSPORTS[transport](['-a', anki.url], {}, era);
  const since = Date.now();

  const found = await client.call('findNotes', { query: 'deck:*' });
  expect(found.count).toBe((await anki.noteIds()).length);
  const theirs = await takeQuiz(client, {}, 20);
  expect(theirs.length).toBeGreaterThan(0);
  for (const { front, back } of theirs) {
    expect(front).toMatch(/^[^<{]+$/);
    expect(back).not.toMatch(/[<{]/);
  }
  const ours = await doMainJob(client);

  await anki.stop();
  await expectRatings(file, [...theirs, ...ours], since);
}

(packages ? describe : describe.skip)('the packages in ANKI_TEST_PACKAGES', () => {
  const names = packages
    ? readdirSync(packages).filter((name) => name.endsWith('.apkg'))
    : ['none'];

  describe.each(names)('%s', (name) => {
    it.each(WAYS)('over $transport, $era, classic: $classic', (way) =>
      studyAndAdd(scratchCollection(), way, (anki) =>
        anki.do('importPackage', { path: resolve(join(packages!, name)) }),
      ),
    );
  });
});

(large ? describe : describe.skip)('50,000 notes with 400,000 reviews', () => {
  let original: string;
  beforeAll(async () => {
    original = await generateCollection('--notes 50000 --reviews 400000 --seed 1');
  });

  it.each(WAYS)('over $transport, $era, classic: $classic', (way) => {
    const file = scratchCollection();
    copyFileSync(original, file);
    return studyAndAdd(file, way);
  });
});
