import fc from 'fast-check';
import { hasUnclosedDeletion } from '@/text/cloze';
import { fromAnything, fromMarkdown, fromText } from '@/text/markup/convert';
import { fromEdit } from '@/text/markup/edit';
import { linesSeen } from '../support/reader';

const r = String.raw;
const auto = (text: string) => fromAnything(text, new Set());
const markdown = (text: string) => fromMarkdown(text, new Set());
const literal = (text: string) => fromText(text, new Set());
const edit = (text: string, old: string) => fromEdit(text, old, new Set());

const options = {
  seed: Number(process.env.ANKI_TEST_SEED ?? 7),
  numRuns: Number(process.env.ANKI_TEST_RUNS ?? 1000),
};
const holds = <T>(inputs: fc.Arbitrary<T>, check: (input: T) => void) =>
  fc.assert(
    fc.property(inputs, (input) => void check(input)),
    options,
  );
const some = <T>(item: fc.Arbitrary<T>, minLength: number, maxLength: number) =>
  fc.array(item, { minLength, maxLength, size: 'max' });
const joined = (parts: string[], glue = '') =>
  some(fc.constantFrom(...parts), 0, 14).map((all) => all.join(glue));

const WORDS = 'cat río Straße слово 漢字 it\'s e.g. 3.5 50% (a) "so" ¿qué? a/b C# #1'.split(' ');
const PLAIN = [
  ...r`2*3 x**2 a_b snake_case __init__ HLA-B*57 Lehrer*innen A* ___ ~5 $5 US$10 $HOME a[i](x)`.split(
    ' ',
  ),
  ...r`C:\dir a<b List<T> Future<Report> <source> R&D && -> <= |x| ^_^ +ve`.split(' '),
  ...['2 * 3', 'x < y', 'a | b', 'p > 0.05'],
];
/** Anything at all, most of it signs. */
const SOUP = [
  ...['word', 'Zwei', 'é', '7', '12', ' ', ' ', '  ', '\t', '\n', '\n', '\n\n', '.', ',', '!'],
  ...['\n- ', '\n+ ', '\n* ', '\n1. ', '\n2. ', '\n4. ', '\n  - ', '\n# ', '\n## ', '\n> '],
  ...[
    '*',
    '**',
    '_',
    '__',
    '~~',
    '`',
    '\n```\n',
    '$',
    '$$',
    '^',
    '\\',
    r`\(`,
    r`\)`,
    '|',
    '\n|-|-|\n',
  ],
  ...['<', '>', '&', '[', ']', '(', ')', '{', '}', '}}', '::', '{{c1::', '\n---\n', '-', '+', '#'],
];
const HTML = [
  '&lt;',
  '&nbsp;',
  '<b>',
  '</b>',
  '<br>',
  '<div>',
  '</div>',
  '<code>',
  '</code>',
  '<T>',
];

/** What a writer types, and what they mean a reader to see. */
type Meant<T> = [typed: string, seen: T];

const word = fc.constantFrom(...WORDS.slice(0, 5));
const phrase = some(word, 1, 3).map((all) => all.join(' '));
const plainPiece = fc.constantFrom(...WORDS, ...PLAIN).map((text): Meant<string> => [text, text]);
const wrapped = (signs: string[], inner: fc.Arbitrary<string>, shown = '@') =>
  fc
    .tuple(fc.constantFrom(...signs), inner)
    .map(
      ([around, text]) =>
        [around, shown].map((form) => form.replace('@', () => text)) as Meant<string>,
    );
const piece = fc.oneof(
  { arbitrary: plainPiece, weight: 3 },
  wrapped(['**@**', '*@*', '***@***', '~~@~~', '<b>@</b>', '[@](https://a.example/b_c)'], phrase),
  wrapped(['`@`'], fc.constantFrom(...PLAIN, '<br>', '&lt;', '**a**', '$x$')),
  wrapped(
    ['$@$', r`\(@\)`],
    fc.constantFrom('x', 'a_1 * b_1', r`\frac{a}{b}`, 'a<b', '|x|'),
    r`\(@\)`,
  ),
);
const line = fc
  .tuple(word, some(piece, 0, 4))
  .map(
    ([first, rest]) =>
      [0, 1].map((side) => [first, ...rest.map((p) => p[side])].join(' ')) as Meant<string>,
  );
const marked = (
  lines: Meant<string>[],
  typed: (at: number) => string,
  seen = typed,
): Meant<string[]> => [
  lines.map(([text], at) => typed(at) + text).join('\n'),
  lines.map(([, text], at) => seen(at) + text),
];
const lines = some(line, 2, 4);
const block = fc.oneof(
  fc
    .tuple(lines, some(fc.nat(8), 4, 4))
    .map(([all, depths]) => marked(all, (at) => ' '.repeat(depths[at]!))),
  fc
    .tuple(lines, some(fc.nat(5), 4, 4))
    .map(([all, numbers]) => marked(all, (at) => `${numbers[at]! + 2}. `)),
  fc.tuple(lines, fc.nat(12)).map(([all, first]) => marked(all, (at) => `${first + at}. `)),
  lines.map((all) => marked(all, (at) => (at % 2 ? '- ' : '+ '))),
  lines.map((all) => marked(all, (at) => `- ${at + 5} `)),
  lines.map((all) =>
    marked(
      all,
      () => '* ',
      () => '• ',
    ),
  ),
  line.map((title) =>
    marked(
      [title],
      () => '## ',
      () => '',
    ),
  ),
  some(fc.tuple(phrase, phrase), 2, 3).map((rows): Meant<string[]> => [
    rows
      .map((cells) => `| ${cells.join(' | ')} |`)
      .toSpliced(1, 0, '|---|---|')
      .join('\n'),
    rows.map((cells) => `│${cells.join('│')}`),
  ]),
  lines.map((all): Meant<string[]> => {
    const code = all.map(([text], at) => '  '.repeat(at) + text);
    return [['```js', ...code, '```'].join('\n'), code];
  }),
);
const field = some(block, 1, 3).map((blocks): Meant<string[]> => [
  blocks.map(([typed]) => typed).join('\nand\n'),
  blocks.flatMap(([, seen]) => ['and', ...seen]).slice(1),
]);

