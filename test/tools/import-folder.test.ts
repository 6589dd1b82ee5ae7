import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { TestAnki } from '../support/anki';
import { onEachBackend, onEngine, type Setup } from '../support/backends';
import { connect } from '../support/client';
import { png, scratchHome } from '../support/files';
import { NotesFolder, notesIn } from '../support/folders';

const DELETE = { onMissing: 'delete', confirmDeletion: true };
const SPAIN = 'Capital of Spain? :: Madrid';
const NILE = 'Longest river of Africa? :: Nile';
const K2 = 'Second highest mountain? :: K2';
const SAMPLE = readFileSync(join(__dirname, '../samples/folder-record-format-1.json'), 'utf8');

function helpersFor(t: Setup) {
  const run = (folder: NotesFolder, more = {}) => t.client.call('importNotes', folder.call(more));
  const notes = () => notesIn(t.anki);
  const edit = (id: number, fields: object) =>
    t.anki.do('updateNoteFields', { note: { id, fields } });
  const expectNoChange = async (folder: NotesFolder, more = {}) =>
    expect((await run(folder, more)).changeId).toBeUndefined();
  async function imported(files: Record<string, string | Buffer>) {
    const folder = new NotesFolder(files);
    const result = await run(folder);
    return { folder, result, then: await notes() };
  }
  return { run, notes, edit, expectNoChange, imported };
}

