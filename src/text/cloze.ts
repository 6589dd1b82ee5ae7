/** Anki's cloze syntax, `{{c1::answer::hint}}`. No other file takes it apart. */
import { anyPattern } from './patterns';

const OPENER = String.raw`\{\{c(,?\d[\d,]{0,200})::`;
const SIGNS = new RegExp(String.raw`${OPENER}|\}\}`, 'g');
const SIGNS_AND_BRACES = new RegExp(String.raw`${OPENER}|\}+|:{2,}|[{[\]()]|&#125;`, 'g');
const OCCLUSION = 'image-occlusion:';
/** Anki drops a cloze that is nested deeper. */
const MAX_DEPTH = 10;
/** The same limit in Anki 24.11. */
const OLDEST_MAX_DEPTH = 3;

/** An opener, correct or mistyped. `{{c1, c2}}` and `{{ c1 }}` are code, and do not match. */
const OPENER_OR_TYPO = anyPattern('iu', [
  // `{{c2:`, `{{C1::`, `{{ c1 ::`, `{{c1 Paris`, `{{c1,c2::`, and a Cyrillic or wide c.
  /[{｛] ?[{｛](?:\s|&nbsp;|<\w+>){0,3}[cсｃ][ ,]?\p{Nd}{1,9}(?:, ?c?\d{1,9}){0,50},?(?:\s|&nbsp;|<\/\w+>){0,3}(?:[:：;；|]+|\p{L}|(?<= )\d)/u,
  // `{{c::`, `{{cN::`, `{{cloze::`, `{{1::`.
  /\{\{ ?(?:c[a-z#]?|cloze ?\d*|\d{1,3}) ?::/,
  // `{{v2::`, `{{c#2::`, `{{c1-2::`, `{{c1.1::`, `{{c2=Paris}}`.
  /\{\{(?:[a-z]#?\d{1,3}(?:[.&+/-]c?\d{1,3}){0,9}::|c\d{1,3}=(?!=))/,
  // `c1::Paris}}`.
  /(?<![\w{])c\d{1,3}::(?=[^{}]{0,200}\}\})/,
  // `{c1::`, `[[c1::`, `((c1::`.
  /(?:\{|\[\[|\(\()c\d[\d,]*::/,
]);

interface ClozePart {
  /** A `hint` includes its `::`. A `mask` is the shape of an image occlusion. */
  kind: 'text' | 'open' | 'hint' | 'mask' | 'close';
  text: string;
  start: number;
  /** The card numbers of the clozes that this part is in, or that it opens or closes. */
  numbers: number[];
  /** How many clozes enclose this part. */
  depth: number;
}

/** Cuts a field into parts as Anki does. Joined, their texts are the field. */
export function clozeParts(field: string): ClozePart[] {
  const parts: ClozePart[] = [];
  const open: number[][] = [];
  let at = 0;
  const add = (kind: ClozePart['kind'], end: number): void => {
    const [text, numbers] = [field.slice(at, end), open.at(-1) ?? []];
    if (text) parts.push({ kind, text, start: at, numbers, depth: open.length });
    at = end;
  };
  const addText = (end: number): void => {
    if (open.length === 0) return add('text', end);
    if (field.startsWith(OCCLUSION, at)) return add('mask', end);
    const colons = field.slice(at, end).indexOf('::');
    add('text', colons < 0 ? end : at + colons);
    add('hint', end);
  };

  for (const { 0: sign, 1: numbers, index } of field.matchAll(SIGNS)) {
    if (open.length === (numbers ? MAX_DEPTH : 0)) continue;
    addText(index);
    if (numbers) open.push((open.at(-1) ?? []).concat(numbersIn(sign)));
    add(numbers ? 'open' : 'close', index + sign.length);
    if (!numbers) open.pop();
  }
  addText(field.length);
  return parts;
}

/** Number 0 makes no card. */
function numbersIn(opener: string): number[] {
  return opener.slice(3, -2).split(',').map(Number).filter(Boolean);
}

/** Whether a cloze begins in this text, even a mistyped one. */
export function hasCloze(text: string): boolean {
  return /[{｛:]/.test(text) && OPENER_OR_TYPO.test(text);
}

/** Whether a cloze is never closed. Anki then hides the rest of the field. */
export function hasUnclosedDeletion(field: string): boolean {
  const last = clozeParts(field).at(-1);
  return last !== undefined && last.depth > Number(last.kind === 'close');
}

/** The card numbers that a field's deletions ask for. */
export function clozeNumbers(field: string): Set<number> {
  return new Set(clozesIn(field).flatMap(({ numbers }) => numbers));
}

/** The field as it reads with every answer shown: no cloze signs and no hints. */
export function withoutClozeSigns(field: string): string {
  return joinParts(clozeParts(field).filter(({ kind }) => kind === 'text' || kind === 'mask'));
}

/** The texts that the card with this number hides, without hints. */
export function deletedTexts(field: string, number: number): string[] {
  return clozesIn(field)
    .filter(({ numbers }) => numbers.includes(number))
    .map(({ start, end }) => withoutClozeSigns(field.slice(start, end)));
}

/** The field as the card with this number asks it: that card's texts left out, and the others shown. */
export function withoutDeletion(field: string, number: number): string {
  return joinParts(
    clozeParts(field).filter(({ kind, numbers }) => kind === 'text' && !numbers.includes(number)),
  );
}

export function withClozeNumbers(field: string, numberFor: (number: number) => number): string {
  return clozeParts(field)
    .map(({ kind, text }) =>
      kind === 'open' ? text.replace(/\d+/g, (digits) => String(numberFor(Number(digits)))) : text,
    )
    .join('');
}

/** The closed clozes of a field, in the order in which they begin. */
export function clozesIn(field: string): { numbers: number[]; start: number; end: number }[] {
  if (!field.includes('{{c')) return [];
  const open: ClozePart[] = [];
  const clozes = clozeParts(field).flatMap((part) => {
    if (part.kind === 'open') open.push(part);
    const opener = part.kind === 'close' && open.pop();
    return opener
      ? { numbers: numbersIn(opener.text), start: opener.start, end: part.start + 2 }
      : [];
  });
  return clozes.sort((a, b) => a.start - b.start);
}

/** The positions of the answers that contain no other cloze. */
export function answersIn(field: string): { start: number; end: number }[] {
  if (!field.includes('{{c')) return [];
  return clozeParts(field).flatMap(({ kind, text, start }, at, parts) =>
    kind === 'text' &&
    parts[at - 1]?.kind === 'open' &&
    parts[at + (parts[at + 1]?.kind === 'hint' ? 2 : 1)]?.kind === 'close'
      ? { start, end: start + text.length }
      : [],
  );
}

function joinParts(parts: ClozePart[]): string {
  return parts.map(({ text }) => text).join('');
}

/** The start of the first thing in a field that looks like a cloze, and that Anki would not hide. */
export function mistypedCloze(field: string): string | undefined {
  if (!hasCloze(field)) return undefined;
  const parts = clozeParts(field);
  for (const [index, { kind, text }] of parts.entries()) {
    const isZero = kind === 'open' && numbersIn(text).length === 0;
    if (isZero && parts[index + 1]?.kind !== 'mask') return text;
    const typo = kind !== 'open' && OPENER_OR_TYPO.exec(text);
    if (typo) return typo[0];
  }
  if (!hasUnclosedDeletion(field)) return undefined;
  return parts.findLast(({ kind, depth }) => kind === 'open' && depth === 1)?.text;
}

/** A kind of cloze that only newer versions of Anki read. */
export interface NewerClozeSyntax {
  /** A field that old and new versions read differently. */
  sample: string;
  /** Whether the sample makes a card in a version that supports the form. */
  sampleMakesCard: boolean;
  name: string;
  instead: string;
}

export function newerSyntaxIn(field: string): NewerClozeSyntax[] {
  if (!field.includes('{{c')) return [];
  const openers = clozeParts(field).filter(({ kind }) => kind === 'open');
  const depth = openers.reduce((deepest, opener) => Math.max(deepest, opener.depth), 0);
  const forms: NewerClozeSyntax[] = [];
  if (openers.some(({ text }) => text.includes(','))) {
    forms.push({
      sample: '{{c1,2::x}}',
      sampleMakesCard: true,
      name: 'a cloze with several numbers, such as {{c1,2::x}}',
      instead: 'Write {{c1::{{c2::x}}}}, which makes the same cards.',
    });
  }
  if (depth > OLDEST_MAX_DEPTH) {
    forms.push({
      // It is closed only if Anki drops an opener.
      sample: `${'{{c1::'.repeat(depth)}x${'}}'.repeat(depth - 1)}`,
      sampleMakesCard: false,
      name: `clozes that are nested ${depth} deep`,
      instead: `Nest them ${OLDEST_MAX_DEPTH} deep at most.`,
    });
  }
  return forms;
}

/** A range of a text in which `::` and `}}` are not meant as cloze signs. */
export interface LiteralRange {
  kind: 'code' | 'maths';
  start: number;
  end: number;
}

interface OpenCloze {
  answerStart: number;
  /** The range that the cloze begins in, if any. */
  startRange?: LiteralRange;
  braces: number;
  brackets: number;
  hasHint: boolean;
}

/** A `::` that is part of a name, a type or an address. */
const IN_CODE_PATH = anyPattern('y', [
  // `std::sort`, `System.out::println`, `a::b::c`.
  /(?<=\bstd|\bSystem\.(?:out|err)|(?<!\{c[\d,]{1,20})::\w{1,80})::\w/,
  // `Vec::new()`, `io::Result<T>`, `a::b::c`.
  /::~?\w{1,80}(?:\(\)|<[A-Z]|::\w)/,
  // `String::from(s)`, `Rc::try_unwrap`, `String::valueOf`, `Float::MAX_VALUE`.
  /(?<=\b[A-Z]\w{1,80})::(?:[a-z]{2,80}(?:\((?!s\))|_[a-z]|[A-Z][a-z])|[A-Z]{2,80}_[A-Z])/,
  // `map :: (a -> b) -> [a] -> [b]`.
  /(?<= ):: [^{}:]{1,80}[-=]>/,
  // IPv6: `fe80::1`, `2001:db8::1`, `2000::/3`.
  /(?<=\bf[c-f][\da-f]\d|\b[\da-f]{4}(?::[\da-f]{1,4}){1,6})::[\da-f]{0,4}[:/}]|::\/\d/,
]);
/** A `::` before a closing bracket, as in `a[::-1]`. */
const BEFORE_BRACKET = /:+[^{}[(]{0,80}[\])]/y;

function matchesAt(pattern: RegExp, text: string, place: number): boolean {
  pattern.lastIndex = place;
  return pattern.test(text);
}

/**
 * The position of each `}` and `:` that belongs to an answer, but that Anki would read as the end of the
 * cloze or the start of a hint, as in `{{c1::{1, 3}}}`. `ranges` are in order.
 */
export function signsInAnswers(text: string, ranges: readonly LiteralRange[] = []): number[] {
  if (!text.includes('{{c')) return [];
  // A cloze may hide braces that have no partner, or begin outside the code in which it ends.
  return pairSigns(text, ranges, true) ?? pairSigns(text, ranges, false) ?? [];
}

/** Returns `undefined` if a cloze stays open. */
function pairSigns(
  text: string,
  ranges: readonly LiteralRange[],
  countsBraces: boolean,
): number[] | undefined {
  const places: number[] = [];
  const open: OpenCloze[] = [];
  let next = 0;
  for (const { 0: sign, 1: numbers, index } of text.matchAll(SIGNS_AND_BRACES)) {
    while ((ranges[next]?.end ?? Infinity) <= index) next++;
    const range = (ranges[next]?.start ?? Infinity) <= index ? ranges[next] : undefined;
    const cloze = open.at(-1);
    if (numbers) {
      const answerStart = index + sign.length;
      open.push({ answerStart, startRange: range, braces: 0, brackets: 0, hasHint: false });
    } else if (!cloze || text.startsWith(OCCLUSION, cloze.answerStart)) {
      if (sign.startsWith('}}')) open.pop();
    } else if (sign.startsWith(':')) {
      const isEnclosed = range && (range.kind === 'code' || range !== cloze.startRange);
      const isAnswer =
        isEnclosed ||
        (index === cloze.answerStart && sign === '::') ||
        (cloze.brackets > 0 && matchesAt(BEFORE_BRACKET, text, index)) ||
        matchesAt(IN_CODE_PATH, text, index + sign.length - 2);
      // Of three colons the first ends the answer, as in `{{c1::else:::keyword}}`.
      const count = cloze.hasHint ? 0 : sign.length - (isAnswer ? 0 : 2);
      for (let place = index; place < index + count; place++) places.push(place);
      cloze.hasHint ||= !isAnswer;
    } else if (sign.startsWith('}')) {
      closeBraces(index, index + sign.length, range);
    } else if (!range || range === cloze.startRange) {
      if (sign === '{') cloze.braces += Number(countsBraces);
      else if (sign === '&#125;') cloze.braces = Math.max(cloze.braces - 1, 0);
      else cloze.brackets += '[('.includes(sign) ? 1 : -1;
    }
  }
  return open.length === 0 ? places : undefined;

  /** Assigns a run of `}` to the open braces and clozes. */
  function closeBraces(from: number, to: number, range: LiteralRange | undefined): void {
    for (let at = from, cloze; at < to && (cloze = open.at(-1));) {
      const left = to - at;
      const isEnclosed = range !== undefined && range !== cloze.startRange;
      const closes = !isEnclosed && left > Math.max(cloze.braces, 1);
      // An answer is never empty, so `{{c1::}}}` hides a brace.
      const wanted = at === cloze.answerStart ? Infinity : cloze.braces;
      const own = closes ? Math.min(wanted, left - 2) : left;
      for (let place = at; place < Math.min(at + own, to - 1); place++) places.push(place);
      if (!isEnclosed) cloze.braces = Math.max(cloze.braces - own, 0);
      if (closes) open.pop();
      at += own + 2;
    }
  }
}
