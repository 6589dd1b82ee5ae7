import { distance } from 'fastest-levenshtein';
import type { Label, Stack } from './labels';
import { CERTAIN, keyOf, type Line } from './line';

const MAX_WORDS = 20;
/** A text of this many letters may have one that was misread, and so on. */
const LETTERS_FOR_A_SLIP = 5;
const MAX_SLIPS = 3;
/** Above this confidence a different letter is no slip: "efferent" is not "afferent". */
const DOUBTFUL = 90;
/** The same for a label that was also found as it is written. */
const VERY_DOUBTFUL = 70;

/** What OCR takes for another letter. It knows no Greek. */
const LOOK_ALIKES: Record<string, string> = {
  ...{ 1: 'i', l: 'i', 0: 'o', 5: 's' },
  ...{ α: 'a', β: 'b', γ: 'y', κ: 'k', μ: 'u' },
};

type Word = Line['words'][number];

/** Some words in a row. */
interface Span {
  words: Word[];
  /** The lines that they are on, cut down to them. */
  label: Label;
  key: string;
  /** It is not just a part of a label. */
  isWhole: boolean;
  confidence: number;
}

/** For each name, the places where it stands. A part of a longer label counts only if no label is just that name. */
export function findNames(names: string[], stacks: Stack[]): Label[][] {
  const spans = stacks.flatMap(spansOf);
  const keys = names.map(keyOf);
  const places = names.map((): Span[] => []);
  const taken = new Set<Word>();
  // The surer matches come first, and then the longer names, so that none takes another's place.
  const order = [...keys.entries()].sort(([, a], [, b]) => b.length - a.length);
  for (const isWhole of [true, false]) {
    const open = order.filter(([at, key]) => key !== '' && places[at]?.length === 0);
    for (let slips = -1; slips <= MAX_SLIPS; slips++) {
      for (const [at, key] of open) {
        const found = places[at] as Span[];
        const doubtful = found.length > 0 ? VERY_DOUBTFUL : DOUBTFUL;
        for (const span of spans) {
          if (span.isWhole !== isWhole || !matches(span, key, slips, doubtful)) continue;
          if (span.words.some((word) => taken.has(word))) continue;
          found.push(span);
          for (const word of span.words) taken.add(word);
        }
      }
    }
  }
  return places.map((found) => found.map(({ label }) => label));
}

/** With -1 slips the letters are the same, and with 0 they look the same. */
function matches(span: Span, key: string, slips: number, doubtful: number): boolean {
  if (slips < 0 || span.confidence === CERTAIN) return span.key === key;
  if (Math.abs(span.key.length - key.length) > MAX_SLIPS) return false;
  const [read, wanted] = [byShape(span.key), byShape(key)];
  const isOtherNumber = /^\d+$/.test(span.key) && span.confidence >= doubtful;
  if (slips === 0) return read === wanted && !isOtherNumber;
  const digitsOf = (text: string): string => text.replace(/\D/g, '');
  return (
    span.confidence < doubtful &&
    slips * LETTERS_FOR_A_SLIP <= key.length &&
    (!/\d/.test(key) || digitsOf(span.key) === digitsOf(key)) &&
    distance(read, wanted) <= slips
  );
}

function byShape(key: string): string {
  return key.replace(/./g, (letter) => LOOK_ALIKES[letter] ?? letter).replaceAll('rn', 'm');
}

function spansOf(stack: Stack): Span[] {
  const words = stack.flatMap((label) =>
    label
      .flatMap((line) => line.words.map((word) => ({ word, line, key: keyOf(word.text) })))
      .map((item, at, all) => ({ ...item, isFirst: at === 0, isLast: at === all.length - 1 })),
  );
  return words.flatMap((first, start) =>
    words.slice(start, start + MAX_WORDS).map((last, length, following) => {
      const own = following.slice(0, length + 1);
      const lines = [...new Set(own.map(({ line }) => line))];
      return {
        words: own.map(({ word }) => word),
        label: lines.map((line) => ({
          ...line,
          words: own.filter((item) => item.line === line).map(({ word }) => word),
        })),
        key: own.map(({ key }) => key).join(''),
        isWhole: first.isFirst && last.isLast,
        confidence: Math.min(...lines.map(({ confidence }) => confidence)),
      };
    }),
  );
}
