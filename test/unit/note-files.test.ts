import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import iconv from 'iconv-lite';
import { fromMarkdown } from '@/content/markup/convert';
import { decodeText, parseNotes } from '@/content/note-files/parse';

const sample = (name: string) => readFileSync(join(__dirname, '..', 'samples', name), 'utf8');
const parse = (text: string, type?, hints = {}) =>
  parseNotes(text, type, { fieldNames: ['Front', 'Back'], hasType: true, ...hints });
const cellsOf = (text: string, type?, hints?) =>
  parse(text, type, hints).rows.map(({ fields }) =>
    fields.map((field) => field.text).filter(Boolean),
  );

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

  it.each(['utf-8', 'utf-16le', 'utf-16be', 'windows-1252'])(
    'is read in %s, with a mark or none',
    (encoding) => {
      const text = `${saved(',')}\n“€”,œ`;
      for (const addBOM of [true, false])
        expect(decodeText(iconv.encode(text, encoding, { addBOM }), '').text).toBe(text);
    },
  );

  it.each(['shift_jis', 'windows-1251'])('in %s is refused, and not misread', (encoding) => {
    expect(() =>
      decodeText(
        iconv.encode(encoding === 'shift_jis' ? 'こんにちは,hello' : 'Привет,hello', encoding),
        'a.csv',
      ),
    ).toThrow('not text in UTF-8');
  });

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
      detected: { linesWithNoCard: [6] },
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
    ['question :: pregunta', 'question', 'pregunta'],
    ['-\u00a0`a :: b`\u00a0::\u00a0type', '<code>a :: b</code>', 'type'],
    ['| Sign | Sum |\n|-|-|\n| + | > 5 |', '+', '&gt; 5'],
    ['## 1. When?\n\n- then', '1. When?', '<ul><li>then</li></ul>'],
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
    `tags:\n- x\n- y\nmore:${'\n  a: b'.repeat(50)}\n- c`,
  ])('has its deck and tags from the front matter %#', (tags) => {
    expect(parse(`---\ndeck: "A::B"\n${tags}\n---\nQ: a\nA: b`, 'markdown')).toMatchObject({
      deck: 'A::B',
      tags: ['x', 'y'],
      rows: [{ fields: [{ text: 'a' }, { text: 'b' }] }],
    });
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
