import { extname } from 'node:path';
import { decodeHTML, decodeHTMLStrict, escapeAttribute } from 'entities';
import { invalid } from '@/core/failure';
import { kindOfType, type MediaKind, type MediaType } from './media-type';

/** Anki's limit is 120, and a hash is appended to a name that is taken. */
const MAX_NAME_BYTES = 110;
const FORBIDDEN = /[[\]<>:"/?*^\\|\p{Cc}\p{Cs}\p{Cn}\u00a0]/gu;
const RESERVED = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)|^\.|[. ]$/i;
const REFERENCE =
  /(<(?:img|audio|video|source|object)\b(?:[^<>"']|"[^"]*"|'[^']*')*?\b(?:src|data)=)("[^"]*"|'[^']*'|[^\s>]+)|\[sound:([^\]]{1,1000})\]/gi;

const isStorable = (name: string): boolean =>
  !RESERVED.test(name) && Buffer.byteLength(name) <= MAX_NAME_BYTES;

/** Refuses what would reach outside the media folder, or that Anki would read as another name. */
export function checkMediaName(given: string): string {
  if (given.match(FORBIDDEN) || /^\.\.?$/.test(given)) {
    throw invalid(
      `${JSON.stringify(given)} is not the name of a media file.`,
      'A name has no folder, and none of [ ] < > : " ? * ^ |',
    );
  }
  return given.normalize('NFC');
}

/** The file name that a `src` attribute refers to. */
export function decodeFileName(source: string): string {
  try {
    return decodeURIComponent(source);
  } catch {
    return source; // A bare `%` is part of the name.
  }
}

/** The name as Anki will store it: in lower case, and with an extension. */
export function normalizeMediaName(given: string, type: MediaType | undefined): string {
  const withEnding = extname(given) || !type ? given : `${given}.${type.ext}`;
  // Anki decodes a picture's source, and takes the name of a sound as it is.
  const name = checkMediaName(
    kindOfType(type) === 'picture' ? decodeFileName(withEnding) : withEnding,
  ).toLowerCase();
  if (!isStorable(name)) {
    throw invalid(
      `Anki cannot store a file as "${given}": the name is too long, or not allowed on every system.`,
    );
  }
  return name;
}

/** A name made from the last part of a path or URL, or else from the content's hash. */
export function deriveMediaName(
  lastPart: string,
  type: MediaType | undefined,
  hash: string,
): string {
  const stem = decodeFileName(lastPart)
    .replace(/\.[^.]*$/, '')
    .replace(FORBIDDEN, '')
    .trim();
  const name = `${stem}.${type?.ext ?? 'bin'}`.normalize('NFC').toLowerCase();
  return isStorable(name) ? name : `${hash.slice(0, 16)}.${type?.ext ?? 'bin'}`;
}

export function withHash(name: string, hash: string): string {
  return name.replace(/(\.[^.]*)?$/, `-${hash.slice(0, 8)}$1`);
}

/** The markup that shows or plays a file in a field. */
export function referenceTo(name: string, kind: MediaKind): string {
  return kind === 'picture'
    ? `<img src="${sourceFor(name)}">`
    : `[sound:${name.replaceAll('&', '&amp;')}]`;
}

function sourceFor(name: string): string {
  return (decodeFileName(name) === name ? name : name.replaceAll('%', '%25')).replaceAll(
    '&',
    '&amp;',
  );
}

/** Changes each `<img>` with this source to show a stored file. */
export function withSource(html: string, source: string, name: string): string {
  return html.replace(
    /(<img\b[^>]*?\bsrc=)(["'])(.*?)\2/gi,
    (whole, start: string, _, found: string) =>
      decodeHTML(found) === source ? `${start}"${sourceFor(name)}"` : whole,
  );
}

/** The names of the files that a field shows or plays. */
export function filesIn(field: string): string[] {
  if (!/[=[]/.test(field)) return [];
  return [...field.matchAll(REFERENCE)]
    .filter(([whole, , source]) => source ?? whole.startsWith('[sound:'))
    .map(([, , source, sound]) => nameIn(source, sound));
}

/** The name under which Anki looks for a file that a note names, once its media check has run. */
export function repairedName(name: string): string {
  return name.normalize().replaceAll('\u00a0', ' ').replace(FORBIDDEN, '');
}

/** Anki's importer rewrites a reference to a file whose name some system cannot store. It leaves a path or URL alone. */
export function survivesImport(name: string): boolean {
  const isPath = /[^/]\/+[^/.]/.test(name);
  return isPath || (name !== '' && repairedName(name) === name && isStorable(name));
}

/** As Anki decodes a file's name or LaTeX: one `&` that begins no entity leaves the whole text as it is. */
export function decodeEntities(text: string): string {
  if (!text.includes('&')) return text;
  const hasBareSign = text.match(/&(?:#?\w+;)?/g)?.some((sign) => decodeHTMLStrict(sign) === sign);
  return hasBareSign ? text : decodeHTMLStrict(text).replaceAll('\u00a0', ' ');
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
  return decodeEntities(sound ?? source.replace(/^(["'])(.*)\1$/s, '$2')).normalize();
}
