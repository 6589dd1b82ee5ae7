import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import iconv from 'iconv-lite';
import { fromMarkdown } from '@/text/markup/convert';
import { decodeText, parseNotes } from '@/text/note-files/parse';
import { formatNumber } from '@/text/note-files/workbook-cells';
import { attempt, Failure } from '@/core/failure';

const sample = (name: string) => readFileSync(join(__dirname, '..', 'samples', name), 'utf8');
const parse = (text: string, type?, hints = {}) =>
  parseNotes(text, type, { fieldNames: ['Front', 'Back'], hasType: true, ...hints });
const cellsOf = (text: string, type?, hints?) =>
  parse(text, type, hints).rows.map(({ fields }) =>
    fields.map((field) => field.text).filter(Boolean),
  );
const refusalOf = (read: () => unknown) => (attempt(read) as Failure).explanation;

describe('a table', () => {
  const table = [
    ['café', 'a drink, hot'],
    ['sí; no', 'the "two"\nanswers'],
    ['#1', '0,5'],
  ];
  const saved = (separator: string, rows = table) =>
    rows
      .map((row) =>
        row
          .map((cell) =>
            new RegExp(`["\n${separator}]`).test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell,
          )
          .join(separator),
      )
      .join('\n');

  describe.each([',', ';', '\t', '|'])('split at %j', (sign) => {
    const [rows, header] = [saved(sign), `Front${sign}Back\n`];

    it.each([
      ['no header', rows],
      ['a header', header + rows],
      ['a header in other words and letters', `QUESTION${sign}answer\n${rows}`],
      ['a header of languages', `Spanish${sign}English\n${rows}\n`],
      ['a title above the header', `My words${sign}\n${header}${rows}`],
      ['a title and an empty row', `My words\n\n${rows}`],
      ['empty rows', `\n${header}${sign}\n${rows}\n\n${sign}\n`],
      ['its header repeated', `${header}${rows}\n${header}`],
      [
        'empty columns',
        saved(
          sign,
          table.map((row) => ['', ...row, '']),
        ),
      ],
      ["Excel's first line", `sep=${sign}\n${rows}`],
      ["Excel's first line and a header", `sep=${sign}\n${header}${rows}`],
      ['Windows line ends', `\ufeff${header}${rows}\n`.replaceAll('\n', '\r\n')],
      ['old Mac line ends', rows.replaceAll('\n', '\r')],
    ])('is the same with %s', (_, text) => {
      expect([cellsOf(text, 'csv'), parse(text, 'csv').problems]).toEqual([table, []]);
    });
  });

  it.each(['utf-8', 'utf-16le', 'utf-16be'])('is read in %s by its mark', (encoding) => {
    const text = `${saved(',')}\n“€”,œ`;
    const bytes = iconv.encode(text, encoding, { addBOM: true });

    expect(decodeText(bytes, '', 'windows-1250')).toEqual({ text, encoding });
  });

  it.each([
    ['windows-1250', 'żółw;turtle'],
    ['windows-1251', 'Привет,hello'],
    ['windows-1252', '“€”,œ'],
    ['shift_jis', 'こんにちは,hello'],
    ['gbk', '你好,hello'],
    ['utf-16le', 'cat,gato'],
  ])('in %s is refused, unless the encoding is named', (encoding, text) => {
    const bytes = iconv.encode(text, encoding);

    expect(refusalOf(() => decodeText(bytes, 'a.csv'))).toMatch(/not text in UTF-8.*Pass encoding/);
    expect(decodeText(bytes, 'a.csv', encoding).text).toBe(text);
  });

  it.each([
    'Frage;Antwort',
    'Vorderseite;Rückseite',
    'Pregunta;Respuesta',
    'Polski;Angielski',
    '質問;答え',
  ])('has the header %s', (header) => {
    expect(cellsOf(`${header}\nHund;dog`)).toEqual([['Hund', 'dog']]);
  });

  it.each([
    'Land;Hauptstadt\nSpanien;Madrid',
    'Nerve;Innervation\nRadial;Triceps',
    'Case;Holding\nMarbury;Judicial review',
    'Term (Spanish);Definition (English)\nperro;dog',
    'Ereignis;Jahr\nMauerfall;1989\nMondlandung;1969',
  ])('is refused where the first row of %j could be a header', (text) => {
    const count = text.split('\n').length;

    expect(refusalOf(() => parse(text))).toMatch(/Line 1 could be.*columns are.*header: true/);
    expect(cellsOf(text, 'csv', { header: true })).toHaveLength(count - 1);
    expect(cellsOf(text, 'csv', { header: false })).toHaveLength(count);
  });

  it.each([
    'Frage;question\nHund;dog',
    'English;Spanish;dog;perro\nEnglish;Spanish;cat;gato',
    'Paris;France\nRome;Italy',
    '#tres;three\nuno;one',
  ])('has a card in each line of %j', (text) =>
    expect(cellsOf(text)).toEqual(text.split('\n').map((line) => line.split(';'))),
  );

  it('is not made of sentences that hold a comma', () => {
    expect(refusalOf(() => parse('What is it, really?\nA pump, of course.'))).toMatch(/separator/);
    expect(cellsOf('What is it?, A pump.')).toEqual([['What is it?', 'A pump.']]);
  });

  it.each([
    'What is ATP?\nEnergy, mostly\n\nWhat is DNA?\nGenes, mostly',
    'Everest 8,849 m\nK2 8,611 m',
    'ATP >> energy, stored\nDNA >> genes, a helix\nRNA >> a copy',
  ])('is not made of %j, unless the separator is given', (text) => {
    expect(refusalOf(() => parse(text))).toMatch(/sentences.*separator: "comma"/);
    expect(cellsOf(text, 'csv', { separator: ',' })).toHaveLength(2);
  });

  it('lists the sentences around its rows', () => {
    const text = 'Sure, here they are:\n\nATP?,Energy\nDNA?,Genes\n\nFor more, just ask!\n';

    expect(cellsOf(text).flat()).toEqual(['ATP?', 'Energy', 'DNA?', 'Genes']);
    expect(parse(text).unusedLines).toEqual([1, 6]);
  });

  it.each(['{\\rtf1\\ansi{\\f0 Arial;}\ndog;perro}', '<table>\n<tr><td>a, b</td></tr>\n</table>'])(
    'is not made of the document %j',
    (text) => expect(refusalOf(() => parse(text))).toMatch(/HTML, XML or RTF/),
  );

  it('with a stray NUL is refused, and not read as UTF-16', () => {
    expect(() => decodeText(Buffer.from('coffee\0,café\ntea,té\n'), 'a.csv')).toThrow('not text');
  });

  it('with no usual separator asks for it', () => {
    const text = 'cat - gato\n"a - b" - x-y';

    expect(() => parse(text)).toThrow('no back');
    expect(cellsOf(text, undefined, { separator: ' - ' })).toEqual([
      ['cat', 'gato'],
      ['a - b', 'x-y'],
    ]);
    expect(cellsOf('cat\ndog', undefined, { columns: ['Front'] })).toEqual([['cat'], ['dog']]);
  });

  it.each(['\t', ',', ';'])('split at %j is not Markdown for one :: in a cell', (sign) => {
    expect(cellsOf(`id${sign}id :: a -> a\nnot${sign}negates`)).toEqual([
      ['id', 'id :: a -> a'],
      ['not', 'negates'],
    ]);
  });

  it('keeps a comma in a tag that Anki wrote', () => {
    expect(parse('#html:true\n#tags column:3\na\tb\tx,y z').rows[0]?.tags).toEqual(['x,y', 'z']);
  });

  it('is refused past the limit of rows', () => {
    expect(() => parse('a,b\n'.repeat(100_001), 'csv')).toThrow('at most 100000 rows');
  });

  it('has its bad rows named by line, and the rest read', () => {
    const text = 'a,"1\n1"\n"b,2\nc,3\nd,4,5\nalone\n"e" said,6\nf,"7"\n';

    expect(cellsOf(text, 'csv')).toEqual([
      ['a', '1\n1'],
      ['c', '3'],
      ['"e" said', '6'],
      ['f', '7'],
    ]);
    expect(parse(text, 'csv').problems.map(({ line }) => line)).toEqual([3, 5, 6]);
  });

  it('that can be split in two ways names the argument that settles it', () => {
    expect(() => parse('a;b,c\nd;e,f', 'csv')).toThrow(
      expect.objectContaining({ hint: expect.stringContaining('separator') }),
    );
    expect(cellsOf('a;b,c\nd;e,f', 'csv', { separator: 'comma' })).toEqual([
      ['a;b', 'c'],
      ['d;e', 'f'],
    ]);
    expect(cellsOf('a;b, c\nd;e, f', 'csv')).toEqual([
      ['a', 'b, c'],
      ['d', 'e, f'],
    ]);
  });

  it('has no header just because some note type has fields named as its letters', () => {
    expect(cellsOf('a,b\nc,d', 'csv', { fieldNames: ['A', 'B'], hasType: false })).toHaveLength(2);
  });

  it.each([
    '"#separator:comma","",""\n"#columns:Back","Front","Tags"\n"#deck:A","",""',
    '"#separator:,",,\n"#columns:Back,Front,Tags",,\n#deck:A,,',
  ])("has Anki's headers %j, as a spreadsheet saves them", (headers) => {
    expect(parse(`${headers}\n"dog","perro","x"`)).toMatchObject({
      deck: 'A',
      unusedLines: [],
      rows: [{ tags: ['x'], fields: [{ name: 'Back', text: 'dog' }, { name: 'Front' }] }],
    });
  });

  it.each([
    [';', 'semicolon'],
    ['\t', 'tab'],
  ])('saved with %j under #separator:comma is refused, until one is chosen', (sign, name) => {
    const text = '#separator:comma\ncomer;to eat\nsí, claro;yes\n'.replaceAll(';', sign);

    expect(refusalOf(() => parse(text))).toContain(`Pass separator: "${name}" or "comma"`);
    expect(cellsOf(text, 'csv', { separator: name })).toEqual([
      ['comer', 'to eat'],
      ['sí, claro', 'yes'],
    ]);
    expect(cellsOf(text, 'csv', { separator: 'comma' })).toHaveLength(2);
  });

  it("follows Anki's own headers", () => {
    const text =
      '#separator:tab\n#html:true\n#guid column:1\n#deck column:2\n#tags column:5\n#tags:all\ng1\tA::B\tfront\tback\tx y\n';

    expect(parse(text)).toMatchObject({
      format: 'html',
      tags: ['all'],
      rows: [
        { line: 7, deck: 'A::B', tags: ['x', 'y'], fields: [{ text: 'front' }, { text: 'back' }] },
      ],
    });
  });
});

