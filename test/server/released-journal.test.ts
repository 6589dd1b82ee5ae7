import { mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { unzipSync } from 'fflate';
import { keyFor } from '@/core/files';
import { TestAnki } from '../support/anki';
import { connect } from '../support/client';
import { png, scratchFolder, scratchHome } from '../support/files';

const ALL = { query: 'deck:*' };
const OWN = { modelName: 'Own' };
const CALLS: [string, object][] = [
  ['addNote', { deckName: 'New', createDeck: true, modelName: 'Own', fields: { A: 'added' } }],
  ['replaceInNotes', { ...ALL, find: 'answer', replace: 'reply' }],
  ['addTags', { ...ALL, tags: 'x' }],
  ['flagCards', { ...ALL, flag: 'red' }],
  ['suspend', { query: 'front:b' }],
  ['buryCards', { query: 'deck:New' }],
  ['changeDeck', { query: 'front:b', deck: 'New' }],
  ['setDueDate', { query: 'front:a', days: '5' }],
  ['forgetCards', { query: 'front:a' }],
  ['repositionCards', { query: 'front:a', start: 50 }],
  ['updateModelStyling', { ...OWN, css: 'new' }],
  ['renameModelField', { ...OWN, oldFieldName: 'B', newFieldName: 'C' }],
  ['removeModelField', { ...OWN, fieldName: 'C', confirmDeletion: true }],
  ['storeMediaFile', { filename: 'a.png', data: png().toString('base64') }],
  ['deleteNotes', { query: 'front:a', confirmDeletion: true }],
  ['deleteDeck', { deck: 'New', confirmDeletion: true }],
];

/**
 * `journal-format-1.json` holds the entries that the release fb76f27 wrote for these calls, with a name in
 * place of each id. The calls are made again, and then those entries, with today's ids, replace theirs.
 */
it.each([
  ['classic', true],
  ['engine', false],
])('a journal that the first release wrote over %s still undoes', async (backend, classic) => {
  const [anki, home] = [await TestAnki.start({ classic }), scratchHome()];
  const client = await connect({
    ANKI_CONNECT_URL: anki.url,
    ANKI_MCP_HOME: home,
    ANKI_MCP_ENABLE: 'deleteDeck',
  });
  const cardTemplates = [{ Name: 'Card 1', Front: '{{A}}', Back: '{{B}}' }];
  await anki.do('createModel', { ...OWN, inOrderFields: ['A', 'B'], cardTemplates });
  const [{ cardId }] = await anki.addAll('Deck', ['a', 'b']);
  await anki.add('Deck', { A: 'own', B: 'text' }, 'Own');
  await anki.setCard(cardId, { type: 2, queue: 2, due: 9, ivl: 9, factor: 2500, reps: 1 });
  await anki.do('insertReviews', {
    reviews: [[1_600_000_000_000, cardId, -1, 3, 9, 3, 2500, 900, 1]],
  });
  // That release did not record guids or FSRS memory over AnkiConnect.
  const state = async () =>
    JSON.stringify(await anki.essence(), (key, value) =>
      classic && ['guid', 'memory'].includes(key) ? undefined : value,
    );
  const before = await state();

  const ids: Record<string, number | string> = {};
  const collectIds = async () => {
    const [decks, types] = await anki.doAll(['deckNamesAndIds'], ['modelNamesAndIds']);
    const rows = await anki.sql(
      'select n.id note, c.id card, guid, sfld from cards c join notes n on n.id = nid',
    );
    for (const [name, id] of Object.entries<number>({ ...decks, ...types })) ids[name] = id;
    (await anki.sql('select id from revlog')).forEach(
      ({ id }, index) => (ids[`review ${index}`] = id),
    );
    for (const { sfld, ...row } of rows) for (const key in row) ids[`${key} ${sfld}`] = row[key];
  };
  const changeIds: string[] = [];
  for (const [tool, args] of CALLS) {
    await collectIds();
    changeIds.push((await client.call(tool, args)).changeId);
  }
  const folder = join(home, 'journal', readdirSync(join(home, 'journal'))[0]!);
  const fileOf = (changeId: string) => join(folder, changeId, 'entry.jsonl');
  const read = (changeId: string) =>
    readFileSync(fileOf(changeId), 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  const recorded = JSON.parse(
    readFileSync(join(__dirname, '../samples/journal-format-1.json'), 'utf8'),
  )[backend];
  changeIds.forEach((changeId, index) => {
    const [{ id, at, fingerprint }] = read(changeId);
    const [header, ...rest] = recorded[index];
    const withIds = (_: string, value: any) => (value?.idOf ? ids[value.idOf] : value);
    const lines = [{ ...header, id, at, fingerprint }, ...rest].map((line) =>
      JSON.stringify(line, withIds),
    );
    writeFileSync(fileOf(changeId), `${lines.join('\n')}\n`);
  });

  for (const changeId of changeIds.toReversed())
    expect((await client.call('undoChange', { changeId })).conflicts).toEqual([]);

  expect(JSON.parse(await state())).toEqual(JSON.parse(before));
});

/**
 * `every-change-format-1.zip` is what the release fb76f27 left on disk after 26 calls that hold all 28 kinds of
 * change, with the collection from before them. Three entries are as they stood when their write was sent.
 */
it('a journal of the first release with every kind of change lists and undoes', async () => {
  const [folder, home] = [scratchFolder(), scratchHome()];
  const files = unzipSync(readFileSync(join(__dirname, '../samples/every-change-format-1.zip')));
  for (const [name, bytes] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), bytes);
  }
  const lines = Object.keys(files)
    .filter((name) => name.endsWith('.jsonl'))
    .flatMap((name) => readFileSync(join(folder, name), 'utf8').trim().split('\n'))
    .map((line) => JSON.parse(line));
  expect(new Set(lines.flatMap(({ kind }) => kind ?? [])).size).toBe(28);
  const [before, anki] = await Promise.all(
    ['before', 'collection'].map((name) => TestAnki.start({ file: join(folder, `${name}.anki2`) })),
  );
  mkdirSync(join(home, 'journal'));
  renameSync(
    join(folder, 'journal'),
    join(home, 'journal', keyFor(await anki.do('getMediaDirPath'))),
  );
  // The server's clock is set back, or it would clear these entries away after 90 days.
  const ago = Date.now() - lines.findLast(({ at }) => at).at - 60_000;
  const clock = join(folder, 'clock.cjs');
  writeFileSync(clock, `const { now } = Date; Date.now = () => now() - ${ago};`);
  const client = await connect({
    ANKI_CONNECT_URL: anki.url,
    ANKI_MCP_HOME: home,
    NODE_OPTIONS: `--require ${JSON.stringify(clock)}`,
  });

  const { changes } = await client.call('listChanges', { limit: 100 });
  const toolsWith = (test) => changes.filter(test).map(({ tool }) => tool);
  expect(changes).toHaveLength(26);
  expect(toolsWith(({ undoable }) => !undoable)).toEqual(['rate_card', 'sync', 'createModel']);
  expect(toolsWith(({ interrupted }) => interrupted)).toEqual([
    'sync',
    'importNotes',
    'forgetCards',
  ]);

  const undo = async (changeId: string) => {
    const result = await client.call('undoChange', { changeId });
    expect([result.summary, result.conflicts]).toEqual([result.summary, []]);
    return result;
  };
  // The latest entry took a rating back, so its undo rates the card again.
  const [unrating, ...others] = changes;
  const rating = await undo(unrating.changeId);
  expect(await anki.cardIds('prop:reps=1 front:c')).toHaveLength(1);
  await undo(rating.changeId);
  for (const { changeId, tool } of others)
    if (!['sync', 'createModel'].includes(tool)) await undo(changeId);

  const [then, now] = [await before.essence(), await anki.essence()];
  // No undo removes a note type, and an import that was never read back leaves its deck.
  expect(now).toEqual({
    ...then,
    noteTypes: expect.arrayContaining(then.noteTypes),
    decks: [...then.decks, expect.arrayContaining(['Shared'])],
  });
  expect(await anki.do('getTags')).toContain('unused');
});

it('an entry that is damaged is refused, and changes nothing', async () => {
  const [anki, home] = [await TestAnki.start(), scratchHome()];
  const client = await connect({ ANKI_CONNECT_URL: anki.url, ANKI_MCP_HOME: home });
  await anki.add('Deck', 'a');
  const { changeId } = await client.call('flagCards', { ...ALL, flag: 'red' });
  const file = join(
    home,
    'journal',
    readdirSync(join(home, 'journal'))[0]!,
    changeId,
    'entry.jsonl',
  );
  writeFileSync(file, readFileSync(file, 'utf8').replace('"before":0', '"before":"none"'));

  expect((await client.fails('undoChange')).error).toContain('is damaged');
  expect(await anki.cardIds('flag:1')).toHaveLength(1);
});
