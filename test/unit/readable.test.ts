import fc from 'fast-check';
import { backOf, frontOf, stillScreen } from '@/text/card-sides';
import { HIDDEN, readableText } from '@/text/readable';

const FLIP = '<style>i{backface-visibility:hidden} .over{transform:rotateY(180deg)}</style>';

it.each([
  ['x<sup>2</sup> + CO<sub>2</sub> + Ca<sup>2+</sup>', 'x² + CO₂ + Ca²⁺'],
  ['e<sup>iπ</sup> v<sub>f</sub>', 'e^(iπ) v_f'],
  ['a<div>b</div>c', 'a\nb\nc'],
  ['<div>a<br></div>\n<div><br></div><div>b</div>', 'a\n\nb'],
  ['a<br><br><br><br>b', 'a\n\nb'],
  ['un<b>believ</b>able \n  words', 'unbelievable words'],
  ['a &lt; b&nbsp;&amp;&nbsp;c < d', 'a < b & c < d'],
  ['<ul><li><div>a</div></li><li>b</li></ul><ol start=3><li>c<li>d</ol>', '- a\n- b\n3. c\n4. d'],
  [
    '<table><tr><th>a</th><th>b</th></tr><tr><td><p>1</p></td><td>2</td></tr></table>',
    'a | b\n1 | 2',
  ],
  ['<pre>if a:\n    b()</pre>', 'if a:\n    b()'],
  ['<ruby>漢字<rp>(</rp><rt>かんじ</rt><rp>)</rp></ruby>', '漢字(かんじ)'],
  ['<s>goed</s> went', '~~goed~~ went'],
  ['\\(\\frac{a}{b}\\)', '\\(\\frac{a}{b}\\)'],
  [
    '<img src="a%20b.png"><img src="100%.png"><img src="data:image/png;base64,AAAA">',
    '[image: a b.png][image: 100%.png][image]',
  ],
  ['<style>p{color:red}</style><script>x()</script><!-- note -->a', 'a'],
  ['a<i hidden>b</i><i style="color:red;DISPLAY: none !important">c</i>', 'a'],
  [
    '<style>#x{visibility:hidden} .y{display:none} .y.on{display:inline}</style><i id=x>a</i><i class="y on">b</i>',
    'b',
  ],
  ['<style>.mobile i, i::before{display:none} @media print{i{display:none}}</style><i>a</i>', 'a'],
  ['<style>#a{display:none} .ans{display:block}</style>q<div id=a class=ans>a</div>', 'q'],
  ['<style>p .v{display:block} .v{display:none}</style><p><i class=v>a</i></p>', 'a'],
  ['<style>.a{display:none} :where(#x){display:block}</style>q<i id=x class=a>a</i>', 'q'],
  ['<style>i{display:none!important}</style>q<i style="display:block">a</i>', 'q'],
  [
    'q<i style="opacity:0">a</i><i style="color:transparent">b</i><i style="font-size:0px">c</i>',
    'q[?][?][?]',
  ],
  ['<i style="opacity:0;animation:fade 1s">a</i>', 'a'],
  [
    'q<p style="opacity:0"><b>a</b><img src=a.png></p><p style="color:transparent">a</p>',
    'q\n[?]\n[?]',
  ],
  ['q<p style="opacity:0"> <br></p>', 'q'],
  ['q<i style="opacity:0;animation:none">a</i>', 'q[?]'],
  ['q<i style="color:transparent;background-clip:padding-box">a</i>', 'q[?]'],
  ['q<i style="height:0;overflow-y:hidden;padding-bottom:0">a</i>', 'q[?]'],
  ['<i style="color:transparent;-webkit-text-stroke:1px red">q</i>', 'q'],
  ['q<i style="color:transparent;-webkit-text-stroke:0">a</i>', 'q[?]'],
  ['<i style="color:transparent;background-clip:text,border-box">q</i>', 'q'],
  [
    '<p style="font-size:0"><i style="font-size:9px">q</i><i style="font-size:2em">a</i></p>',
    'q[?]',
  ],
  ['<p style="color:transparent;-webkit-background-clip:text"><b>q</b></p>', 'q'],
  ['q<i style="filter:blur(6px)">a</i><p style="max-height:0;overflow:hidden">b</p>', 'q[?]\n[?]'],
  [`${FLIP}<p><i>q</i><i class=over style="animation:in 1s">a</i></p>`, 'q[?]'],
  [`${FLIP}<p class=over><i>q</i><i class=over>a</i></p>`, '[?]a'],
  ['if a:<br>&nbsp; &nbsp; b()<div>&nbsp; &nbsp;</div>', 'if a:\n    b()'],
  ['<div style="white-space: pre">a\n\tb</div>', 'a\n    b'],
  ['<ol><li>a<ul><li>b</li></ul></li><li>c</li></ol>', '1. a\n  - b\n2. c'],
  [
    '<math><mfrac><mrow><mi>a</mi><mo>+</mo><mn>1</mn></mrow> <msup><mi>b</mi><mn>2</mn></msup></mfrac></math>',
    '(a+1)/(b^2)',
  ],
  ['<style>i{ //note\n color:red; display:none} } b{x} p{display:none}</style>q<i>a</i>', 'q'],
  ['<style>@media screen and (width > 30em), print{i{display:none}}</style>q<i>a</i>', 'q'],
  ['<style>@media (max-width:600px){i{display:none}}</style><i>q</i>', 'q'],
  ['<style>@media (prefers-color-scheme:dark){i{display:none}}</style><i>q</i>', 'q'],
  ['<style>p{color:red; .a{display:none}}</style><p>q<i class=a>a</i></p>', 'q'],
  ['<style>i{--a:var(--a) var(--a);display:var(--b,none)}</style>q<i>a</i>', 'q'],
  ['<style>i::after{content:" (" attr(title) ")"}</style><i title=f>q</i>', 'q (f)'],
  ['<p style="visibility:hidden">a<img src=a.png><i style="visibility:visible">q</i></p>', 'q'],
  ['<p style="display:flex"><i>a</i><i>b</i></p><div style="display:inline">c</div>d', 'a\nb\ncd'],
  ['q<i style="color:#000;background:#000">a</i>', 'q[?]'],
  ['q<i style="opacity:0;animation:show 1s 10s forwards">a</i>', 'q[?]'],
  ['<input type=checkbox checked>a <input type=radio>b', '[x] a [ ] b'],
  ['<details><summary>Hint</summary>secret</details>', 'Hint'],
])('%j reads as %j', (html, text) => {
  expect(readableText(html).replaceAll(HIDDEN, '[?]')).toBe(text);
});

