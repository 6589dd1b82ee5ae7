import { diffArrays } from 'diff';
import { clozesIn } from '../cloze';
import type { Conversion } from './context';
import { fromAnything } from './convert';
import { nameOf, TAG } from './html';
import { freeze, freezeTag, thaw } from './placeholders';

/** A tag, a comment, an entity, a word or one other character. A `<` goes with the word after it. */
const ATOMS = new RegExp(
  String.raw`${TAG.source}|&#?\w+;|(?:<(?=[a-zA-Z]))?[\p{L}\p{M}\p{N}]+|\r\n|[^]`,
  'gu',
);
const WHOLE_TAG = new RegExp(`^${TAG.source}$`);
const WORD = /[\p{L}\p{N}]/u;
/** The signs that begin or end Markdown. */
const DELIMITERS = '`$*_~]#|+-.';
/** It keeps the comparison linear. A longer edit is compared by its two ends. */
const MAX_DIFFERENCES = 200;

interface Atom {
  text: string;
  isKept: boolean;
}

/**
 * Converts the new text of a field, except for what it still has of the old. That came from the note, so it
 * is HTML already, even where it looks like Markdown.
 */
export function fromEdit(text: string, old: string, converted: Set<Conversion>): string {
  const kinds = new Set<Conversion>();
  const whole = text === old ? text : fromAnything(text, kinds);
  if (whole === text) return text;
  const oldAtoms = old.match(ATOMS) ?? [];
  const atoms = compare(text.match(ATOMS) ?? [], oldAtoms);
  // If converting brings it nearer to the old text, it is the Markdown of that, sent again.
  if (atoms && keptLength(atoms) >= keptLength(compare(whole.match(ATOMS) ?? [], oldAtoms)))
    return thaw(fromAnything(withKeptFrozen(atoms, oldAtoms), converted));
  for (const kind of kinds) converted.add(kind);
  return whole;
}

function keptLength(atoms: Atom[] = []): number {
  return atoms.reduce((sum, { text, isKept }) => sum + (isKept ? text.length : 0), 0);
}

function withKeptFrozen(atoms: Atom[], oldAtoms: string[]): string {
  const text = atoms.map((atom) => atom.text).join('');
  const pairable = pairableSigns(atoms, oldAtoms.join(''));
  const inKeptCloze = keptClozes(text, atoms);
  const oldElements = new Set(oldAtoms.filter(isTagWithAttributes).map(nameOf));

  let at = 0;
  const frozen = atoms.map(({ text: atom, isKept }) => {
    const start = (at += atom.length) - atom.length;
    // A tag whose attribute was changed is HTML still, even if it is never closed.
    if (isTagWithAttributes(atom) && oldElements.has(nameOf(atom))) return freezeTag(atom);
    if (!isKept || pairable.includes(atom)) return atom;
    if (WHOLE_TAG.test(atom)) return freezeTag(atom);
    if (/^[{}:]$/.test(atom)) return inKeptCloze[start] ? freeze(atom) : atom;
    if (atom === ' ') return isSingleSpace(text, start) ? atom : freeze(atom);
    if (/^[\]$]$/.test(atom) && isAnkiSign(text, start)) return atom;
    return atom.replace(/[`$*_~\]#|+.<>&\t\r\n-]/g, freeze);
  });
  return frozen.join('');
}

/** A new `$` may pair with an old one, unless the old ones make pairs that are to stay as they are. */
function pairableSigns(atoms: Atom[], old: string): string[] {
  const added = new Set(atoms.flatMap(({ text, isKept }) => (isKept ? [] : text)));
  const signs = [...DELIMITERS].filter((sign) => added.has(sign) && old.includes(sign));
  const oldConverted = signs.length > 0 ? fromAnything(old, new Set()) : old;
  return signs.filter((sign) => oldConverted.split(sign).length >= old.split(sign).length);
}

function isTagWithAttributes(atom: string): boolean {
  return WHOLE_TAG.test(atom) && /\s/.test(atom);
}

function isSingleSpace(text: string, place: number): boolean {
  return place > 0 && !/\s/.test(text.charAt(place - 1) + text.charAt(place + 1));
}

/** Part of `\]`, `[$]`, `[latex]` or `[sound:a.mp3]`, which only a link's `](` is not. */
function isAnkiSign(text: string, place: number): boolean {
  if (text[place] === '$')
    return /\[\/?\$\$?\]/.test(text.slice(Math.max(place - 3, 0), place + 3));
  return text[place + 1] !== '(';
}

/**
 * Marks the characters of the clozes to which the edit adds no sign, and which it does not put in code.
 * Anki's reading of them stays.
 */
function keptClozes(text: string, atoms: Atom[]): Uint8Array {
  let isInNewCode = false;
  const marks = atoms.map(({ text: atom, isKept }) => {
    if (!isKept && atom === '`') isInNewCode = !isInNewCode;
    const isChanged = isInNewCode || (!isKept && /^[{}:`$]$/.test(atom));
    return (isChanged ? '!' : ' ').repeat(atom.length);
  });
  const changed = marks.join('');
  const isKept = new Uint8Array(text.length);
  for (const { start, end } of clozesIn(text)) {
    if (!changed.slice(start, end + 1).includes('!')) isKept.fill(1, start, end);
  }
  return isKept;
}

/** Which atoms of the new text come from the old one. Gives `undefined` if it is written anew. */
function compare(atoms: string[], old: string[]): Atom[] | undefined {
  const shortest = Math.min(atoms.length, old.length);
  let [head, tail] = [0, 0];
  while (head < shortest && atoms[head] === old[head]) head++;
  while (head + tail < shortest && atoms.at(-1 - tail) === old.at(-1 - tail)) tail++;
  const [middle, oldMiddle] = [
    atoms.slice(head, atoms.length - tail),
    old.slice(head, old.length - tail),
  ];
  const changes = diffArrays(oldMiddle, middle, { maxEditLength: MAX_DIFFERENCES }) ?? [
    { value: middle, added: true, removed: false },
  ];

  const runs = [
    { value: atoms.slice(0, head), isKept: true },
    ...changes
      .filter(({ removed }) => !removed)
      // Signs that match between two changes do so by chance.
      .map(({ value, added }) => ({
        value,
        isKept: !added && value.some((atom) => WORD.test(atom)),
      })),
    { value: atoms.slice(atoms.length - tail), isKept: true },
  ];
  const result = runs.flatMap(({ value, isKept }) => value.map((text) => ({ text, isKept })));
  const wordsIn = (all: string[]): number =>
    all.filter((atom) => /^[\p{L}\p{N}]/u.test(atom)).length;
  const kept = wordsIn(runs.flatMap(({ value, isKept }) => (isKept ? value : [])));
  const [lost, added] = [wordsIn(old) - kept, wordsIn(atoms) - kept];
  return lost > kept && added > kept && lost + added > 2 ? undefined : result;
}
