import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { TestAnki } from '../support/anki';
import { connect } from '../support/client';
import { png, scratchHome } from '../support/files';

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
