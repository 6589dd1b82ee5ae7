import { Formatter } from '@/features/notes/formatter';
import { mistypedCloze } from '@/text/cloze';
import { fromAnything, fromMarkdown } from '@/text/markup/convert';
import { fromEdit } from '@/text/markup/edit';
import { linesSeen } from '../support/reader';

const auto = (text: string) => fromAnything(text, new Set());
const markdown = (text: string) => fromMarkdown(text, new Set());
const pre = (code: string, attribute = '') =>
  `<pre style="text-align: left"><code${attribute}>${code}</code></pre>`;
const r = String.raw;

describe.each([
  ['auto', auto],
  ['markdown', markdown],
])('%s shows as typed', (_, convert) => {
  it.each([
    // Numbers.
    '3. oculomotor\n4. trochlear\n6. abducens',
    '3. go\n2. set\n1. ready',
    '1789. Revolution\n1790. Federation',
    '01. a\n02. b',
    '1) a\n2) b',
    '1. e4 e5',
    // Signs.
    '+ charge: proton\n- charge: electron',
    '- fever\n- cough\n+ rash',
    '+ fever\n+ cough',
    '- charge',
    '- 5 degrees\n- 10 degrees',
    '- b ± c\n- a',
    '- sin x\n- cos x',
    '- ΔG: spontaneous\n- ΔH: exothermic',
    'steps:\n- name: build\n  run: make\n- name: test\n  run: make test',
    '# Base image\nFROM node:20',
    '# Server\nport: 80',
    '# Loop\nfor i in x:\n    pass',
    '- ve for nitrites\n- ve for blood',
    '- ¿Qué tal?\n- Bien.',
    '--- a/f\n+++ b/f\n- x\n- y',
    '> 5 mg\n< 3 mg',
    '>>> x = 1\n>>> x',
    '# of items',
    '* p < 0.05\n** p < 0.01',
    'I ___ a student\n___\n_ _ _',
    'Title\n=====',
    '| a | b |\n|---|---|\n| 1 | 2 | 3 |',
    // Stars, underscores and dollars.
    'x**2 + y**2, *args and **kwargs, 2*3*4, snake_case_name, **/*.ts',
    'ls *test*.py, _config_.yml, __getAttr__',
    'int *p, *q; char **argv, int **p',
    '__init__ and __name__, x_1 + y_1',
    '*bher- and *wed-, Lehrer*innen und Schüler*innen, HLA-B*57 and CYP2D6*4',
    '$5 and $10, $5-$10, or 5$ to 10$, or $5 (4$), R$ 10 e R$ 20',
    '$HOME/$USER, $a,$b, ${a}${b}, =SUM($A$1:$B$2), df$x + df$y',
    r`C:\dir\*.txt, "quoted", it's, it` + '`s John`s',
    'handlers[i](event), [Co(NH3)6](NO3)3',
    // Code without a fence.
    'if x:\n    y()\n\n  z',
    ' a\n b',
    'name    age\nbob     3',
    '# Print the value\nprint(x)',
    '# Install it\napt install foo',
    '#include <stdio.h>',
    '```\nnever closed',
    // Angle brackets.
    'Future<Report>, Map<String, List<Integer>>, a<b and c>d',
    'The <source> sends <first-name> to <div>',
    'What does <br> do? Use <b> and </b>.',
    'Use <br> for a new line',
    '<script>alert(1)</script>',
    '<Button>Save</Button>',
    'AT&T, ?a=1&copy=2',
  ])('%j', (text) => {
    expect(linesSeen(convert(text))).toEqual(text.split('\n'));
  });
});

