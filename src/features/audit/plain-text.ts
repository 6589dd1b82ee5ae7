import { abbreviate } from '@/text/clip';
import { withoutClozeSigns } from '@/text/cloze';
import { readableText } from '@/text/readable';
import { withoutTags } from '@/text/render-template';
import type { Question } from './audited-note';

const LINE_END = /<\/?(?:br|div|p|li|tr|td|th|hr|h\d)\b[^<>]*>/gi;
const SOUND = /\[sound:[^\][]*\]/g;
const CODE_AND_MATHS =
  /<(pre|code)\b[^]*?(?:<\/\1>|$)|\\\([^]*?(?:\\\)|$)|\\\[[^]*?(?:\\\]|$)|\[(latex|\$\$?)\][^]*?(?:\[\/\2\]|$)/gi;
const UNSPACED = /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Thai}]/gu;
const WORD = /[\p{L}\p{N}][\p{L}\p{M}\p{N}'’-]*/gu;
/** How many characters of a script without spaces count as one word. */
const CHARACTERS_PER_WORD = 3;
const QUOTE_LENGTH = 70;

/** A field's text without its media. It is rougher than `readableText`, and fast enough for every card. */
export function roughText(html: string): string {
  if (!/[<&[]/.test(html)) return html;
  return withoutTags(html.replace(LINE_END, '\n').replace(SOUND, ' ')).replaceAll('\u00a0', ' ');
}

export function withoutCodeAndMaths(html: string): string {
  return html.replace(CODE_AND_MATHS, ' ');
}

export function hasUnspacedScript(text: string): boolean {
  return text.search(UNSPACED) >= 0;
}

export function countWords(text: string): number {
  const spaced = text.replace(UNSPACED, '');
  const unspacedWords = Math.ceil((text.length - spaced.length) / CHARACTERS_PER_WORD);
  return (spaced.match(WORD)?.length ?? 0) + unspacedWords;
}

/** The start of a field, as it reads, for a message. */
export function quoted(html: string): string {
  const text = /[<&]/.test(html) ? readableText(html) : html;
  return quotedAsIs(text);
}

export function quotedAsIs(text: string): string {
  return `“${abbreviate(text.replace(/\s+/g, ' ').trim(), QUOTE_LENGTH)}”`;
}

/** A listening card shows nothing, so its spoken text stands for it. */
export function quotedFront({ front, given }: Question): string {
  return quoted(front || given.join(' ').replace(/\[\/?anki:tts[^\][]*\]/g, ''));
}

/** What a person would know a note by. */
export function quotedNote(fields: readonly string[]): string {
  const known = fields.find((field) => field && !field.includes('::image-occlusion:'));
  return quoted(withoutClozeSigns(known ?? ''));
}
