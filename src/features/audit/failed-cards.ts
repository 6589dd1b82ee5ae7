import { distance } from 'fastest-levenshtein';
import { groupBy } from '@/core/lists';
import { LABEL, wordsOf } from '@/text/similarity';
import type { AuditedNote, Question } from './audited-note';
import type { Finding } from './finding';
import { quotedFront, quotedNote, roughText } from './plain-text';
import { disagree } from './same-question';

/** Cards that were often forgotten, apart from those that have since held for two months. */
export const OFTEN_FAILED = 'prop:lapses>=3 (prop:ivl<60 or is:suspended)';
/** Anki's default. With a lower threshold, Anki's tag tells. */
const LEECH_LAPSES = 8;

const MAX_WORDS = 40;
/** Each word is compared with a bounded number of others, so the time grows in step with their count. */
const NEIGHBOURS = 8;
const MAX_EDITS_PER_LETTER = 0.25;
/** Words that differ only in these are alike, however many letters that is. */
const PREFIX =
  /^(?:hyper|hypo|sup|inf|inter|intra|extra|endo|exo|peri|epi|pre|post|micro|macro|in|de)/;
const OPPOSITES = [
  'left right',
  'lower upper',
  'anterior posterior',
  'distal proximal',
  'lateral medial',
];

type Lapses = ReadonlyMap<number, number>;

/** `lapses` has the cards that were often failed. The worst note comes first. */
export function leeches(notes: AuditedNote[], lapses: Lapses): Finding[] {
  const lapsesOf = (cardId: number): number => lapses.get(cardId) ?? 0;
  return notes
    .map((note) => ({ note, most: Math.max(...note.cards.map(lapsesOf)) }))
    .filter(
      ({ note, most }) => most >= LEECH_LAPSES || note.tags.some((tag) => /^leech$/i.test(tag)),
    )
    .sort((a, b) => b.most - a.most)
    .map(({ note, most }) => {
      const cardIds = note.cards.filter((id) => lapsesOf(id) >= Math.min(most, LEECH_LAPSES));
      const worst = note.questions.find(({ cardId }) => lapsesOf(cardId) === most);
      const problem = `${worst ? quotedFront(worst) : quotedNote(note.fields)} was forgotten ${most} times.`;
      return { noteIds: [note.noteId], cardIds, problem };
    });
}

interface Variant {
  question: Question;
  word: string;
  /** The question's other words. */
  context: string;
}

/** Pairs of cards whose questions differ in one word, and only a little in that, while their answers differ. */
export function confusable(
  questions: Question[],
  bySubject: (questions: Question[]) => Question[][],
): Finding[] {
  const pairs = new Map<string, Finding>();
  for (const variants of groupBy(
    questions.flatMap(variantsOf),
    ({ context }) => context,
  ).values()) {
    if (variants.length < 2) continue;
    const variantOf = new Map(variants.map((variant) => [variant.question, variant]));
    for (const subject of bySubject([...variantOf.keys()])) {
      for (const [a, b] of neighbours(subject.flatMap((one) => variantOf.get(one) ?? []))) {
        if (!areAlike(a, b) || !disagree(a.question, b.question)) continue;
        const both = [a.question, b.question].sort((x, y) => x.noteId - y.noteId);
        const noteIds = both.map(({ noteId }) => noteId);
        const fronts = both.map(quotedFront).join(' and ');
        const problem = `${fronts} are alike, and both were often forgotten.`;
        pairs.set(noteIds.join(), { noteIds, cardIds: both.map(({ cardId }) => cardId), problem });
      }
    }
  }
  return [...pairs.values()];
}

function variantsOf(question: Question): Variant[] {
  const words = wordsOf(roughText(question.front)).split(' ');
  if (words.length > MAX_WORDS) return [];
  return words.map((word, at) => ({ question, word, context: words.with(at, '\0').join(' ') }));
}

/** Like words begin or end alike, so they lie close together in one of two orders. */
function* neighbours(variants: Variant[]): Generator<[Variant, Variant]> {
  for (const spell of [(word: string) => word, (word: string) => [...word].reverse().join('')]) {
    const sorted = variants
      .map((variant) => ({ variant, key: spell(variant.word) }))
      .sort((a, b) => (a.key < b.key ? -1 : 1));
    for (const [at, { variant }] of sorted.entries())
      for (const other of sorted.slice(at + 1, at + 1 + NEIGHBOURS)) yield [variant, other.variant];
  }
}

function areAlike({ word, context }: Variant, { word: other }: Variant): boolean {
  if (word === other) return false;
  const inSentence = context.split(' ').length > 2;
  const isLabel = (text: string): boolean => LABEL.test(text) || /^\d$/.test(text);
  if (isLabel(word) && isLabel(other)) return inSentence;
  if (/^\d+$/.test(word + other)) return false;
  if (inSentence && OPPOSITES.includes([word, other].sort().join(' '))) return true;
  const stem = word.replace(PREFIX, '');
  if (stem.length > 3 && stem === other.replace(PREFIX, '')) return true;
  return distance(word, other) <= Math.max(word.length, other.length) * MAX_EDITS_PER_LETTER;
}
