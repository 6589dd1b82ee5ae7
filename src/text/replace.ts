import { decodeHTML } from 'entities';
import { Parser } from 'htmlparser2';
import { clozeParts, hasCloze } from './cloze';
import { asEntity, escapeAll, isBlock } from './html';

/** Text between markup, with its position in the field and in the searched text. */
interface Run {
  start: number;
  /** For each character and for the end, its offset in the field. Absent where no entity shifts them. */
  offsets?: number[];
  from: number;
  to: number;
  inCloze: boolean;
}

/** A field's text as a reader sees it, with a map back to its HTML. */
interface Searchable {
  html: string;
  text: string;
  /** Absent if the HTML itself is searched. */
  runs?: Run[];
}

export interface Match {
  index: number;
  length: number;
  replacement: string;
}

const SOUND = /\[sound:[^\]]{0,500}\]/g;

/** Separates an answer from its hint. Unlike a line break, it does not match `^` or `$`. */
const BEFORE_HINT = '\ufffc';

export function searchable(html: string): Searchable {
  const runs: Run[] = [];
  const parts = clozeParts(html);
  // An empty run beside a cloze is a place to insert text without hiding it.
  const hasPlaces = parts.every(({ kind }) => kind !== 'mask');
  let [text, next] = ['', 0];
  const addRun = (start: number, raw: string, inCloze: boolean): void => {
    const { decoded, offsets } = decode(raw, start);
    runs.push({ start, offsets, inCloze, from: text.length, to: (text += decoded).length });
  };
  const addText = (start: number, end: number, inCloze: boolean): void => {
    let at = start;
    for (const { 0: sound, index } of html.slice(start, end).matchAll(SOUND)) {
      if (start + index > at) addRun(at, html.slice(at, start + index), inCloze);
      text += '\n';
      at = start + index + sound.length;
    }
    if (end > at) addRun(at, html.slice(at, end), inCloze);
  };
  /** Adds what lies between two tags, without the cloze signs in it. */
  const addRange = (start: number, end: number): void => {
    for (let part; (part = parts[next]) && part.start < end; next++) {
      const { kind, depth } = part;
      const partEnd = part.start + part.text.length;
      const [from, to] = [Math.max(start, part.start), Math.min(end, partEnd)];
      const isEdge = hasPlaces && depth === 1 && from < to;
      const hintSign = kind === 'hint' && from === part.start ? 2 : 0;
      if (hintSign) text += BEFORE_HINT;
      if (kind === 'text' || kind === 'hint') addText(from + hintSign, to, depth > 0);
      if (isEdge && kind === 'open' && (from === start || parts[next - 1]?.kind === 'close'))
        addRun(from, '', false);
      if (isEdge && kind === 'close' && to === end) addRun(to, '', false);
      if (partEnd > end) break;
    }
  };

  let isHidden = false;
  const onTag = (name: string, opens: boolean): void => {
    if (name === 'style' || name === 'script') isHidden = opens;
    if ((isBlock(name) || name === 'img') && text && !text.endsWith('\n')) text += '\n';
  };
  const parser: Parser = new Parser(
    {
      // `startIndex` is off after an end tag such as `</b >`.
      ontext: (raw) => isHidden || addRange(parser.endIndex + 1 - raw.length, parser.endIndex + 1),
      onopentag: (name) => onTag(name, true),
      onclosetag: (name) => onTag(name, false),
    },
    { decodeEntities: false },
  );
  if (html.includes('<')) parser.end(html);
  else addRange(0, html.length);
  return { html, text, runs };
}

function decode(raw: string, start: number): { decoded: string; offsets?: number[] } {
  if (!raw.includes('&')) return { decoded: raw.replaceAll('\u00a0', ' ') };
  const offsets: number[] = [];
  const decoded = raw.replace(/&#?\w+;|[^]/g, (piece, at: number) => {
    const characters = decodeHTML(piece).replace('\u00a0', ' ');
    for (let index = 0; index < characters.length; index++) {
      offsets.push(start + at + (characters === piece ? index : 0));
    }
    return characters;
  });
  return { decoded, offsets: [...offsets, start + raw.length] };
}

/** Replaces the matches. One that spans markup is skipped, and counted in `left`. */
export function applyMatches(
  { html, text, runs }: Searchable,
  matches: Match[],
): { html: string; replaced: number; left: number } {
  let [result, at, replaced, left, current] = ['', 0, 0, 0, 0];
  for (const { index, length, replacement } of matches) {
    let [start, end, inserted] = [index, index + length, replacement];
    let run: Run | undefined;
    if (runs) {
      while (isBeforeMatch(runs[current], runs[current + 1], index, length)) current++;
      run = runs[current];
      if (!run || index < run.from || index + length > run.to) {
        left += Number(text.slice(start, end).replace(BEFORE_HINT, '').trim() !== '');
        continue;
      }
      [start, end] = [htmlOffset(run, start), htmlOffset(run, end)];
      inserted = escapeAll(replacement).replaceAll('\n', '<br>');
    }
    result += html.slice(at, start);
    if (run?.inCloze && !hasCloze(inserted)) {
      const joinAt = result.length - Number(index > run.from);
      result =
        result.slice(0, joinAt) + escapeClozeSigns(result.slice(joinAt) + inserted, html[end]);
    } else {
      result += inserted;
    }
    at = end;
    replaced++;
  }
  return { html: result + html.slice(at), replaced, left };
}

/** Whether a run lies before the match. An insertion at the end of a cloze goes after the cloze. */
function isBeforeMatch(
  run: Run | undefined,
  next: Run | undefined,
  index: number,
  length: number,
): boolean {
  if (run?.to !== index) return !!run && run.to < index;
  return length > 0 || (run.inCloze && next?.from === index);
}

function htmlOffset({ offsets, start, from }: Run, place: number): number {
  return offsets?.[place - from] ?? start + place - from;
}

/** In a cloze, `}}` would end it early and `::` would begin a hint. */
function escapeClozeSigns(html: string, next = ' '): string {
  return (html + next).replace(/([}:])(?=\1)/g, asEntity).slice(0, -1);
}
