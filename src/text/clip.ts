const MARKER = /\[cut at character \d+ of \d+: /;
const PREVIEW_LENGTH = 120;

/** The start of a text, never ending in half a character. */
function head(text: string, length: number): string {
  return text.slice(0, length).replace(/[\ud800-\udbff]$/, '');
}

/** Shortens text for a preview, which is never written back. */
export function abbreviate(text: string, length: number): string {
  return text.length > length ? `${head(text, length - 1)}…` : text;
}

/** Joins texts into one short line, and stops reading them once it is full. */
export function preview(texts: Iterable<string>): string {
  let line = '';
  for (const text of texts) {
    if (text) line += (line && ' | ') + text.replace(/\n+/g, ' / ');
    if (line.length > PREVIEW_LENGTH) break;
  }
  return abbreviate(line, PREVIEW_LENGTH);
}

/** Shortens text that may be written back, and appends a marker. `from` is its offset in the whole text. */
export function clip(text: string, length: number, from = 0): string {
  const kept = head(text, length);
  const at = from + kept.length;
  return `${kept}[cut at character ${at} of ${from + text.length}: the rest is not shown]`;
}

/** A text from this offset on. A shorter text is returned whole, since a blank could be written back. */
export function textFrom(text: string, from: number): string {
  return text.length > from ? text.slice(from) : text;
}

export function isClipped(text: string): boolean {
  return MARKER.test(text);
}
