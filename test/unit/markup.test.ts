import fc from 'fast-check';
import { clozeNumbers, hasUnclosedDeletion, withoutDeletion } from '@/content/cloze';
import { fromAnything, fromMarkdown, fromText } from '@/content/markup/convert';
import { readableText } from '@/content/readable';

const auto = (text: string) => fromAnything(text, new Set());
const markdown = (text: string) => fromMarkdown(text, new Set());
const pre = (code: string, attribute = '') =>
  `<pre style="text-align: left"><code${attribute}>${code}</code></pre>`;
const r = String.raw;

describe('auto', () => {
  it.each([
    [r`$C = \frac{U}{P}$`, r`\(C = \frac{U}{P}\)`],
    ['the $n$th term, $$\na < b\n$$', r`the \(n\)th term, \[a &lt; b\]`],
    ['$2x$ costs $5', r`\(2x\) costs $5`],
    ['The <producer> sends', 'The &lt;producer&gt; sends'],
    [
      'The <source> of List<Object>, a<b and c>d',
      'The &lt;source&gt; of List&lt;Object&gt;, a&lt;b and c&gt;d',
    ],
    ['<b>R&D</b> &amp; <div>', '<b>R&amp;D</b> &amp; &lt;div&gt;'],
    [
      'Run:\n```c\nif (a < b && c > d)\n  *p = "$x$";\n```\nDone',
      `Run:${pre('if (a &lt; b &amp;&amp; c &gt; d)\n  *p = "$x$";', ' class="language-c"')}Done`,
    ],
    ['Use `<br>` or `&amp;`', 'Use <code>&lt;br&gt;</code> or <code>&amp;amp;</code>'],
    ['**bold**, habl**o**, 这是**重点：**内容', '<b>bold</b>, habl<b>o</b>, 这是<b>重点：</b>内容'],
    ['one\r\ntwo\n\nthree', 'one<br>two<br><br>three'],
    [
      'Kinds:\n- **a**\n- b\n  - c\n\nEnd',
      'Kinds:<ul><li><b>a</b></li><li>b<ul><li>c</li></ul></li></ul>End',
    ],
    ['3. x\n4. y', '<ol start="3"><li>x</li><li>y</li></ol>'],
    ['**{{c1::a}}** and {{c2::**b**::hint}}', '<b>{{c1::a}}</b> and {{c2::<b>b</b>::hint}}'],
  ])('makes %j into %j', (text, html) => {
    expect(auto(text)).toBe(html);
  });

  it.each([
    'costs $5 and $10',
    '$5-$10, or 5$ to 10$, or $5 (4$)',
    '{{c1::$5}} or {{c2::6$}}',
    '$HOME/$USER and $a,$b',
    'x**2 + y**2, *args and **kwargs, 2*3*4, snake_case_name, **/*.ts',
    '1. e4 e5',
    '- 5',
    '# of items',
    r`C:\dir\*.txt, "quoted", it's`,
    r`\(a^{**}b^{**}\) and [$]x_1[/$] and [sound:a&b.mp3]`,
    '<div>a</div>\n<div>- b</div>\n<div>- c</div>',
    '<p>a<p>b',
    '<img src="a$b$.png" alt="`x`"><style>a > b {}</style><code>**a**</code>&nbsp;',
  ])('leaves %j alone', (text) => {
    expect(auto(text)).toBe(text);
  });
});

describe.each([auto, markdown])('in a cloze, %p hides all of', (convert) => {
  it.each([
    [r`{{c1::$\frac{a}{b^{2}}$}} end`, 'end'],
    [r`{{c1::\(x^{y^{z}}\)}} end`, 'end'],
    ['{{c1::`std::map<a, b>{{}}`}} end', 'end'],
    ['{{c1::```js\nf({a: {b}})\n```}} end', 'end'],
    ['`a = {{c1::{1,2}}};` end', 'a = ; end'],
    ['`f({ a: {{c1::{"b": {}}}} }})` end', 'f({ a: }}) end'],
    ['`{{c1::if (a) {}} b }` end', 'b } end'],
    [r`$y = {{c1::e^{x^{2}}}}$ end`, r`\(y = \) end`],
  ])('%j', (text, shown) => {
    const html = convert(text);

    expect([...clozeNumbers(html)]).toEqual([1]);
    expect(readableText(withoutDeletion(html, 1))).toBe(shown);
    expect(html.split('::')).toHaveLength(2);
  });
});

