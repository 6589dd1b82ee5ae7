const ROMAN = {
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
};
const LARGEST_IN_LETTERS = 4000;

/** A list item's number in a format of Word (`lowerLetter`) or PowerPoint (`alphaLcPeriod`). */
export function numeral(number: number, format: string): string {
  if (!(number >= 1 && number < LARGEST_IN_LETTERS)) return String(number);
  let text = String(number);
  if (/roman/i.test(format)) text = roman(number);
  if (/letter|alpha/i.test(format))
    text = String.fromCharCode(97 + ((number - 1) % 26)).repeat(Math.ceil(number / 26));
  return /upper|Uc/.test(format) ? text.toUpperCase() : text;
}

function roman(number: number): string {
  const [letters, value] = Object.entries(ROMAN).find(([, value]) => value <= number) ?? [];
  return letters && value ? letters + roman(number - value) : '';
}

/** A list's depth as the files give it, from 0 to 8. */
export function levelOf(given: string | undefined): number {
  return /^[0-8]$/.test(given ?? '') ? Number(given) : 0;
}
