// Anki's own importer and ours read the same files, and must end with the same notes.
import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { TestAnki } from '../support/anki';
import { connect } from '../support/client';
import { scratchCollection, scratchFolder, withLibrary } from '../support/files';

const DECK_ID = 1600000000000;
const TYPE_ID = 1600000000001;

/** Both importers start from this. The deck and the note type have ids that a file can name. */
const START = `
col.decks.id("Animals"), col.decks.id("Verbs")
deck = col.decks.id("By id")
kind = col.models.copy(col.models.by_name("Basic (optional reversed card)"))["id"]
col.db.execute("update decks set id = ${DECK_ID} where id = ?", deck)
for table, column in [("notetypes", "id"), ("fields", "ntid"), ("templates", "ntid")]:
    col.db.execute(f"update {table} set {column} = ${TYPE_ID} where {column} = ?", kind)
for number in range(8):
    note = col.new_note(col.models.by_name("Basic"))
    note.guid, note.fields = f"held{number}", [f"seal{number}", "foca"]
    col.add_note(note, col.decks.id("Animals"))
`;
const IMPORT = `
import os
from anki.collection import ImportCsvRequest
for path in json.loads(os.environ["FILES"]):
    # Anki's dialog offers what was chosen last.
    col.set_config("csvDuplicateResolution", 1)
    col.set_config("matchScope", 0)
    col.set_config("curModel", col.models.by_name("Basic")["id"])
    metadata = col.get_csv_metadata(path, None)
    col.import_csv(ImportCsvRequest(path=path, metadata=metadata))
`;
const NOTES = `
result = sorted(
    [note.fields, note.note_type()["name"], note.tags, note.guid if len(note.guid) < 7 else "",
     [[card.ord, col.decks.name(card.did)] for card in note.cards()]]
    for note in map(col.get_note, col.find_notes(""))
)`;

const FILES = [
  '#My vocabulary\n#separator:Semicolon\n#deck:Verbs\nuno;one\n#tres;three\n"#dos";two',
  `#separator:pipe\n#deck:${DECK_ID}\n#notetype:${TYPE_ID}\nids|b|y`,
  'tags:old style\n#deck:Verbs\nfirst line\ttags',
  '#deck:New::Deck\n#tags:a b\n#separator:,\nspare,column,is tags\nshort,row',
  '#deck:Verbs\n#separator:tab\n#columns:Back\tFront\tTags\n#tags column:3\nb\tby name\tt',
  '#deck:Verbs\n#html:false\n#separator:colon\n<b>&\'escaped:"two\nlines"',
  '#deck:Verbs\n#separator:space\n<b>html</b> &amp;detected',
  '#deck:Verbs\n#separator:comma\n**no** $markdown$, a < b \n"quoted" end,5" disk',
  '\ufeff#separator:tab\t\t\r\n#html:true\t\t\r\n#deck:Verbs\r\npadded\tby Excel\r\n',
  '#separator:tab\n#guid column:1\n#notetype column:2\n#deck column:3\n#tags column:6\n' +
    `g1\tCloze\tVerbs\t{{c2::a}}\textra\tx y\ng2\t${TYPE_ID}\t${DECK_ID}\tcolumns\tb\t`,
  '#separator:comma\n#deck:Animals\n#if matches:update current\nseal0,updated',
  '#separator:comma\n#deck:Animals\n#if matches:keep current\nseal1,kept',
  '#separator:comma\n#deck:Animals\n#if matches:keep both\nseal2,both',
  '#separator:comma\n#deck:Verbs\n#if matches:update current\n#match scope:notetype\nseal3,far',
  '#separator:comma\n#deck:Verbs\n#match scope:notetype + deck\nseal4,sellar',
  '#separator:comma\n#deck:Verbs\n#guid column:1\n#if matches:update current\nheld5,renamed,x',
  '#separator:comma\n#deck:Verbs\n#guid column:1\n#if matches:keep both\nheld6,ignored,x',
];

