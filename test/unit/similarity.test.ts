import fc from 'fast-check';
import { looseKey, nearGroups } from '@/text/similarity';

const areNear = (a: string, b: string, others: string[] = []) => {
  const leaders = nearGroups([...new Set([a, b, ...others].map(looseKey))]);
  const leaderOf = (text: string) => leaders.get(looseKey(text)) ?? looseKey(text);
  return leaderOf(a) === leaderOf(b);
};

it.each([
  ['<b>Café</b> au lait!', 'cafe  au<br>lait'],
  ['{{c1::Paris}} is big', 'Paris is {{c2::big}}'],
  ['receive', 'recieve'],
  ['What is the capital of Australia?', 'What is the capitol of Australa'],
])('%j is near %j', (a, b) => expect(areNear(a, b)).toBe(true));

it.each([
  ['cat', 'car'],
  ['The war began in 1914', 'The war began in 1918'],
  ['It weighs 1.5 grams', 'It weighs 15 grams'],
  ['What is the capital of France?', 'What is the capital of Spain?'],
  ['かき', 'かぎ'],
  ['अध्याय १ का सार', 'अध्याय २ का सार'],
  ['The square of -5', 'The square of 5'],
])('%j is not near %j', (a, b) => expect(areNear(a, b)).toBe(false));

it('finds a slip anywhere in a text, among many that begin alike', () => {
  const word = fc.stringMatching(/^[a-z]{8,12}$/);
  const texts = fc
    .sample(word, { seed: 1, numRuns: 500 })
    .map((one) => `what is the meaning of ${one}`);

  for (let at = 0; at < 30; at++) {
    expect(
      areNear(texts[at]!, `${texts[at]!.slice(0, at)}é${texts[at]!.slice(at + 1)}`, texts),
    ).toBe(true);
  }
});
