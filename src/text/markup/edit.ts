import { diffArrays } from 'diff';
import { clozesIn } from '../cloze';
import type { Conversion } from './context';
import { fromAnything } from './convert';
import { nameOf, TAG } from '../html';
import { protect, protectTag, unprotect } from './placeholders';

/** A tag, a comment, an entity, a word or one other character. A `<` goes with the word after it. */
const TOKENS = new RegExp(
  String.raw`${TAG.source}|&#?\w+;|(?:<(?=[a-zA-Z]))?[\p{L}\p{M}\p{N}]+|\r\n|[^]`,
  'gu',
);
const WHOLE_TAG = new RegExp(`^${TAG.source}$`);
const WORD = /[\p{L}\p{N}]/u;
/** The signs that begin or end Markdown. */
const DELIMITERS = '`$*_~]#|+-.';
/** Keeps the diff linear. With more differences, only the common start and end count as kept. */
const MAX_DIFFERENCES = 200;

interface Token {
  text: string;
  isKept: boolean;
}

/**
 * Converts the new text of a field, except for the parts that are unchanged. Those came from the note, so
 * they are HTML already, even where they look like Markdown.
 */
export function fromEdit(text: string, old: string, converted: Set<Conversion>): string {
  const kinds = new Set<Conversion>();
  const whole = text === old ? text : fromAnything(text, kinds);
  if (whole === text) return text;
  const oldTokens = old.match(TOKENS) ?? [];
  const tokens = compare(text.match(TOKENS) ?? [], oldTokens);
  // If the converted text is closer to the old one, the caller has sent its original Markdown again.
  if (tokens && keptLength(tokens) >= keptLength(compare(whole.match(TOKENS) ?? [], oldTokens)))
    return unprotect(fromAnything(protectKept(tokens, oldTokens), converted));
  for (const kind of kinds) converted.add(kind);
  return whole;
}

function keptLength(tokens: Token[] = []): number {
  return tokens.reduce((sum, { text, isKept }) => sum + (isKept ? text.length : 0), 0);
}

function protectKept(tokens: Token[], oldTokens: string[]): string {
  const text = tokens.map((token) => token.text).join('');
  const pairable = pairableSigns(tokens, oldTokens.join(''));
  const inKeptCloze = keptClozes(text, tokens);
  const oldElements = new Set(oldTokens.filter(isTagWithAttributes).map(nameOf));

  let at = 0;
  const parts = tokens.map(({ text: token, isKept }) => {
    const start = (at += token.length) - token.length;
    // A tag whose attribute was changed is HTML still, even if it is never closed.
    if (isTagWithAttributes(token) && oldElements.has(nameOf(token))) return protectTag(token);
    if (!isKept || pairable.includes(token)) return token;
    if (WHOLE_TAG.test(token)) return protectTag(token);
    if (/^[{}:]$/.test(token)) return inKeptCloze[start] ? protect(token) : token;
    if (token === ' ') return isSingleSpace(text, start) ? token : protect(token);
    if (/^[\]$]$/.test(token) && isAnkiSign(text, start)) return token;
    return token.replace(/[`$*_~\]#|+.<>&\t\r\n-]/g, protect);
  });
  return parts.join('');
}

/** A new `$` may pair with an old one, unless the old ones make pairs that are to stay as they are. */
function pairableSigns(tokens: Token[], old: string): string[] {
  const added = new Set(tokens.flatMap(({ text, isKept }) => (isKept ? [] : text)));
  const signs = [...DELIMITERS].filter((sign) => added.has(sign) && old.includes(sign));
  const oldConverted = signs.length > 0 ? fromAnything(old, new Set()) : old;
  return signs.filter((sign) => oldConverted.split(sign).length >= old.split(sign).length);
}

function isTagWithAttributes(token: string): boolean {
  return WHOLE_TAG.test(token) && /\s/.test(token);
}

function isSingleSpace(text: string, place: number): boolean {
  return place > 0 && !/\s/.test(text.charAt(place - 1) + text.charAt(place + 1));
}

/** Whether a `$` or `]` belongs to `\]`, `[$]`, `[latex]` or `[sound:a.mp3]`, and not to Markdown. */
function isAnkiSign(text: string, place: number): boolean {
  if (text[place] === '$')
    return /\[\/?\$\$?\]/.test(text.slice(Math.max(place - 3, 0), place + 3));
  return text[place + 1] !== '(';
}

/** Marks each character of the clozes that the edit neither adds a sign to nor puts in code. */
function keptClozes(text: string, tokens: Token[]): Uint8Array {
  let isInNewCode = false;
  const marks = tokens.map(({ text: token, isKept }) => {
    if (!isKept && token === '`') isInNewCode = !isInNewCode;
    const isChanged = isInNewCode || (!isKept && /^[{}:`$]$/.test(token));
    return (isChanged ? '!' : ' ').repeat(token.length);
  });
  const changed = marks.join('');
  const isKept = new Uint8Array(text.length);
  for (const { start, end } of clozesIn(text)) {
    if (!changed.slice(start, end + 1).includes('!')) isKept.fill(1, start, end);
  }
  return isKept;
}

/** Which atoms of the new text come from the old one. Returns `undefined` for a rewrite. */
function compare(tokens: string[], old: string[]): Token[] | undefined {
  const shortest = Math.min(tokens.length, old.length);
  let [head, tail] = [0, 0];
  while (head < shortest && tokens[head] === old[head]) head++;
  while (head + tail < shortest && tokens.at(-1 - tail) === old.at(-1 - tail)) tail++;
  const [middle, oldMiddle] = [
    tokens.slice(head, tokens.length - tail),
    old.slice(head, old.length - tail),
  ];
  const changes = diffArrays(oldMiddle, middle, { maxEditLength: MAX_DIFFERENCES }) ?? [
    { value: middle, added: true, removed: false },
  ];

  const runs = [
    { value: tokens.slice(0, head), isKept: true },
    ...changes
      .filter(({ removed }) => !removed)
      // Signs that match between two changes do so by chance.
      .map(({ value, added }) => ({
        value,
        isKept: !added && value.some((token) => WORD.test(token)),
      })),
    { value: tokens.slice(tokens.length - tail), isKept: true },
  ];
  const result = runs.flatMap(({ value, isKept }) => value.map((text) => ({ text, isKept })));
  const wordsIn = (all: string[]): number =>
    all.filter((token) => /^[\p{L}\p{N}]/u.test(token)).length;
  const kept = wordsIn(runs.flatMap(({ value, isKept }) => (isKept ? value : [])));
  const [lost, added] = [wordsIn(old) - kept, wordsIn(tokens) - kept];
  return lost > kept && added > kept && lost + added > 2 ? undefined : result;
}