it('keeps every word of any text that is escaped', () => {
  const escaped = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  const wordsOf = (text: string) => text.split(/\s+/).filter(Boolean);

  fc.assert(
    fc.property(fc.array(fc.string({ unit: 'grapheme' })), (lines) => {
      const html = lines.map((line) => `<div>${escaped(line)}</div>`).join('');
      expect(wordsOf(readableText(html))).toEqual(wordsOf(lines.join(' ')));
    }),
    { seed: 1 },
  );
});

it('survives markup that is nested without end', () => {
  expect(readableText(`a${'<b>'.repeat(3000)}b`)).toBe('a…');
});

it('survives styles that are nested without end', () => {
  expect(readableText(`<style>a{${'& a, & b{color:red;'.repeat(60)}</style>q`)).toBe('q');
});

function sidesOf(question: string, answer: string, field = '') {
  const card = { question, answer, ord: 0, fields: { Text: { value: field } } };
  const source = { card, audio: { q: [], a: [] } };
  const asked = stillScreen(source, 'question');
  return {
    front: frontOf(source, asked),
    back: backOf(source, asked, stillScreen(source, 'answer')),
  };
}

it('names what a question folds away, and keeps its text apart', () => {
  const details = '<details><summary>▸ Tip</summary>a <details>b</details></details>';

  expect(sidesOf(`q${details}${details}`, '').front).toEqual({
    text: 'q\n[closed: Tip]\n[closed: Tip 2]',
    panels: [
      { name: 'Tip', text: 'a\nb' },
      { name: 'Tip 2', text: 'a\nb' },
    ],
  });
});

describe('the back of a card', () => {
  const HINT = '<a class=hint>More</a><div class=hint style="display:none">detail</div>';
  const BLURRED = '<style>i{filter:blur(9px)} i:hover{filter:none}</style>cat <i>gato</i>';

  it.each([
    ['cat', 'cat<hr id=answer>cats', 'cats'],
    ['cat', 'cat<hr id=answer>cat', 'cat'],
    ['cat', 'cat<br>gato', 'gato'],
    ['cat', 'cats', 'cats'],
    ['cat', 'cat<hr id=answer>gato<p style="opacity:0">logo</p><p hidden>gato</p>', 'gato'],
    ['cat<button>Flip</button>', 'cat<button>Flip</button>gato<button>Edit</button>', 'gato'],
    [BLURRED, BLURRED, 'cat gato'],
    ['猫', '<ruby>猫<rt>ねこ</rt></ruby><hr id="answer">cat', '猫(ねこ)\ncat'],
    ['a', `b${HINT}`, 'b\n[closed: More]'],
    ['a', HINT, 'More:\ndetail'],
  ])('after %j, %j is %j', (question, answer, back) => {
    expect(sidesOf(question, answer).back.text).toBe(back);
  });

  it('names the answer of a cloze inside a formula', () => {
    const { back } = sidesOf('\\(x=[...]\\)', '\\(x=42\\)', '\\(x={{c1::42}}\\)');

    expect(back.text).toBe('\\(x=42\\)\nAnswer: **42**');
  });
});