describe('auto', () => {
  it.each([
    [r`$C = \frac{U}{P}$`, r`\(C = \frac{U}{P}\)`],
    ['the $n$th term, $$\na < b\n$$', r`the \(n\)th term, \[a &lt; b\]`],
    ['$2x$ costs $5', r`\(2x\) costs $5`],
    ['H$^+$/K$^+$ ATPase', r`H\(^+\)/K\(^+\) ATPase`],
    [
      r`PaO$_2$/FiO$_2$, 10$^{-3}$, IL-1$\beta$`,
      r`PaO\(_2\)/FiO\(_2\), 10\(^{-3}\), IL-1\(\beta\)`,
    ],
    ['$ x = 5 $ and $50%$', r`\(x = 5\) and \(50\%\)`],
    ['$$a % why\nb$$', '\\[a % why\nb\\]'],
    ['<b>R&D</b> &amp; <div>', '<b>R&amp;D</b> &amp; &lt;div&gt;'],
    [
      'Run:\n```c\nif (a < b && c > d)\n  *p = "$x$";\n```\nDone',
      `Run:${pre('if (a &lt; b &amp;&amp; c &gt; d)\n  *p = "$x$";', ' class="language-c"')}Done`,
    ],
    ['1. a\n   ```\n   b()\n   ```\n2. c', `<ol><li>a${pre('b()')}</li><li>c</li></ol>`],
    ['```ls\n```', pre('ls')],
    ['Use `<br>` or `&amp;`', 'Use <code>&lt;br&gt;</code> or <code>&amp;amp;</code>'],
    ['**bold**, habl**o**, 这是**重点：**内容', '<b>bold</b>, habl<b>o</b>, 这是<b>重点：</b>内容'],
    [
      "*E. coli*, _in vivo_, l'*eau*, ~~old~~",
      "<i>E. coli</i>, <i>in vivo</i>, l'<i>eau</i>, <s>old</s>",
    ],
    ['[a](https://b.example/c_(d)?e&f)', '<a href="https://b.example/c_(d)?e&amp;f">a</a>'],
    ['![heart](heart.png)', '<img src="heart.png" alt="heart">'],
    ['# Mitosis\n\ntext\n### Steps', '<h1>Mitosis</h1>text<h3>Steps</h3>'],
    ['one\r\ntwo\n\nthree', 'one<br>two<br><br>three'],
    ['one <b>two</b>\nthree', 'one <b>two</b><br>three'],
    ['a<br>\nb\nc', 'a<br>\nb<br>c'],
    ['items:\n  - a\n  - b', 'items:<br>&nbsp;&nbsp;- a<br>&nbsp;&nbsp;- b'],
    [
      'Kinds:\n- **a**\n- b\n  - c\n\nEnd',
      'Kinds:<ul><li><b>a</b></li><li>b<ul><li>c</li></ul></li></ul>End',
    ],
    ['3. x\n4. y', '<ol start="3"><li>x</li><li>y</li></ol>'],
    ['**{{c1::a}}** and {{c2::**b**::hint}}', '<b>{{c1::a}}</b> and {{c2::<b>b</b>::hint}}'],
    ['habl**{{c1::o}}**', 'habl<b>{{c1::o}}</b>'],
  ])('makes %j into %j', (text, html) => {
    expect(auto(text)).toBe(html);
  });

  it('keeps a bar in the code, maths or cloze of a table', () => {
    const table = '| a | b | c |\n|:-:|---|---|\n| $|x|$ | `y|z` | {{c1::P(A|B)}} |\nafter';

    expect(linesSeen(auto(table))).toEqual(['│a│b│c', r`│\(|x|\)│y|z│{{c1::P(A|B)}}`, 'after']);
  });

  it.each([
    '{{c1::$5}} or {{c2::6$}}',
    '{{c1::Node.js::runtime}}, {{c2::Uracil::mRNA}}, {{c3::1945::4 digits}}, {{c4::Rome :: city}}',
    '{{c1::<img src="a.png">}} {{c2::<b>x</b>}} {{c3::a<br>b}}',
    '{{c1::Paris::city}}, {{c2::aspirin::drug(s)}}, {{c3::[0,1)::interval}}, {{c4::(::sign}}',
    '{{c1::image-occlusion:rect:left=.1:top=.2:width=.3:height=.4:oi=1}}<br>',
    r`\(a^{**}b^{**}\) and [$]x_1[/$] and [sound:a&b.mp3]`,
    '<div>a</div>\n<div>- b</div>\n<div>- c</div>',
    '<ul>\n  <li>a\n  <li>b\n</ul>',
    '<p>a<p>b',
    '<img src="a$b$.png" alt="`x`"><style>a > b {}</style><code>**a**</code>&nbsp;',
  ])('leaves %j alone', (text) => {
    expect(auto(text)).toBe(text);
  });
});

