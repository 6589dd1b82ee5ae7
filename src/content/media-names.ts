import { extname } from 'node:path';
import { decodeHTML, escapeAttribute } from 'entities';
import { invalid } from '@/core/failure';
import { kindOfType, type MediaKind, type MediaType } from './media-type';

/** Anki's limit is 120, and a name that is taken grows by a hash. */
const MAX_NAME_BYTES = 110;
const FORBIDDEN = /[[\]<>:"/?*^\\|\p{Cc}\p{Cs}\p{Cn}\u00a0]/gu;
const RESERVED = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)|^\.|[. ]$/i;
const REFERENCE =
  /(<(?:img|audio|video|source|object)\b(?:[^<>"']|"[^"]*"|'[^']*')*?\b(?:src|data)=)("[^"]*"|'[^']*'|[^\s>]+)|\[sound:([^\]]+)\]/gi;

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

/** The names of the files that a field shows or plays. */
export function filesIn(field: string): string[] {
  return [...field.matchAll(REFERENCE)].map(([, , source, sound]) => nameIn(source, sound));
}

/** The field with other names for its files. A reference whose name stays is left byte for byte. */
export function withFilesRenamed(field: string, rename: (name: string) => string): string {
  return field.replace(REFERENCE, (whole, start?: string, source?: string, sound?: string) => {
    const name = rename(nameIn(source, sound));
    if (name === nameIn(source, sound)) return whole;
    return start ? `${start}"${escapeAttribute(name)}"` : referenceTo(name, 'playable');
  });
}

function nameIn(source = '', sound?: string): string {
  return decodeHTML(sound ?? source.replace(/^(["'])(.*)\1$/s, '$2')).normalize();
}
