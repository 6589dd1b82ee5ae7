import { extname } from 'node:path';
import { decodeHTML } from 'entities';
import { invalid } from '@/core/failure';
import { kindOfType, type MediaKind, type MediaType } from './media-type';

/** Anki's limit is 120, and a name that is taken grows by a hash. */
const MAX_NAME_BYTES = 110;
const FORBIDDEN = /[[\]<>:"/?*^\\|\p{Cc}\p{Cs}\p{Cn}\u00a0]/gu;
const RESERVED = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)|^\.|[. ]$/i;
const REFERENCE =
  /<(?:img|audio|video|source|object)\b[^<>]*?\b(?:src|data)=("[^"]*"|'[^']*'|[^\s>]+)|\[sound:[^\]]+/gi;
/** What Anki's import adds to a name that another file has. */
const IMPORT_HASH = /-[\da-f]{40}(?=(\.[^.]*)?$)/;

/** Refuses what would reach outside the media folder, or that Anki would read as another name. */
export function existingName(given: string): string {
  if (given.match(FORBIDDEN) || /^\.\.?$/.test(given)) {
    throw invalid(
      `${JSON.stringify(given)} is not the name of a media file.`,
      'A name has no folder, and none of [ ] < > : " ? * ^ |',
    );
  }
  return given.normalize('NFC');
}

/** The file that a card shows for a source. */
export function fileOf(source: string): string {
  try {
    return decodeURIComponent(source);
  } catch {
    return source; // A bare `%` is part of the name.
  }
}

/** The name as Anki will store it: in lower case, and with an ending. */
export function chosenName(given: string, type: MediaType | undefined): string {
  const withEnding = extname(given) || !type ? given : `${given}.${type.ext}`;
  // Anki decodes a picture's source, and takes the name of a sound as it is.
  const name = existingName(
    kindOfType(type) === 'picture' ? fileOf(withEnding) : withEnding,
  ).toLowerCase();
  if (RESERVED.test(name) || Buffer.byteLength(name) > MAX_NAME_BYTES) {
    throw invalid(
      `Anki cannot store a file as "${given}": the name is too long, or not allowed on every system.`,
    );
  }
  return name;
}

/** A name from the end of a path or an address, or else from the content. */
export function derivedName(lastPart: string, type: MediaType | undefined, hash: string): string {
  const stem = fileOf(lastPart)
    .replace(/\.[^.]*$/, '')
    .replace(FORBIDDEN, '')
    .trim();
  const name = `${stem}.${type?.ext ?? 'bin'}`.normalize('NFC').toLowerCase();
  const usable = !RESERVED.test(name) && Buffer.byteLength(name) <= MAX_NAME_BYTES;
  return usable ? name : `${hash.slice(0, 16)}.${type?.ext ?? 'bin'}`;
}

export function withHash(name: string, hash: string): string {
  return name.replace(/(\.[^.]*)?$/, `-${hash.slice(0, 8)}$1`);
}

/** What shows or plays a file in a field. */
export function referenceTo(name: string, kind: MediaKind): string {
  return kind === 'picture'
    ? `<img src="${sourceFor(name)}">`
    : `[sound:${name.replaceAll('&', '&amp;')}]`;
}

function sourceFor(name: string): string {
  return (fileOf(name) === name ? name : name.replaceAll('%', '%25')).replaceAll('&', '&amp;');
}

/** Points a field's pictures of one source at a stored file. */
export function withSource(html: string, source: string, name: string): string {
  return html.replace(
    /(<img\b[^>]*?\bsrc=)(["'])(.*?)\2/gi,
    (whole, start: string, _, found: string) =>
      decodeHTML(found) === source ? `${start}"${sourceFor(name)}"` : whole,
  );
}

/** A package's text with the names that its files have in a note. Nothing if the note lacks one. */
export function withFilesOf(text: string, note: string): string | undefined {
  const held = [...note.matchAll(REFERENCE)].map(([whole, source = whole]) => ({
    source,
    key: keyOf(source),
  }));
  const heldAs = (wanted: string): string | undefined =>
    held.find(({ key }) => key === wanted)?.source ??
    held.find(({ key }) => key.replace(IMPORT_HASH, '') === wanted)?.source;

  let isWhole = true;
  const renamed = text.replace(REFERENCE, (whole: string, source: string = whole) => {
    const key = keyOf(source);
    const here = /^(https?:|data:|$)/.test(key) ? source : heldAs(key);
    isWhole &&= here !== undefined;
    return whole.slice(0, -source.length) + here;
  });
  return isWhole ? renamed : undefined;
}

function keyOf(source: string): string {
  return fileOf(decodeHTML(source.replace(/^["']|["']$/g, '')))
    .normalize()
    .toLowerCase();
}
