import { copyFileSync } from 'node:fs';
import { TestAnki } from '../support/anki';
import { connect } from '../support/client';
import { generateCollection } from '../support/files';
import { Proxy } from '../support/proxy';

const CALLS = [
  ['studyReport', {}],
  ['studyReport', { deck: 'Languages', days: 3 }],
  ['findDuplicates', { near: true }],
  ['findDuplicates', { field: 'back' }],
] as const;

/** The results of a server that is told that the collection lies at `file`, or else the truth. */
async function resultsOf(anki: TestAnki, file?: string) {
  const proxy = await Proxy.before(anki.url);
  proxy.fault = async ({ forward }) => {
    const reply = JSON.stringify(await forward());
    const folder = JSON.stringify(file?.replace('.anki2', '.media'));
    return JSON.parse(file ? reply.replace(/"[^"]*\.media"/g, () => folder) : reply);
  };
  const client = await connect({ ANKI_CONNECT_URL: proxy.url });
  const results: any[] = [];
  for (const [tool, args] of CALLS) results.push(await client.call(tool, args));
  return { results, proxy };
}

it("reports and duplicates are the same from Anki's file, from plain actions and from the engine", async () => {
  // A day that ended during the test would shift every figure.
  const rollover = new Date().getHours() === 3 ? 6 : 4;
  const file = await generateCollection(
    `--notes 2100 --reviews 12000 --seed 3 --rollover ${rollover}`,
  );
  const outdated = file.replace('.anki2', '-outdated.anki2');
  const first = await TestAnki.start({ file, classic: true });
  const notes = await first.addAll('History', ['the mitochondrion', 'the nucleus']);
  await first.stop();
  copyFileSync(file, outdated);

  const classic = await TestAnki.start({ file, classic: true });
  // A note's time of change is in seconds.
  await new Promise((resolve) => setTimeout(resolve, 1000));
  await classic.do('updateNoteFields', {
    note: { id: notes[1]!.noteId, fields: { Front: 'The Mitocondrión!' } },
  });
  await classic.rate(notes[0]!.cardId, 3);
  await classic.rate((await classic.cardIds('deck:Languages is:review prop:due<0'))[0]!, 1);
  const fromFile = await resultsOf(classic);
  const fromActions = await resultsOf(classic, outdated);
  await classic.stop();
  const fromEngine = await resultsOf(await TestAnki.start({ file }));

  const [report, , near] = fromActions.results;
  expect(report.weakTags.length).toBeGreaterThan(2);
  expect(near.groups).toMatchObject([{ noteIds: notes.map(({ noteId }) => noteId) }]);
  expect(fromFile.results).toEqual(fromActions.results);
  expect(fromEngine.results).toEqual(fromActions.results);
  expect(fromFile.proxy.count('cardReviews')).toBe(0);
  expect(fromActions.proxy.count('cardReviews')).toBeGreaterThan(0);
});