onEachBackend((t) => {
  const { run, notes, edit, expectNoChange, imported } = helpersFor(t);

  it('makes its deck unasked, unless the name looks like a slip', async () => {
    const { path } = new NotesFolder({ 'a.md': 'sky :: blue' });
    await t.refuses('importNotes', { path, deckName: 'Defalt' });

    const { warnings } = await t.client.call('importNotes', { path });

    expect(warnings).toEqual(['This makes 1 new deck: Notes.']);
    expect((await notesIn(t.anki)).sky.deck).toBe('Notes');
  });

  it('reads a vault: its subfolders, tags and attachments, and not its prose, trash or links', async () => {
    const outside = new NotesFolder({ 'secret.md': 'secret :: key' });
    const folder = new NotesFolder({
      ...{ '.obsidian/a.md': 'a :: b', '.trash/a.md': 'c :: d', '.git/a.md': 'e :: f' },
      'node_modules/x/README.md': 'g :: h',
      'Diary.md': '# Monday\n\nRain.\n\n## Doses\n\n| Day | Dose |\n|-|-|\n| 1 | 5 mg |',
      'Hobbit.md': 'author:: Tolkien\nstatus:: read',
      'Settings.md': '```json\n[{"Front": "i", "Back": "j"}]\n```',
      'Cafe\u0301/a.md': '---\ntags: [drink]\n---\ncafé :: ![[the\u0301.png]]',
      'files/th\u00e9.png': png(1),
      'C++::STL/b.markdown': '| Front | Back |\n|-|-|\n| vector | ![](same.png) |',
      'C++::STL/same.png': png(2),
      'Other/c.MD': 'other :: ![](same.png)\n\n{{c1::Cloze}} too.',
      'Other/same.png': png(3),
    });
    symlinkSync(folder.path, folder.at('Other/loop'), 'junction');
    symlinkSync(outside.path, folder.at('out'), 'junction');
    symlinkSync(outside.at('secret.md'), folder.at('secret.md'));

    const result = await t.previewsAndDoes('importNotes', folder.call());

    const held = await notes();
    expect(Object.entries(held).map(([front, { deck, tags }]) => [front, deck, tags])).toEqual([
      ['vector', 'Notes::C++:STL', []],
      ['café', 'Notes::Caf\u00e9', ['drink']],
      ['other', 'Notes::Other', []],
      ['{{c1::Cloze}} too.', 'Notes::Other', []],
    ]);
    const pictureOf = (front: string) =>
      t.anki.file(decodeURI(/src="(.*?)"/.exec(held[front].back)![1]!));
    expect(await Promise.all(['café', 'vector', 'other'].map(pictureOf))).toEqual(
      [1, 2, 3].map(png),
    );
    expect(result.detected.filesWithNoCard).toEqual(['Diary.md', 'Hobbit.md', 'Settings.md']);
    expect(result.warnings).toEqual([
      expect.stringMatching(/^Not read: out .*secret\.md/),
      expect.stringMatching(/Diary\.md.*unmarkedCards/),
    ]);
    await expectNoChange(folder);

    folder.write({ 'Other/same.png': png(4) });
    expect(await run(folder)).toMatchObject({ created: 0, updated: 1 });
    Object.assign(held, await notes());
    expect(await pictureOf('other')).toEqual(png(4));
  });

  it('keeps the history of each cloze deletion when the file renumbers them', async () => {
    const { folder, then } = await imported({
      'a.md': '{{c1::Madrid}} is the capital of {{c2::Spain}}.',
    });
    const [{ noteId, cards }] = Object.values(then);
    await t.anki.rate(cards[1], 4);

    folder.write({ 'a.md': '{{c1::Madrid}} is the {{c2::capital}} of {{c3::Spain}}.' });
    await run(folder);

    expect((await t.anki.note(noteId)).fields.Text).toBe(
      '{{c1::Madrid}} is the {{c3::capital}} of {{c2::Spain}}.',
    );
    await expectNoChange(folder);
  });

  it('lists a card that is gone, suspends it until it is back, and deletes it only when confirmed', async () => {
    const { folder, then } = await imported({ 'a.md': SPAIN, 'b.md': NILE });
    const { noteId, cardId } = then['Capital of Spain?'];
    await t.anki.rate(cardId, 4);
    await t.anki.add('Notes', 'By hand');
    folder.remove('a.md');

    const kept = await run(folder);
    expect(kept.missing).toEqual([{ noteId, file: 'a.md', text: 'Capital of Spain?' }]);
    expect(kept.changeId).toBeUndefined();

    await run(folder, { onMissing: 'suspend' });
    expect(await t.anki.cardIds('is:suspended')).toEqual([cardId]);
    folder.write({ 'c.md': SPAIN });
    await run(folder);
    expect(await t.anki.cardIds('is:suspended')).toEqual([]);

    folder.remove('c.md');
    const refusal = await t.refuses('importNotes', folder.call({ onMissing: 'delete' }));
    expect(refusal.code).toBe('confirmationRequired');
    expect((await run(folder, { onMissing: 'delete', dryRun: true })).deleted).toBe(1);
    expect((await t.doesAndUndoes('importNotes', folder.call(DELETE))).deleted).toBe(1);
    expect(Object.keys(await notes())).toEqual(['Longest river of Africa?', 'By hand']);
  });

  it('lists an edit or a deletion made in Anki, until the user picks a side', async () => {
    const { folder, then } = await imported({ 'a.md': [SPAIN, NILE, K2].join('\n') });
    const [spain, nile, k2] = Object.values(then).map(({ noteId }) => noteId);
    await edit(spain, { Front: 'Spanish capital?' });
    await edit(nile, { Back: 'The White Nile' });
    await t.anki.do('deleteNotes', { notes: [k2] });
    folder.write({ 'a.md': [SPAIN, `${NILE} river`, K2].join('\n') });
    const edited = await notes();

    expect((await run(folder, { onDuplicate: 'update' })).conflicts).toEqual([
      { noteId: spain, name: 'a.md:1', reason: 'It was edited in Anki.' },
      { noteId: nile, name: 'a.md:2', reason: 'It was edited both in Anki and in its file.' },
      { name: 'a.md:3', reason: 'Its note was deleted in Anki.' },
    ]);
    await run(folder, { onConflict: 'keepAnki' });
    expect((await run(folder, { onConflict: 'useFolder' })).conflicts).toBeUndefined();
    expect(await notes()).toEqual(edited);

    folder.write({ 'a.md': [SPAIN, NILE, K2].map((card) => `${card}!`).join('\n') });
    expect((await run(folder)).conflicts).toHaveLength(3);
    await t.previewsAndDoes('importNotes', folder.call({ onConflict: 'useFolder' }));
    expect(await notes()).toMatchObject({
      'Capital of Spain?': { noteId: spain, back: 'Madrid!' },
      'Longest river of Africa?': { noteId: nile, back: 'Nile!' },
      'Second highest mountain?': { back: 'K2!' },
    });
    await expectNoChange(folder);
  });

  it('does not delete a missing note that was edited in Anki', async () => {
    const { folder, then } = await imported({ 'a.md': SPAIN, 'b.md': NILE });
    await edit(then['Capital of Spain?'].noteId, { Back: 'Madrid, my mnemonic' });
    folder.remove('a.md');

    expect((await run(folder, DELETE)).conflicts).toHaveLength(1);
    expect(await t.anki.noteIds()).toHaveLength(2);
  });

  it('leaves the decks and tags that were given in Anki', async () => {
    const { folder, then } = await imported({
      'a.md': `---\ntags: old, unwanted\n---\n${SPAIN}\n${NILE}`,
    });
    const { noteId, cards } = then['Capital of Spain?'];
    await t.anki.doAll(
      ['changeDeck', { cards, deck: 'Exam' }],
      ['addTags', { notes: [noteId], tags: 'old::mine' }],
      ['removeTags', { notes: [noteId], tags: 'unwanted' }],
    );
    await expectNoChange(folder);

    folder.remove('a.md');
    folder.write({ 'Sub/a.md': `---\ntags: new, unwanted\n---\n${SPAIN}!\n${NILE}` });
    await t.doesAndUndoes('importNotes', folder.call());

    expect(await notes()).toMatchObject({
      'Capital of Spain?': { back: 'Madrid!', deck: 'Exam', tags: ['new', 'old::mine'] },
      'Longest river of Africa?': { deck: 'Notes::Sub', tags: ['new', 'unwanted'] },
    });
  });

  it('finds its notes after a redo, a renamed deck, a moved folder and a lost data folder', async () => {
    const folder = new NotesFolder({ 'a.md': `${SPAIN}\n${NILE}`, 'Sub/b.md': K2 });
    await t.doesAndUndoes('importNotes', folder.call());
    await expectNoChange(folder);
    const then = await notes();
    await edit(then['Second highest mountain?'].noteId, { Front: 'Peak two?' });
    await t.anki.doAll(
      ['changeDeck', { cards: await t.anki.cardIds('deck:Notes::Sub'), deck: 'World::Sub' }],
      ['changeDeck', { cards: await t.anki.cardIds('deck:Notes -deck:Notes::Sub'), deck: 'World' }],
      ['deleteDecks', { decks: ['Notes'], cardsToo: true }],
    );
    folder.move();
    folder.write({ 'a.md': `What is the capital of Spain? :: Madrid\n${NILE}\nnew :: card` });

    const otherComputer = await connect({ ANKI_CONNECT_URL: t.anki.url });
    const result = await otherComputer.call('importNotes', folder.call());

    expect(result).toMatchObject({ created: 1, updated: 1, missing: [], conflicts: { length: 1 } });
    expect(await notes()).toMatchObject({
      'What is the capital of Spain?': { noteId: then['Capital of Spain?'].noteId },
      new: { deck: 'World' },
    });
    expect(await t.anki.deckNames()).toEqual(['Default', 'World', 'World::Sub']);
  });

  it('takes over the notes that the deck has, but neither overwrites nor misses them', async () => {
    await t.anki.addAll('Notes', [
      { Front: 'Capital of Spain?', Back: 'Madrid' },
      { Front: 'Longest river of Africa?', Back: 'Mine' },
    ]);
    await t.anki.add('Elsewhere', { Front: 'Second highest mountain?', Back: 'K2' });
    const then = await notes();
    const folder = new NotesFolder({ 'a.md': [SPAIN, NILE, K2].join('\n') });

    expect(await run(folder)).toMatchObject({
      created: 0,
      skipped: 2,
      conflicts: [{ name: 'a.md:2' }],
    });
    folder.write({ 'a.md': 'No cards.' });
    expect((await run(folder, DELETE)).missing).toEqual([]);
    expect(await notes()).toEqual(then);
  });

  it('keeps two folders in one deck apart, and refuses a part of a folder or another deck', async () => {
    const { folder } = await imported({ 'Sub/a.md': `${SPAIN}\n${K2}\nTreatment? :: Rest` });
    const other = new NotesFolder({ 'Sub/a.md': `${NILE}\n${K2}\nTreatment? :: Surgery` });

    expect(await run(other, DELETE)).toMatchObject({ created: 2, missing: [] });
    folder.write({ 'Sub/a.md': `${SPAIN}\nTreatment? :: Rest` });
    expect(await run(folder, DELETE)).toMatchObject({ missing: [] });
    expect(await t.anki.noteIds()).toHaveLength(5);

    const part = await t.refuses('importNotes', folder.call({ path: folder.at('Sub'), ...DELETE }));
    expect(part.error).toContain('is part of');
    const elsewhere = await t.refuses('importNotes', folder.call({ deckName: 'Other' }));
    expect(elsewhere.error).toContain('the deck "Notes"');
  });

  it('misses neither note if a redo brings back one that a later import added again', async () => {
    const { folder } = await imported({ 'a.md': SPAIN });
    folder.write({ 'b.md': NILE });
    const undo = await t.client.call('undoChange', { changeId: (await run(folder)).changeId });
    await run(folder);
    await t.client.call('undoChange', { changeId: undo.changeId });

    expect(await run(folder, DELETE)).toMatchObject({ skipped: 2, missing: [] });
  });

  it('starts again once its deck is deleted', async () => {
    const { folder } = await imported({ 'a.md': SPAIN });
    await t.anki.do('deleteDecks', { decks: ['Notes'], cardsToo: true });

    expect((await run(folder)).created).toBe(1);
    await expectNoChange(folder);
  });

  it('opens a record of format 1, also from the draft of an interrupted write, and refuses a later one', async () => {
    const { noteId } = await t.anki.add('Notes', { Front: 'Capital of Spain?', Back: 'Madrid' });
    const folder = new NotesFolder({ 'Europe.md': `${SPAIN}, since 1561\n${NILE}` });
    const store = (ending: string, json: string) =>
      t.anki.store(
        `_anki-mcp-folder-0a.${ending}`,
        gzipSync(json.replace('1700000000000', String(noteId))),
      );

    await store('json.gz', SAMPLE.replace('"format": 1', '"format": 2'));
    expect((await t.refuses('importNotes', folder.call())).error).toContain('newer version');
    await t.anki.store('_anki-mcp-folder-0a.json.gz', gzipSync(SAMPLE).subarray(0, 50));
    await store('new.json.gz', SAMPLE);

    // The sample's second note was deleted in Anki, and the user chose to leave it so.
    expect(await run(folder)).toMatchObject({ created: 0, updated: 1, skipped: 1 });
    expect((await t.anki.note(noteId)).fields.Back).toBe('Madrid, since 1561');
    expect(await t.anki.files()).toEqual(['_anki-mcp-folder-0a.json.gz']);
  });

  it('finds a note by its text, if its id is gone and its guid could not be read', async () => {
    const { noteId } = await t.anki.add('Notes', { Front: 'Capital of Spain?', Back: 'Madrid' });
    await t.anki.store(
      '_anki-mcp-folder-0a.json.gz',
      gzipSync(SAMPLE.replace(/"guid": ".*",/g, '')),
    );

    await run(new NotesFolder({ 'Europe.md': `The ${SPAIN}\n${NILE}` }));

    expect(await notes()).toEqual({ 'The Capital of Spain?': expect.objectContaining({ noteId }) });
  });

  it('gives each fact one note for good, through any sequence of edits', async () => {
    const PLACES = ['Spain', 'France', 'Italy', 'Austria', 'Australia', 'Slovakia', 'Slovenia'];
    const FILES = ['a.md', 'b.md', 'Sub/a.md', 'Sub/Deep/c.md'];
    const QUESTIONS = [
      'Currency of @?',
      'What is the currency of @?',
      "Name @'s official currency",
    ];
    const ANSWERS = ['Euro', 'The euro', 'Euro coins'];
    // Each step gives every fact a new wording, file and place, or leaves it out.
    const state = fc.option(
      fc.record({
        file: fc.constantFrom(...FILES),
        question: fc.constantFrom(...QUESTIONS),
        answer: fc.constantFrom(...ANSWERS),
        order: fc.nat(9),
      }),
      { freq: 3 },
    );
    const steps = fc.sample(fc.tuple(...PLACES.map(() => state)), {
      seed: Number(process.env.ANKI_TEST_SEED ?? 1),
      numRuns: 8,
    });
    const folder = new NotesFolder();
    const idOf = new Map<string, number>();

    for (const step of steps) {
      const cards = step
        .flatMap((one, at) =>
          one ? { ...one, place: PLACES[at]!, front: one.question.replace('@', PLACES[at]!) } : [],
        )
        .sort((a, b) => a.order - b.order);
      const textOf = (name: string) =>
        cards
          .flatMap(({ file, front, answer }) => (file === name ? `${front} :: ${answer}\n` : []))
          .join('');
      folder.write(Object.fromEntries(FILES.map((name) => [name, textOf(name)])));

      const { missing } = await run(folder);

      const held = await notes();
      for (const { place, front, answer, file } of cards) {
        if (!idOf.has(place)) idOf.set(place, held[front].noteId);
        const deck = ['Notes', ...file.split('/').slice(0, -1)].join('::');
        expect([front, held[front]]).toMatchObject([
          front,
          { noteId: idOf.get(place), back: answer, deck },
        ]);
      }
      const absent = [...idOf].filter(([place]) => !cards.some((card) => card.place === place));
      expect(missing.map(({ noteId }) => noteId).sort()).toEqual(absent.map(([, id]) => id).sort());
      expect(Object.keys(held)).toHaveLength(idOf.size);
    }
    await expectNoChange(folder);
  });
});