it.each([
  ['0', 'yyyy-mm-dd', '1904-01-01'],
  ['1.5', 'yyyy-mm-dd h:mm', '1904-01-02 12:00'],
  ['1.5', '[h]:mm', '36:00'],
  ['0.125', '[m]', '180'],
])('a workbook that counts days from 1904 shows %s as %s', (value, pattern, shown) => {
  expect(formatNumber(value, pattern, true)).toBe(shown);
});

describe('Markdown', () => {
  it('gives each kind of card, and names the lines that are none', () => {
    expect(cellsOf(sample('words.md'))).toEqual([
      ['to eat', '**comer**'],
      ['to drink', 'beber\n\nIt is regular.'],
      ['La {{c1::casa}} es grande'],
      ['perro', 'dog'],
      ['gato', 'cat'],
      ['Why is it *el agua*?', 'The stress is on the first *a*.'],
    ]);
    expect(parse(sample('words.md'))).toMatchObject({
      tags: ['sample'],
      unusedLines: [6],
    });
  });

  it('with no marked card is read by its headings', () => {
    const text = '# Title\n\nIntro\n\n## One\n\n```\n# code\nQ: no\n```\n\n## Two\ntext';

    expect(cellsOf(text, 'markdown')).toEqual([
      ['One', '```\n# code\nQ: no\n```'],
      ['Two', 'text'],
    ]);
  });

  it.each([
    ['---\nQ: a\nA: b\n---\n', 'a', 'b'],
    ['**Q: a?**\nA:**b**', '<strong>a?</strong>', '<strong>b</strong>'],
    ['**Q**: a\n_A:_ b', 'a', 'b'],
    ['Q: a\nA: x\nB: y\nAnswer: B', 'a<br>A: x<br>B: y', 'B'],
    ['Q: a\nA) x\nB) y\nCorrect answer: B', 'a<br>A) x<br>B) y', 'B'],
    ['Q: id?\nA: It is\nid :: a -> a', 'id?', 'It is<br>id :: a -&gt; a'],
    ['question :: pregunta', 'question', 'pregunta'],
    ['-\u00a0`a :: b`\u00a0::\u00a0type', '<code>a :: b</code>', 'type'],
    ['| Sign | Sum |\n|-|-|\n| + | > 5 |', '+', '&gt; 5'],
    ['## 1. When?\n\n- then', '1. When?', '- then'],
    ['proton :: + charge', 'proton', '+ charge'],
    ['Q: # of legs\nA: 8.', '# of legs', '8.'],
    ['Q: a\nA: 1. b\n2. c', 'a', '<ol><li>b</li><li>c</li></ol>'],
  ])('%j is the card %j, %j', (text, ...sides) => {
    const html = cellsOf(text, 'markdown').map((row) =>
      row.map((side) => fromMarkdown(side, new Set())),
    );

    expect(html).toEqual([sides]);
  });

  it.each([
    'tags: [x, "y"]  ',
    'tags:\n  - x\n  - y',
    `tags:\n- x\n- y\nmore:${'\n  - a: b'.repeat(50)}`,
  ])('has its deck and tags from the front matter %#', (tags) => {
    expect(parse(`---\ndeck: "A::B"\n${tags}\n---\nQ: a\nA: b`, 'markdown')).toMatchObject({
      deck: 'A::B',
      tags: ['x', 'y'],
      rows: [{ fields: [{ text: 'a' }, { text: 'b' }] }],
    });
  });

  it.each([
    ['**Card 1**\nQ: a\nA: b\n\n**Card 2**\nQ: c\nA: d', [1, 5]],
    [
      'Sure!\n\nCard 1:\nFront: a\nBack: b\n\nCard 2:\nFront: c\nBack: d\n\nLet me know!',
      [1, 3, 7, 11],
    ],
    ['Q: a\nA: b\n\n**Cardiology**\n\nQ: c\nA: d', [4]],
    ['Q: a\nA: b\n\nChapter 2\n\nQ: c\nA: d', [4]],
    ['1. Q: a\n   A: b\n2. Q: c\n   A: d', []],
    ['Frage: a\nAntwort: b\n\nFrage: c\nAntwort: d', []],
    ['# Front\na\n# Back\nb\n# Front\nc\n# Back\nd', []],
    ['# Card 1\n## Question\na\n## Answer\nb\n# Card 2\n## Question\nc\n## Answer\nd', []],
    ['---\nFrage: a\nAntwort: b\n---\nFrage: c\nAntwort: d', []],
    ['a::b\nc::d', []],
    ['a\n?\nb\n\nc\n?\nd', []],
    ['START\nBasic\nFront: a\nBack: b\nEND\n\nSTART\nBasic\nFront: c\nBack: d\nEND', [2, 8]],
    ['Here:\n\n```csv\nFront,Back\na,b\nc,d\n```\nEnjoy', [1, 8]],
  ])('%j is two clean cards, and the lines %j are in none', (text, unusedLines) => {
    expect([cellsOf(text), parse(text).unusedLines]).toEqual([
      [
        ['a', 'b'],
        ['c', 'd'],
      ],
      unusedLines,
    ]);
  });

  it.each([
    'The bones are:\n- {{c1::radius}}\n- {{c2::ulna}}',
    'Causes of anemia\n- {{c1::iron}} deficiency\n- {{c2::B12}} deficiency',
  ])('keeps %j in one note', (text) => expect(cellsOf(text)).toEqual([[text]]));

  it.each([
    ['+ charge :: proton\n- charge :: electron', ['+ charge', '- charge']],
    [
      '+ ion: {{c1::cation}}\n- ion: {{c1::anion}}',
      ['+ ion: {{c1::cation}}', '- ion: {{c1::anion}}'],
    ],
    ['4. nerve :: trochlear\n6. nerve :: abducens', ['4. nerve', '6. nerve']],
    ['4. a :: b\n5. c :: d\n- e :: f', ['a', 'c', 'e']],
    ['Q: Vitamin A: its use? A: sight', ['Vitamin A: its use?']],
    ['# Biology\n## Cells\n**What is a?**\nb\n\n**What is c?**\nd', ['What is a?', 'What is c?']],
  ])('%j has the fronts %j', (text, fronts) => {
    expect(cellsOf(text, 'markdown').map(([front]) => front)).toEqual(fronts);
  });

  it('makes a note of each cloze sentence in a list', () => {
    const sentences = ['The {{c1::heart}} pumps blood.', 'The {{c1::lung}} takes in air.'];

    expect(cellsOf(`Your cards:\n- ${sentences.join('\n- ')}`).flat()).toEqual(sentences);
  });

  it('reads its front matter as YAML', () => {
    const text = `---\ndeck: "A: B" # mine\ntags: ['x y', 007] # two\n---\nQ: a\nA: b`;

    expect(parse(text)).toMatchObject({ deck: 'A: B', tags: ['x_y', '007'] });
    expect(() => parse('---\ndeck: [A\n---\nQ: a\nA: b')).toThrow('not valid YAML');
  });

  it('names a question with no answer', () => {
    expect(parse('Q: a\nQ: b\nA: c\n---\nQ: d\nA: e')).toMatchObject({
      problems: [{ line: 1 }],
      rows: [{ line: 2 }, { line: 5 }],
    });
  });
});

