import { Finder } from '@/text/finder';
import { applyMatches, searchable } from '@/text/replace';

it.each([
  ['<b>a</b >the cat', 'cat', '<b>a</b >the X'],
  ['a</>the cat < cat<!-- cat -->', 'cat', 'a</>the X < X<!-- cat -->'],
  ['a::b {{c1::a::b}} a::b', 'a::b', 'X {{c1::a::b}} X'],
  ['{{c1::image-occlusion:rect:left=.1}} left', 'left', '{{c1::image-occlusion:rect:left=.1}} X'],
])('in %j, replacing %j gives %j', (html, find, after) => {
  const field = searchable(html);
  const [matches] = new Finder({ find, replace: 'X', matchCase: true }).inAll([field.text]);

  expect(applyMatches(field, matches!).html).toBe(after);
});

it.each([
  ['{{c1::vector}} vector', 'vector', 'std::v', '{{c1::std&#58;:v}} std::v'],
  ['{{c1::x}}', 'x', 'e^{x^{2}}', '{{c1::e^{x^{2&#125;&#125;}}'],
  ['{{c1::x^{2} }}', ' ', '', '{{c1::x^{2&#125;}}'],
  ['{{c1::a::hint}}', '\\ba', 'a:', '{{c1::a&#58;::hint}}'],
  ['{{c1::a b}} b', 'b', '{{c2::b}}', '{{c1::a {{c2::b}}}} {{c2::b}}'],
  ['The {{c1::heart::organ}} pumps', '$', '.', 'The {{c1::heart::organ}} pumps.'],
  ['{{c1::a::b}} is {{c2::c::d}}', '^|$', '!', '!{{c1::a::b}} is {{c2::c::d}}!'],
  ['{{c1::<b>a</b>}}<br>{{c2::b}}', '$', '.', '{{c1::<b>a</b>}}.<br>{{c2::b}}.'],
  ['{{c1::image-occlusion:rect:left=.1}}', '$', '.', '{{c1::image-occlusion:rect:left=.1}}'],
])('in the cloze %j, replacing /%s/ with %j gives %j', (html, find, replace, after) => {
  const field = searchable(html);
  const [matches] = new Finder({ find, replace, regex: true, matchCase: true }).inAll([field.text]);

  expect(applyMatches(field, matches!).html).toBe(after);
});
