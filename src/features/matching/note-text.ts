import { clozeParts } from '@/text/cloze';
import { readableText } from '@/text/readable';

/** The rest of a longer field would cost more time than it helps. */
const MAX_FIELD_CHARACTERS = 20_000;
const MEDIA_LABEL = /\[(?:image|sound)(?::[^\]]{0,300})?\]/g;
/** What shared decks number their notes with: a serial number, or a long id in hex. */
export const IDENTIFIER = /^(\d+|[\da-f-]{24,}(-\w+-\w+)?)$/;

/** A field as a reader sees it with every cloze shown, and with labels for its media. */
export function shownText(field: string): string {
  const html = clozeParts(field.slice(0, MAX_FIELD_CHARACTERS))
    .flatMap(({ kind, text }) => (kind === 'text' ? text : []))
    .join('');
  return /[<&]/.test(html) ? readableText(html) : html.trim();
}

function withoutMedia(text: string): string {
  return text.replace(MEDIA_LABEL, ' ');
}

/** The shown texts of a note's fields as one line. */
export function oneLine(texts: readonly string[]): string {
  return texts
    .map((text) => withoutMedia(text).replace(/\s+/g, ' ').trim())
    .filter((text, at) => text && !(at !== 1 && texts.length > 2 && IDENTIFIER.test(text)))
    .join(' | ');
}
