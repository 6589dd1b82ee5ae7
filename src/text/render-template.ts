// Fills in a card template as Anki does, for what Anki cannot be asked: the cards of a note that
// is not saved yet, and what stands behind a card's play tags.
import { decodeHTML } from 'entities';
import { clozeParts, deletedTexts } from './cloze';
import { asEntity } from './html';
import { type FieldValues, partsShown, type Template } from './template';

interface Place {
  field: string;
  ord: number;
  side: keyof Template;
}

/** The second choice passes over a word without a reading at once, and not letter by letter. */
const READING = / ?([^ >]+?)\[(?!sound:)(.{1,200}?)\]|[^ >]+/g;
/** What is never closed is matched to the end, so that it is scanned once. */
const MARKUP = /<(style|script).*?(?:<\/\1>|$)|<!--.*?(?:-->|$)|<[^>]*>|(<[^>]*$)/gis;

/** One side's HTML, with its `[sound:…]` and `[anki:tts]` tags still in it. */
export function renderSide(
  template: string,
  values: FieldValues,
  card: Omit<Place, 'field'>,
): string {
  return partsShown(template, values)
    .map((part) => {
      if (typeof part === 'string') return part;
      const { field, filters } = part;
      if (filters.includes('type')) return `[[${[...filters, field].join(':')}]]`;
      const apply = (text: string, filter: string): string =>
        filtered(text, filter, { ...card, field });
      return filters.reduceRight(apply, values.get(field) ?? '');
    })
    .join('');
}

function filtered(text: string, filter: string, { field, ord, side }: Place): string {
  if (filter.startsWith('tts ')) return `[anki:tts lang=${filter.slice(4)}]${text}[/anki:tts]`;
  const readings = (form: (word: string, reading: string) => string): string =>
    text
      .replaceAll('&nbsp;', ' ')
      .replace(READING, (all, word: string | undefined, reading: string) =>
        word ? form(word, reading) : all,
      );
  switch (filter) {
    case 'text':
      return withoutTags(text);
    case 'kanji':
      return readings((word) => word);
    case 'kana':
      return readings((_, reading) => reading);
    case 'furigana':
      return readings((word, reading) => `<ruby><rb>${word}</rb><rt>${reading}</rt></ruby>`);
    case 'hint':
      return (
        text.trim() &&
        `<a class=hint href="#">${field}</a><div class=hint style="display: none">${text}</div>`
      );
    case 'cloze':
      return deletedTexts(text, ord + 1).length > 0 ? withClozes(text, ord + 1, side) : '';
    case 'cloze-only':
      return (side === 'front' ? gapsOf(text, ord + 1) : deletedTexts(text, ord + 1)).join(', ');
    default:
      return text;
  }
}

/** Anki does not parse a field for this: all from a `<` to the next `>` goes. */
export function withoutTags(html: string): string {
  return decodeHTML(html.replace(MARKUP, '$2'));
}

/** What stands in each gap of the card with this number: its hint, or dots. */
function gapsOf(field: string, number: number): string[] {
  const gaps: string[] = [];
  foldClozes(field, ({ numbers, inner, hint }) => {
    if (numbers.includes(number)) gaps.push(hint);
    return inner;
  });
  return gaps;
}

function withClozes(field: string, number: number, side: keyof Template): string {
  return foldClozes(field, ({ numbers, inner, hint }) => {
    const ordinal = `data-ordinal="${numbers.join()}"`;
    if (!numbers.includes(number)) return `<span class="cloze-inactive" ${ordinal}>${inner}</span>`;
    return side === 'back'
      ? `<span class="cloze" ${ordinal}>${inner}</span>`
      : `<span class="cloze" data-cloze="${inner.replace(/[&<>"[]/g, asEntity)}" ${ordinal}>[${hint}]</span>`;
  });
}

/** A text in cloze syntax as the question of the card with this number reads. */
export function withGaps(text: string, number: number): string {
  return foldClozes(text, ({ numbers, inner, hint }) =>
    numbers.includes(number) ? `[${hint}]` : inner,
  );
}

interface Cloze {
  numbers: number[];
  inner: string;
  hint: string;
}

/** The field with each cloze replaced, from the innermost out. */
function foldClozes(field: string, replace: (cloze: Cloze) => string): string {
  const whole: Cloze = { numbers: [], inner: '', hint: '' };
  const open: Cloze[] = [];
  for (const { kind, text, numbers } of clozeParts(field)) {
    const current = open.at(-1) ?? whole;
    if (kind === 'open') {
      const outer = open.flatMap((cloze) => cloze.numbers).length;
      open.push({ numbers: numbers.slice(outer), inner: '', hint: '...' });
    } else if (kind === 'close') {
      open.pop();
      (open.at(-1) ?? whole).inner += replace(current);
    } else if (kind === 'hint') current.hint = text.slice(2);
    else if (kind === 'text') current.inner += text;
  }
  return whole.inner;
}