// Most of these turn on the files alone, so one backend is enough.
onEngine((t) => {
  const { run, notes, edit, expectNoChange, imported } = helpersFor(t);

  it('makes cards of plain headings only if asked, and remembers that', async () => {
    const folder = new NotesFolder({ 'a.md': '## Ion\n\nA charged atom\n\n## Mole\n\nAn amount' });
    expect((await t.refuses('importNotes', folder.call())).hint).toContain('unmarkedCards');

    expect((await run(folder, { unmarkedCards: true })).created).toBe(2);
    expect(await run(folder, DELETE)).toMatchObject({ skipped: 2, missing: [] });
    expect((await run(folder, { unmarkedCards: false })).missing).toHaveLength(2);
  });

  it('changes no note for a file that is saved in another way', async () => {
    const text = 'Q: Café?\n(noun)\nA: Coffee,\nor a bar\n\nQ: Thé?\nA: Tea\n';
    const { folder } = await imported({ 'a.md': text });

    for (const saved of [
      `\ufeff${text.replaceAll('\n', '\r\n')}`,
      Buffer.from(`\ufeff${text}`, 'utf16le'),
      `\n\n${text.normalize('NFD').replaceAll('\n', '  \n')}`,
      text.replace('bar', 'bar ^1a2b3c').replace('Tea', 'Tea <!--SR:!2024-05-01,3,250-->'),
    ]) {
      folder.write({ 'a.md': saved });
      await expectNoChange(folder, DELETE);
    }
  });

  it('gives a new card no history for a question that its file asks often, unless told to', async () => {
    const { folder } = await imported({ 'a.md': 'Treatment? :: Rest\nTreatment? :: Ice' });
    const [noteId] = await t.anki.noteIds('back:Ice');
    folder.write({ 'a.md': 'Treatment? :: Rest\nTreatment? :: Cooling' });

    const preview = await run(folder, { dryRun: true });
    expect(preview).toMatchObject({ created: 1, missing: [{ noteId }] });
    expect(preview.warnings).toEqual([expect.stringContaining('updateNotes')]);

    await edit(noteId!, { Back: 'Cooling' });
    expect(await run(folder)).toMatchObject({ created: 0, skipped: 2, missing: [] });
  });

  it('misses no card that may be in a file or folder which cannot be read', async () => {
    const { folder, then } = await imported({
      'bytes.md': SPAIN,
      'yaml.md': NILE,
      'Drive/a.md': K2,
      'cloze.md': 'Water boils at {{c1::100}} degrees.',
      'picture.md': 'Shape of a stop sign? :: Octagon',
      'fence.md': 'Q: Print in C?\nA: printf\n\nQ: Print in Go?\nA: Println',
      'label.md': 'Q: One?\nA: 1\n\nQ: Two?\nA: 2',
      'cloud.md': 'Lightest gas? :: Hydrogen',
    });
    for (const name of ['yaml.md', 'Drive/a.md', 'cloud.md']) folder.remove(name);
    folder.write({
      'bytes.md': Buffer.from([0xff, 0x00]),
      'renamed.md': `---\ntags: [a\n---\n${NILE}`,
      'cloze.md': 'At sea level it is {{c1:100}} degrees.',
      'picture.md': 'This sign? ![](gone.png) :: Octagon',
      'fence.md':
        '# Code\n\nSome text.\n\n```c\nint x;\n\nQ: Print in C?\nA: printf\n\nQ: Print in Go?\nA: Println',
      'label.md': 'xQ: One?\nA: 1\n\nQ: Two?\nA: 2',
      '.cloud.md.icloud': '',
    });

    const result = await run(folder, DELETE);

    expect(result.problems.map(({ file }) => file)).toEqual([
      'bytes.md',
      'cloze.md',
      'fence.md',
      'label.md',
      'picture.md',
      'renamed.md',
    ]);
    expect([result.missing, await notes()]).toEqual([[], then]);
    folder.remove('.');
    expect((await t.refuses('importNotes', folder.call(DELETE))).code).toBe('notFound');
    mkdirSync(folder.path);
    expect((await t.refuses('importNotes', folder.call(DELETE))).error).toContain('no Markdown');
  });

  it('misses no card that is still in its file, but no longer reads as one', async () => {
    const files = {
      'pairs.md': 'cat::Katze\ndog::Hund',
      'table.md': '| Front | Back |\n|-|-|\n| red | rot |',
      'titles.md': '## Ion\n\nA **charged** atom',
    };
    const folder = new NotesFolder({ ...files, 'retired.md': SPAIN });
    await run(folder, { unmarkedCards: true });
    folder.write({
      'pairs.md': `${files['pairs.md']}\n\nSee lesson 2.\nAsk about plurals.\nAnd genders.`,
      'table.md': files['table.md'].replace('|-|-|', ''),
      'titles.md': `${files['titles.md']}\n\n## Quiz\n\n${K2}`,
      'retired.md': `%% ${SPAIN} %%`,
    });

    const { problems, missing, deleted } = await run(folder, DELETE);

    expect(problems.map(({ file }) => file)).toEqual(Object.keys(files));
    expect([missing, deleted]).toMatchObject([[{ file: 'retired.md' }], 1]);
  });

  it('does not take a folder that shares most of its cards for the same one', async () => {
    const { folder } = await imported({ 'a.md': `${SPAIN}\n${K2}` });
    const other = new NotesFolder({ 'b.md': `${SPAIN}\n${NILE}` });

    expect(await run(other, DELETE)).toMatchObject({ created: 1, missing: [] });
    expect(await run(folder, DELETE)).toMatchObject({ created: 0, missing: [] });
    expect(await t.anki.noteIds()).toHaveLength(3);
  });

  it('hands its notes to the folder around it, and then misses none of the others', async () => {
    const folder = new NotesFolder({ 'Sub/a.md': `${SPAIN}\n${K2}`, 'b.md': NILE });
    const part = { path: folder.at('Sub'), ...DELETE };
    await run(folder, part);

    const apart = await run(folder, { deckName: undefined, dryRun: true });
    expect(apart).toMatchObject({ created: 1, updated: 0 });
    expect(await run(folder)).toMatchObject({ created: 1, updated: 2 });
    expect((await t.refuses('importNotes', folder.call(part))).error).toContain('is part of');
    expect((await run(folder, { path: folder.at('Sub/a.md') })).created).toBe(0);
  });

  it('reads no folder, and no picture that a folder names, outside MEDIA_IMPORT_DIR', async () => {
    const outside = new NotesFolder({ 'a.md': SPAIN, 'a.png': png() });
    const folder = new NotesFolder({
      'a.md': `a :: ![](${outside.at('a.png')})\nb :: ![](link.png)\nc :: d`,
    });
    symlinkSync(outside.at('a.png'), folder.at('link.png'));
    const client = await connect({ ANKI_CONNECT_URL: t.anki.url, MEDIA_IMPORT_DIR: folder.path });

    expect((await client.fails('importNotes', outside.call())).error).toContain('outside');
    const { created, problems } = await client.call('importNotes', folder.call());

    const reason = expect.stringContaining('outside MEDIA_IMPORT_DIR');
    expect([created, problems]).toEqual([
      1,
      [1, 2].map((line) => ({ file: 'a.md', line, reason })),
    ]);
  });

  it('follows a deck that is renamed, whichever name the call has', async () => {
    const folder = new NotesFolder({ 'a.md': SPAIN });
    await t.client.call('importNotes', folder.call());
    await t.client.call('renameDeck', { deck: 'Notes', newName: 'Old::World' });

    for (const [at, deckName] of ['Notes', 'Old::World', undefined].entries()) {
      folder.write({ [`Sub/${at}.md`]: `${at} :: card` });
      const result = await t.client.call('importNotes', folder.call({ deckName }));
      expect(result).toMatchObject({ created: 1, skipped: at + 1, missing: [] });
    }
    expect(await t.anki.deckNames()).toEqual(['Default', 'Old', 'Old::World', 'Old::World::Sub']);
  });

  it('keeps the notes of two profiles apart', async () => {
    const [folder, ANKI_MCP_HOME] = [new NotesFolder({ 'a.md': SPAIN }), scratchHome()];
    const profiles = [t.anki, await TestAnki.start()];
    const clients = await Promise.all(
      profiles.map(({ url }) => connect({ ANKI_CONNECT_URL: url, ANKI_MCP_HOME })),
    );

    for (const client of clients) await client.call('importNotes', folder.call());
    folder.write({ 'a.md': `The ${SPAIN}` });
    for (const client of clients) await client.call('importNotes', folder.call());

    for (const anki of profiles)
      expect(Object.keys(await notesIn(anki))).toEqual(['The Capital of Spain?']);
  });

  it('refuses more than 10,000 files', async () => {
    const folder = new NotesFolder(
      Object.fromEntries(Array.from({ length: 10_001 }, (_, at) => [`${at}.md`, ''])),
    );

    expect((await t.refuses('importNotes', folder.call())).error).toContain('10,000 files');
  });
});