describe.each([
  ['auto', auto],
  ['markdown', markdown],
])('with %s', (_, convert) => {
  it('a reader sees what was meant, line for line and sign for sign', () => {
    holds(field, ([typed, seen]) => expect(linesSeen(convert(typed))).toEqual(seen));
  });

  it('no letter or digit of any text is lost, changed or moved', () => {
    const lettersOf = (text: string) => text.replace(/[^\p{L}\d]/gu, '');
    // In Markdown, `1.` on each line counts up.
    const parts = SOUP.filter((part) => convert === auto || part !== '\n1. ');

    holds(joined(parts), (text) => {
      expect(lettersOf(linesSeen(convert(text)).join(''))).toBe(lettersOf(text));
    });
  });

  it('no sign of any text is lost, unless an element or a formula stands for it', () => {
    const count = (text: string, sign: string) => text.split(sign).length;
    const madeOf = {
      ...{ '*': /<(b|i|em|strong|ul|hr)>/, _: /<(b|i|em|strong)>/, '~': /<s>/, '`': /<code/ },
      ...{ '-': /<(ul|hr|table)/, '#': /<h\d/, '>': /<blockquote/, '|': /<table/, $: /\\[([]/ },
    };

    holds(joined(SOUP), (text) => {
      const html = convert(text);
      const seen = linesSeen(html).join('');
      const lost = [...'*_~`-#>|$+<&^[]{}:.,!'].filter(
        (sign) => count(seen, sign) < count(text, sign),
      );
      expect(lost.filter((sign) => !madeOf[sign]?.test(html))).toEqual([]);
    });
  });
});

it('with text, a reader sees all that was typed', () => {
  holds(joined([...SOUP, ...HTML].filter((part) => part !== '\t')), (text) => {
    const typed = `a${text}z`;
    expect(linesSeen(literal(typed))).toEqual(typed.split('\n').map((one) => one.trimEnd()));
  });
});

describe('auto', () => {
  it('gives the same twice as once', () => {
    const texts = fc.oneof(
      joined(SOUP),
      joined([...SOUP, ...HTML]),
      field.map(([typed]) => typed),
    );

    holds(texts, (text) => expect(auto(auto(text))).toBe(auto(text)));
  });

  it('leaves ordinary prose alone', () => {
    holds(joined([...WORDS, '$5', '2*3', 'a_b', '–', '-', '*', '1.'], ' '), (prose) => {
      expect(auto(prose)).toBe(prose);
    });
  });

  it("leaves Anki's own HTML alone", () => {
    const wrappers = [
      ...['<b>@</b>', '<div>@</div>\n', '<span style="color: red">@</span>', '<ul><li>@</li></ul>'],
      ...[
        '{{c1::@}}',
        '@<br>',
        '@&nbsp;&lt;',
        '@<img src="a b.png">',
        '@[sound:a.mp3]',
        r`@\(x_{1}\)`,
      ],
    ];
    const pieces = some(wrapped(wrappers, joined([...WORDS, '$5', '-', '1.'], ' ')), 0, 5);

    holds(pieces, (all) => {
      const html = all.map(([typed]) => typed).join(' ');
      expect(auto(html)).toBe(html);
    });
  });

  it('leaves no cloze open that was closed', () => {
    const code = joined(['a', ' ', '{', '}', '}}', '::']);
    const pieces = some(
      fc.oneof(
        code,
        code.map((text) => `{{c1::${text}}}`),
      ),
      0,
      3,
    );
    const wrappers = ['@', '`@`', '```\n@\n```', '<code>@</code>', r`\(@\)`];

    holds(
      wrapped(
        wrappers,
        pieces.map((all) => all.join(' ')),
      ),
      ([text]) => {
        expect(hasUnclosedDeletion(auto(text))).toBe(false);
        expect(auto(auto(text))).toBe(auto(text));
      },
    );
  });
});

describe('an edit of any stored field', () => {
  const stored = fc.oneof(
    joined([...SOUP, ...HTML]),
    field.map(([typed]) => typed),
    field.map(([typed]) => auto(typed)),
  );

  it('changes only the word that was changed', () => {
    holds(fc.tuple(stored, stored), ([before, after]) => {
      const withWord = (text: string) => `${before} ${text} ${after}`;
      expect(edit(withWord('new'), withWord('old'))).toBe(withWord('new'));
      expect(edit(`${before} ${after}`, withWord('old'))).toBe(`${before} ${after}`);
    });
  });

  it('converts what is added to it, and nothing else', () => {
    holds(stored, (text) => {
      const old = `first ${text} last`;
      expect(edit(`${old}\nnew List<Report>`, old)).toBe(`${old}<br>new List&lt;Report&gt;`);
    });
  });

  it('converts the typed text again, when that is sent with a word changed', () => {
    holds(fc.tuple(field, field), ([[before], [after]]) => {
      const withWord = (text: string) => `${before}\n${text}\n${after}`;
      expect(edit(withWord('old'), auto(withWord('old')))).toBe(auto(withWord('old')));
      expect(edit(withWord('new'), auto(withWord('old')))).toBe(auto(withWord('new')));
    });
  });

  it('converts a text that is written anew as a new note would be', () => {
    holds(field, ([typed]) => expect(edit(typed, 'an<br>answer')).toBe(auto(typed)));
  });
});