it.each([
  '[{"Front": "a", "Back": 1}]',
  '{"notes": [{"noteId": 5, "fields": {"Front": {"value": "a"}, "Back": "1"}}]}',
  '[["front", "back"], ["a", "1"]]',
  '{"question": "a", "answer": "1"}\n\n',
])('JSON is read from %s', (text) => {
  expect(cellsOf(text)).toEqual([['a', '1']]);
});

it('JSON loses neither a second list nor a field named like a key of notesInfo', () => {
  const hints = { fieldNames: ['ID', 'Options'] };

  expect(() => parse('{"a": [{"Front": "a"}], "b": [{"Front": "b"}]}')).toThrow('lists: a, b');
  expect(cellsOf('[{"id": 7, "options": "x", "mod": 1}]', 'json', hints)).toEqual([['7', 'x']]);
});

it('JSON keeps the digits of a number', () => {
  expect(cellsOf('[{"front": 1.10, "back": 12345678901234567890}]')).toEqual([
    ['1.10', '12345678901234567890'],
  ]);
});

it('JSON that maps words to meanings is not taken for one note', () => {
  expect(refusalOf(() => parse('{"perro": "dog", "gato": "cat"}'))).toMatch(/list of pairs/);
});

describe('each line of a file is in a note, is a heading, or is listed', () => {
  // Each `@` becomes a word that only this line has.
  const MARKDOWN = [
    ...['Q: @', 'A: @', '**Answer:** @', '@?', '@', '@:', '**@**', '- @', '  - @', '1. @', '> @'],
    ...['# @', '## @?', '# Front', '# Back', '@ :: @', '@::@', '@ {{c1::@}}', '- {{c2::@}}'],
    ...['Extra: @', 'Tags: @', '| @ | @ |', '|-|-|', '---', '?', '```', '<!-- @ -->', '', '', ''],
  ];
  const CSV = ['@,@', '@,@', '@,@', '@', '@,@,@', ',@', '"@', '@",@', '"@,@",@', '#@,@', '# @', ''];

  it.each([
    ['markdown', '', MARKDOWN],
    ['csv', '', CSV],
    ['csv', 'Front,Back\n', CSV],
    ['csv', '#separator:comma\n', CSV],
  ])('%s after %j', (type, top, forms) => {
    const property = fc.property(
      fc.array(fc.constantFrom(...forms), { maxLength: 12 }),
      (picked) => {
        let count = 0;
        const text = top + picked.join('\n').replaceAll('@', () => `w${count++}x`);
        const parsed = attempt(() => parse(text, type));
        if (parsed instanceof Failure) return;
        const { rows, problems, unusedLines } = parsed;
        const taken = JSON.stringify(rows.map(({ fields, tags }) => [fields, tags]));
        const listed = [...unusedLines, ...problems.map(({ line }) => line)];
        // What stands between two rules at the top can be front matter.
        if (picked.find(Boolean) === '---') return;
        const lost = text.split('\n').filter((line, at, lines) => {
          const isHeading = type === 'markdown' && (/^#+ /.test(line) || lines[at + 1] === '---');
          const isTaken = (line.match(/w\d+x/g) ?? []).every((word) => taken.includes(word));
          return !isTaken && !isHeading && !listed.includes(at + 1);
        });
        expect(lost).toEqual([]);
      },
    );
    fc.assert(property, { seed: 15, numRuns: Number(process.env.ANKI_TEST_RUNS ?? 400) });
  });
});