function generatedFiles(count: number): string[] {
  const pieces = [...'aé, ;|:\t"\'#&<>*$\\\n', '<b>x</b>', '&lt;', '<img src="a.png">', '**', '""'];
  const cell = fc.array(fc.constantFrom(...pieces), { maxLength: 6 }).map((all) => all.join(''));
  const file = fc.record({
    sign: fc.constantFrom(...',;|\t: '),
    html: fc.constantFrom('#html:true\n', '#html:false\n'),
    quotesAll: fc.boolean(),
    rows: fc.array(fc.tuple(cell, cell, fc.constantFrom('', '# remark\n', '\n')), { minLength: 1 }),
  });
  return fc
    .sample(file, { seed: 15, numRuns: count })
    .map(({ sign, html, quotesAll, rows }, at) => {
      const written = (text: string) =>
        quotesAll || /^"|\n/.test(text) || text.includes(sign)
          ? `"${text.replaceAll('"', '""')}"`
          : text;
      const lines = rows.map(
        ([front, back, after], row) =>
          `${written(`f${at}r${row}${front}`)}${sign}${written(back)}\n${after}`,
      );
      return `#separator:${sign}\n${html}#deck:Verbs\n${lines.join('')}`;
    });
}

const folder = scratchFolder();
const paths = [...FILES, ...generatedFiles(Number(process.env.ANKI_TEST_RUNS ?? 40))].map(
  (text, index) => {
    writeFileSync(join(folder, `${index}.txt`), text);
    return join(folder, `${index}.txt`);
  },
);

async function importedByAnki(file: string, files: string[]) {
  return withLibrary(file, IMPORT + NOTES, { env: { FILES: JSON.stringify(files) } });
}

it.each([false, true])(
  "gives the notes that Anki's importer gives (classic: %s)",
  async (classic) => {
    const [ours, theirs] = [scratchCollection(), scratchCollection()];
    await withLibrary(ours, START);
    copyFileSync(ours, theirs);
    const anki = await TestAnki.start({ file: ours, classic });
    const client = await connect({ ANKI_CONNECT_URL: anki.url, MEDIA_IMPORT_DIR: folder });

    const results: any[] = [];
    for (const path of paths)
      results.push(await client.call('importNotes', { path, createDeck: true }));
    await anki.stop();

    expect(results.flatMap(({ problems }) => problems)).toEqual([]);
    expect(await withLibrary(ours, NOTES)).toEqual(await importedByAnki(theirs, paths));
    expect(results[0].detected.linesWithNoCard).toEqual([1, 5]);
  },
);

it("exports a CSV that Anki's importer makes the same notes of", async () => {
  const file = scratchCollection();
  const anki = await TestAnki.start({ file });
  await anki.do('createDeck', { deck: 'A::B' });
  const fields = { Front: 'a &lt;= b', Back: '#"x",\n<br> ' };
  // Not random guids: one in 11,000 of those could call a program, so an export changes it.
  const notes = [
    {
      guid: 'a|=;<&#,b(',
      deckName: 'A',
      modelName: 'Cloze',
      fields: { Text: '{{c1::a}} {{c2::b}}' },
    },
    { guid: '=a(b);-c@', deckName: 'A::B', modelName: 'Basic', fields, tags: ['x', 'y::z'] },
  ];
  await anki.do('addNotes', { notes });
  const path = join(folder, 'export.csv');
  await (
    await connect({ ANKI_CONNECT_URL: anki.url, MEDIA_IMPORT_DIR: folder })
  ).call('exportNotes', { deck: 'A', path });
  await anki.stop();
  const copy = scratchCollection();
  const guids = 'result = sorted(col.db.list("select guid from notes"))';

  expect(await importedByAnki(copy, [path])).toEqual(await withLibrary(file, NOTES));
  expect(await withLibrary(copy, guids)).toEqual(notes.map(({ guid }) => guid).sort());
});
