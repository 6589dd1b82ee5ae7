import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { onEachBackend } from '../support/backends';
import { png, scratchFolder, wav } from '../support/files';

const folder = scratchFolder();
const inFolder = (name: string) => join(folder, name);
cpSync(join(__dirname, '..', 'samples'), folder, { recursive: true });

onEachBackend(
  (t) => {
    const load = (request: object) =>
      t.client.call('importNotes', { deckName: 'Default', ...request });
    const save = (request: object) => t.client.call('exportNotes', { overwrite: true, ...request });
    const held = async () =>
      (await t.anki.essence()).notes.map(({ modelName, fields, tags, cards }) => [
        modelName,
        cards[0].deckName,
        tags,
        ...Object.values<any>(fields).map(({ value }) => value),
      ]);

    describe('importNotes', () => {
      it('takes a CSV of 500 rows with an empty one in one call, and adds nothing the second time', async () => {
        const rows = Array.from({ length: 500 }, (_, i) =>
          i === 250 ? ',' : `word ${i},meaning ${i}`,
        );
        writeFileSync(inFolder('long.csv'), rows.join('\r\n'));

        expect(await load({ path: 'long.csv' })).toMatchObject({
          success: true,
          created: 499,
          problems: [],
        });
        expect(await load({ path: 'long.csv' })).toMatchObject({ created: 0, skipped: 499 });
        expect(await t.anki.noteIds()).toHaveLength(499);
      });

      it('maps a header to fields and tags, and can be previewed and undone', async () => {
        const request = { path: 'words.csv', deckName: 'New', createDeck: true, tags: 'all' };
        const preview = await t.client.call('importNotes', { ...request, dryRun: true });

        expect(await t.doesAndUndoes('importNotes', request)).toEqual({
          ...preview,
          dryRun: undefined,
        });
        expect(await held()).toEqual([
          ['Basic', 'New', ['all'], '1/2', '0,5'],
          ['Basic', 'New', ['all', 'drinks'], 'café', 'coffee'],
          ['Basic', 'New', ['all'], 'el niño', 'the "child"<br>(a boy)'],
          ['Basic', 'New', ['all', 'phrases', 'polite'], 'sí, claro', 'yes, of course'],
        ]);
      });

      it('makes both kinds of card from Markdown, with its local pictures', async () => {
        writeFileSync(inFolder('my pic.png'), png());
        writeFileSync(
          inFolder('cards.md'),
          'Q: *a*\nA: ![](my%20pic.png)\n\nQ: b\nA: ![](gone.png)\n\nA {{c1::c}}',
        );

        expect(await load({ path: 'cards.md' })).toMatchObject({
          created: 2,
          problems: [{ line: 4, reason: expect.stringContaining('gone.png') }],
        });
        expect(await held()).toEqual([
          ['Basic', 'Default', [], '<em>a</em>', '<img src="my pic.png" alt="">'],
          ['Cloze', 'Default', [], 'A {{c1::c}}', ''],
        ]);
        expect(await t.anki.file('my pic.png')).toEqual(png());
      });

      it('updates or adds duplicates when asked', async () => {
        const { noteId } = await t.anki.add('Default', { Front: 'café', Back: 'old' }, 'Basic', [
          'mine',
        ]);

        expect(await load({ path: 'words.json', onDuplicate: 'update' })).toMatchObject({
          created: 1,
          updated: 1,
        });
        expect(await t.anki.note(noteId)).toMatchObject({
          fields: { Back: 'coffee' },
          tags: ['drinks', 'mine'],
        });
        expect(await load({ path: 'words.json', onDuplicate: 'update' })).toMatchObject({
          updated: 0,
          skipped: 2,
        });
        expect(await load({ content: 'café\tagain', onDuplicate: 'add' })).toMatchObject({
          created: 1,
        });
      });

      it.each([null, { value: null }])('takes %j in JSON as not given', async (Back) => {
        const { noteId } = await t.anki.add('Deck', { Front: 'a', Back: 'mine' });

        await load({
          content: JSON.stringify([{ Front: 'a', Back, tags: 'new' }]),
          onDuplicate: 'update',
        });

        expect(await t.anki.note(noteId)).toMatchObject({
          fields: { Back: 'mine' },
          tags: ['new'],
        });
      });

      it('warns of headings that made no card', async () => {
        const content = '# Title\n\nIntro\n\n## Heart\n\nA pump\n\n## Words\n\ncat :: gato';

        expect(await load({ content })).toMatchObject({
          created: 1,
          warnings: [expect.stringContaining('made none: 5.')],
        });
      });

      it.each(['skip', 'update'])(
        'with %s, names the rows whose text an earlier row displaces',
        async (onDuplicate) => {
          if (onDuplicate === 'update') await t.anki.add('Default', 'lead');
          const content = 'lead,metal\nlead,metal\ntin,can\nlead,to guide';

          const { skipped, warnings, samples } = await load({ content, onDuplicate });

          expect([skipped, warnings]).toEqual([2, [expect.stringMatching(/: 4\./)]]);
          expect(JSON.stringify(samples)).not.toContain('guide');
          expect(await t.anki.noteIds('lead metal')).toHaveLength(1);
        },
      );

      it('names a displaced row that differs only by its tags', async () => {
        const { warnings } = await load({ content: 'Front,Back,Tags\na,b,one\na,b,two' });

        expect(warnings).toEqual([expect.stringMatching(/: 3\./)]);
      });

      it('reports a bad row by line, and takes the rest', async () => {
        expect(await load({ content: 'a,1\n,2\nc,3,x\nd,4' })).toMatchObject({
          success: true,
          created: 2,
          problems: [{ line: 2, reason: expect.stringContaining('first field') }, { line: 3 }],
        });
      });

      it('says first that 498 of 500 rows were made', async () => {
        const rows = Array.from({ length: 500 }, (_, i) => (i % 250 === 7 ? ',x' : `w${i},m${i}`));
        const request = { content: rows.join('\n'), deckName: 'Default' };

        const result = await t.previewsAndDoes('importNotes', request);

        expect(JSON.stringify(result)).toMatch(
          /^{"success":true,"summary":"Of 500 rows: 498 created/,
        );
        expect(result.problems).toMatchObject([{ line: 8 }, { line: 258 }]);
        expect(await t.anki.noteIds()).toHaveLength(498);
      });

      it('names the rows that have no back', async () => {
        const { warnings } = await load({ content: 'a,b\nChapter 2,\nc,d\n{{c1::e}},' });

        expect(warnings).toEqual([expect.stringMatching(/only the first field.*: 2\./)]);
      });

      it('lists the line of every bad row, however many', async () => {
        const content = `a,b\n${',x\n'.repeat(60)}c,d\n,x`;

        expect(await load({ content })).toMatchObject({ failedLines: '2-61, 63', hasMore: true });
      });

      it('refuses a file that is not UTF-8, until its encoding is named', async () => {
        writeFileSync(inFolder('polish.csv'), Buffer.from('\xbf\xf3\xb3w;turtle', 'latin1'));
        const request = { path: 'polish.csv', deckName: 'Default' };

        expect((await t.refuses('importNotes', request)).hint).toContain('encoding');
        await load({ ...request, encoding: 'windows-1250' });

        expect(await held()).toEqual([['Basic', 'Default', [], 'żółw', 'turtle']]);
      });

      it.each([
        [{ content: 'Frage;Antwort\na;b' }, 'b'],
        [{ content: 'Answer,Question\nb,a' }, 'b'],
        [{ content: 'Land;Hauptstadt\na;b', header: true }, 'b'],
        [{ content: 'a,b,c', columns: ['Front', 'Back', 'Back'] }, 'b<br>c'],
        [{ content: 'Front,Back,Back\na,b,c' }, 'b<br>c'],
        [{ content: 'Question,Answer,Extra\na,b,c' }, 'b<br>c'],
        [{ content: '[{"id": 1, "front": "a", "back": "b", "difficulty": "easy"}]' }, 'b'],
        [{ content: '```json\n[{"question": "a", "answer": "b"}]\n```' }, 'b'],
        [{ content: '[{"n": 1, "x": "b", "y": "a"}]', columns: ['skip', 'Back', 'Front'] }, 'b'],
        [{ content: '[{"front": "a", "back": "b", "x": "c"}]', columns: ['Front', 'Back'] }, 'b'],
      ])('reads %j', async (request, back) => {
        await load(request);

        expect(await held()).toEqual([['Basic', 'Default', [], 'a', back]]);
      });

      it('names the keys that it leaves out, and keeps to one order of keys', async () => {
        const extra = await load({ content: '[{"front": "a", "back": "b", "level": 1}]' });
        await load({ content: '[{"land": "c", "city": "d"}, {"city": "f", "land": "e"}]' });

        expect(extra.warnings).toEqual([expect.stringContaining('left out: level')]);
        expect((await held()).map((note) => note.slice(3).join(''))).toEqual(['ab', 'cd', 'ef']);
      });

      it('lists the lines of a Markdown file that are in no card', async () => {
        const content = '**Card 1**\nQ: a\nA: one\n\n**Card 2**\nQ: b\nA: two';

        expect((await load({ content })).detected.linesWithNoCard).toEqual([1, 5]);
        expect((await held()).map((note) => note.at(-1))).toEqual(['one', 'two']);
      });

      it("stores what an Obsidian note embeds, from anywhere in the note's vault", async () => {
        for (const name of ['.obsidian', 'notes', 'files', 'more'])
          mkdirSync(inFolder(`vault/${name}`), { recursive: true });
        for (const name of ['files/heart.png', 'files/twice.png', 'more/twice.png'])
          writeFileSync(inFolder(`vault/${name}`), png());
        writeFileSync(inFolder('vault/files/beat.wav'), wav());
        const cards =
          '[[Heart|It]] :: ![[heart.png|200]]\nb :: ![[twice.png]]\nc ::: ![[beat.wav]]';
        writeFileSync(inFolder('vault/notes/a.md'), cards);

        expect((await load({ path: 'vault/notes/a.md' })).problems).toEqual([
          { line: 2, reason: expect.stringContaining('can be any of') },
        ]);
        expect(await held()).toEqual([
          ['Basic (and reversed card)', 'Default', [], 'c', '[sound:beat.wav]'],
          ['Basic', 'Default', [], 'It', '<img src="heart.png" alt="">'],
        ]);
        expect(await t.anki.files()).toEqual(['beat.wav', 'heart.png']);
      });

      it.each([
        [{ content: 'a,b,c\nd,e,f' }, /Column 3.*columns/],
        [{ content: 'Front,Back,Origin\na,b,c' }, /"Origin".*columns/],
        [{ content: 'a,b', deckName: 'Defalt' }, /no deck.*createDeck/],
        [{ content: 'a,b', deckName: 'Welsh', onDuplicate: 'update' }, /no deck/],
        [{ content: 'a,b', deckName: null }, /deckName/],
        [{ content: '\n\n' }, /No note/],
        [{ content: '[{"Front": ' }, /not JSON/],
        [{ content: 'a,b,c\nd,e,f' }, /columns are: 1\. "a", 2\. "b", 3\. "c"/],
        [{ content: '{"__type__": "Deck", "crowdanki_uuid": "1", "notes": []}' }, /CrowdAnki/],
        [{ content: 'Some prose.', type: 'markdown' }, /No note.*"Q:" and "A:"/],
        [{ content: '#separator:tab\na,b\nc,d' }, /no back.*separator/],
        [{ content: 'a,b', sheet: 'One' }, /Only an \.xlsx/],
        [{ content: '#deck:1234567890123\na,b', deckName: null }, /no deck with the id/],
        [{ content: '#if matches:overwrite\na,b' }, /update current/],
        [{ path: 'words.csv', encoding: 'klingon' }, /not a known encoding/],
        [{ path: 'picture.xlsx' }, /not a readable \.xlsx/],
        [{ path: 'picture.xls' }, /Save it as/],
        [{ path: 'secret.pem' }, /not a file of notes/],
        [{ path: 'picture.csv' }, /not text/],
        [{ path: 'picture.apkg', deckName: null }, /not an Anki package/],
        [{ path: '../elsewhere.csv' }, /outside/],
      ])('refuses %j', async (request, reason) => {
        for (const name of [
          'secret.pem',
          ...['csv', 'apkg', 'xlsx', 'xls'].map((end) => `picture.${end}`),
        ])
          writeFileSync(inFolder(name), png(100));

        const { error, hint } = await t.refuses('importNotes', { deckName: 'Default', ...request });

        expect(`${error} ${hint}`).toMatch(reason);
      });
    });

    describe('exportNotes', () => {
      it('writes a CSV that comes back as the same notes, and in which no cell is a formula', async () => {
        const fronts = [
          '==1;=1',
          ' +a\n-b',
          '-ar',
          '@b',
          '#c',
          'a,"b"\n<br>**c** ',
          '&#61;',
          'Front',
          'f(a) &lt;= b',
          '&#00061;\t\u00a0',
        ];
        await t.anki.addAll(
          'A::B',
          fronts.map((Front) => ({ Front, Back: 'Back' })),
          'Basic',
          ['=tag', 'x'],
        );
        await t.anki.add('A', { Text: '{{c1::a}}' }, 'Cloze');
        const before = await held();

        const { path, count, bytes } = await save({ deck: 'a', path: 'out.csv' });
        await t.anki.empty();
        await load({ path, deckName: null, createDeck: true });

        expect([count, bytes, await held()]).toEqual([11, statSync(path).size, before]);
        const cells = parse(readFileSync(path), { bom: true, relax_column_count: true })
          // A guid is random, and too short to be a formula that does anything.
          .flatMap((row) => row.toSpliced(3, 1));
        expect(cells.filter((cell) => /(^|;)\s*[=+\-@]/m.test(cell))).toEqual([]);
      });

      it.each([
        [{ path: 'words.csv' }, /exists.*overwrite/],
        [{ path: 'a.sh' }, /\.apkg or \.csv/],
        [{ path: '../a.csv' }, /outside/],
        [{ path: 'b.csv', withScheduling: true }, /apkg/],
      ])('refuses %j, and writes nothing', async (request, reason) => {
        await t.anki.add('Deck', 'a');
        const files = () =>
          readdirSync(folder).map((name) => [name, statSync(inFolder(name)).mtimeMs]);
        const before = files();

        const { error, hint } = await t.client.fails('exportNotes', { deck: 'Deck', ...request });

        expect(`${error} ${hint}`).toMatch(reason);
        expect([files(), existsSync(inFolder('../a.csv'))]).toEqual([before, false]);
      });
    });

    const samples = process.env.ANKI_TEST_PACKAGES;
    (samples ? describe : describe.skip)("Anki's own test files", () => {
      beforeAll(() => cpSync(samples!, folder, { recursive: true }));

      it('text-2fields.txt has its three bad rows named', async () => {
        const { created, skipped, problems } = await load({ path: 'text-2fields.txt' });

        expect([created, skipped, problems.map(({ line }) => line)]).toEqual([5, 1, [7, 8, 10]]);
      });

      it('text-tags.txt needs its third column named', async () => {
        expect(
          (await t.refuses('importNotes', { path: 'text-tags.txt', deckName: 'Default' })).hint,
        ).toContain('columns');
        await load({ path: 'text-tags.txt', columns: ['Front', 'Back', 'tags'] });

        expect((await held()).map(([, , tags]) => tags)).toEqual([['baz', 'qux'], ['baz2']]);
      });
    });
  },
  { MEDIA_IMPORT_DIR: folder },
);