it.each([
  [
    '*a* [b](notes.md) <https://c.example>',
    '<em>a</em> <a href="notes.md">b</a> <a href="https://c.example">https://c.example</a>',
  ],
  ['# t\n\n"a"\nb', '<h1>t</h1>"a"<br>b'],
  ['$a_1 * b_2 * c$ <x>', r`\(a_1 * b_2 * c\) &lt;x&gt;`],
  [r`\*a\* \$5`, '*a* $5'],
  ['1. a\n1. b', '<ol><li>a</li><li>b</li></ol>'],
  ['> said\n\n**a\nb**', '<blockquote>said</blockquote><strong>a<br>b</strong>'],
  ['```\na\n\nb\n```', pre('a\n\nb')],
])('markdown makes %j into %j', (text, html) => {
  expect(markdown(text)).toBe(html);
});

it.each([
  ['Future', 'Future<Report>', 'Future&lt;Report&gt;'],
  ['Future&lt;Report&gt;', 'a Future<Report>', 'a Future&lt;Report&gt;'],
  ['to eat', '**to eat**', '<b>to eat</b>'],
  ['a<br>b', 'a\nb', 'a<br>b'],
  ['- a', '- a\n- b', '<ul><li>a</li><li>b</li></ul>'],
  ['x^2 + y_1', '$x^2 + y_1$', r`\(x^2 + y_1\)`],
  ['**a** `b`\n<T> & c', '**a** `b`\n<T> & d', '**a** `b`\n<T> & d'],
  ['**a** costs $5', '**a** costs $5, **b** $x$', r`**a** costs $5, <b>b</b> \(x\)`],
  ['**old text**', '**all new words**', '<b>all new words</b>'],
  ['<div class=a>x', '<div class=b>x', '<div class=b>x'],
  ['<code>{{c1::a::hint}}</code>', '<code>{{c1::b::hint}}</code>', '<code>{{c1::b::hint}}</code>'],
  ['<code>a::b</code>', '<code>{{c1::a::b}}</code>', '<code>{{c1::a&#58;&#58;b}}</code>'],
  ['<code>a::b</code>', '{{c1::<code>a::b</code>}}', '{{c1::<code>a&#58;&#58;b</code>}}'],
  ['{{c1::a}} x', '{{c1::{1, 3}}} x', '{{c1::{1, 3&#125;}} x'],
  ['{{c1::A::b}} x', '`{{c1::A::b}}` x', '<code>{{c1::A&#58;&#58;b}}</code> x'],
])('an edit of %j to %j stores %j', (old, text, html) => {
  expect(fromEdit(text, old, new Set())).toBe(html);
});

describe('a long field', () => {
  // Each would outlast the test run if a sign cost a scan of the rest.
  it.each(['**a ', '*a _b ', '[a](', 'a` ', '$a ', r`\(`, '<a b="', '<code>', '{{c1::', '> '])(
    'of %j that is never closed is converted',
    (unit) => {
      const text = `z ${unit.repeat(200_000 / unit.length)}z`;

      expect(linesSeen(auto(text))[0]).toMatch(/^z .{50000,}z$/);
    },
  );

  it('past the limit of signs is refused, unless it is sent as HTML', async () => {
    const [formatter, text] = [await Formatter.of(), '**a '.repeat(500_001)];

    expect(() => formatter.html(text)).toThrow('limit of 1,000,000');
    expect(() => formatter.edited(text, 'a')).toThrow('limit of 1,000,000');
    expect(formatter.html(text, 'html')).toBe(text);
  });

  it('with a large picture in it is under that limit', async () => {
    const picture = `<img src="data:image/png;base64,${'A'.repeat(3_000_000)}">`;

    expect((await Formatter.of()).edited(`${picture}\nb`, picture)).toBe(`${picture}<br>b`);
  });
});

it.each(['{{v2::b}}', '{{c#2::b}}', '{{c1-2::b}}', '{{c1.1::b}}', '{{c2=b}}'])(
  '%s is a mistyped cloze',
  (slip) => expect(mistypedCloze(`{{c1::a}} ${slip}`)).toBe(slip.replace('b}}', '')),
);

it.each(['$\theta$', '$2 \times 3$', '$\text{mol}$', '$a \neq b$', '$\nabla f$'])(
  'the formula %j, whose backslash JSON took, is refused',
  async (text) => {
    const formatter = await Formatter.of();

    expect(() => formatter.html(text)).toThrow('LaTeX');
    expect(() => formatter.edited(text, 'old')).toThrow('LaTeX');
    expect(formatter.edited(`${text} b`, `${text} a`)).toBe(`${text} b`);
  },
);