it.each([
  ['*a* [b](http://c.d/?e&g)', '<em>a</em> <a href="http://c.d/?e&amp;g">b</a>'],
  ['# T\n\n"a"\nb', '<h1>T</h1>"a"<br>b'],
  ['$a_1 * b_2 * c$ <x>', r`\(a_1 * b_2 * c\) &lt;x&gt;`],
  ['![p](a.png)', '<img src="a.png" alt="p">'],
  ['```\na\n\nb\n```', pre('a\n\nb')],
])('markdown makes %j into %j', (text, html) => {
  expect(markdown(text)).toBe(html);
});

it('a long field is converted', () => {
  expect(auto('**a** '.repeat(3000))).toBe('<b>a</b> '.repeat(3000));
});

it('text is shown as it is typed', () => {
  const text = '<b>a</b> &amp; **b**\n  c';

  expect(readableText(fromText(text, new Set()))).toBe(text);
});

describe('for any input, auto', () => {
  const options = { seed: 7, numRuns: 2000 };
  const joined = (parts: string[], glue = '') =>
    fc
      .array(fc.constantFrom(...parts), { maxLength: 14, size: 'max' })
      .map((all) => all.join(glue));
  const words = [
    ...'the cat 3.5 $5 US$10 50% (a) "so" it\'s – e.g. a/b 2*3 a_b #1 C# ¿qué? 漢字 - * 1.'.split(
      ' ',
    ),
  ];

  it('leaves ordinary prose alone', () => {
    fc.assert(
      fc.property(joined(words, ' '), (prose) => void expect(auto(prose)).toBe(prose)),
      options,
    );
  });

  it("leaves Anki's own HTML alone", () => {
    const wrappers = [
      '<b>@</b>',
      '<div>@</div>\n',
      '<span style="color: red">@</span>',
      '<ul><li>@</li></ul>',
      '{{c1::@}}',
      '@<br>',
      '@&nbsp;&lt;',
      '@<img src="a b.png">',
      '@[sound:a.mp3]',
      r`@\(x_{1}\)`,
    ];
    const piece = fc
      .tuple(fc.constantFrom(...wrappers), joined(words, ' '))
      .map(([wrapper, text]) => wrapper.replace('@', () => text));
    const field = fc.array(piece, { maxLength: 5 }).map((all) => all.join(' '));

    fc.assert(
      fc.property(field, (html) => void expect(auto(html)).toBe(html)),
      options,
    );
  });

  it('leaves no cloze open that was closed', () => {
    const code = joined(['a', ' ', '{', '}', '}}', '::']);
    const piece = fc.oneof(
      code,
      code.map((text) => `{{c1::${text}}}`),
    );
    const wrapped = fc
      .tuple(
        fc.constantFrom('`@`', '```\n@\n```', '<code>@</code>', r`\(@\)`),
        fc.array(piece, { maxLength: 3 }),
      )
      .map(([wrapper, pieces]) => wrapper.replace('@', pieces.join(' ')));

    fc.assert(
      fc.property(wrapped, (text) => {
        expect(hasUnclosedDeletion(auto(text))).toBe(false);
        expect(auto(auto(text))).toBe(auto(text));
      }),
      options,
    );
  });

  it('gives the same twice as once, and loses no word', () => {
    const signs = [
      'word',
      ' ',
      '\n',
      '\n- ',
      '**',
      '`',
      '\n```\n',
      '$',
      '$$',
      '<',
      '>',
      '&',
      '&lt;',
      '<b>',
      '</b>',
      '<br>',
      '{{c1::',
      '}}',
      '{',
      '}',
      '::',
      r`\(`,
      r`\)`,
    ];

    fc.assert(
      fc.property(joined(signs), (text) => {
        const once = auto(text);
        expect(auto(once)).toBe(once);
        expect(readableText(once).split('word')).toHaveLength(text.split('word').length);
      }),
      options,
    );
  });
});
