import { unique } from '@/core/lists';
import { normalizeField } from './fields';
import { asEntity } from './html';

// Builds Anki searches. Things are named by id where Anki allows it, so that a name is never a pattern.

export const ACTIVE = '-is:suspended -is:buried';

export const WITH_MEDIA = '"re:src=|data=|sound\\x{3a}"';

/** Cards in these decks, including those that are now in a filtered deck. Subdecks are not implied. */
export function inDecks(decks: readonly { id: number }[]): string {
  // Anki expands `did:` to a bare `or`, which would swallow the terms beside it.
  return `(did:${decks.map(({ id }) => id).join(',')})`;
}

/** A deck with its subdecks, for when its id is not known. */
export function inDeckNamed(name: string): string {
  // In lower case these two are keywords.
  const spelt = /^(current|filtered)$/.test(name) ? name.toUpperCase() : name;
  return `"deck:${escapeName(spelt)}"`;
}

/** Notes of this type that Anki counts as having the same first field. */
export function duplicatesOf(noteTypeId: number, firstField: string): string {
  const term = (html: string): string => `"dupe:${noteTypeId},${html.replace(/["\\]/g, '\\$&')}"`;
  const field = normalizeField(firstField);
  if (withEntities(field) === field) return term(field);
  // One bare `&` makes Anki leave every entity of a field undecoded.
  const spellings = [field, withEntities(field), withEntities(field.replaceAll('&', '&amp;'))];
  const terms = unique(spellings).map(term);
  // Only a slower search by regular expression matches a raw no-break space.
  if (field.includes('\u00a0')) terms.push(`(mid:${noteTypeId} ${startingWith(field)})`);
  return anyOf(terms);
}

function startingWith(firstField: string): string {
  return `"re:(?-i)^${inRegex(firstField)}(\\x1f|$)"`;
}

/** Escapes text for a regular expression inside a search. */
function inRegex(text: string): string {
  return text.replace(/\W/gu, (c) => `\\x{${c.codePointAt(0)?.toString(16)}}`);
}

/** Notes of this type with text in the field at this position. */
export function withFieldFilled(noteTypeId: number, index: number): string {
  return `mid:${noteTypeId} "re:^([^\\x1f]*\\x1f){${index}}[^\\x1f]"`;
}

/** Notes that refer to a media file, in any of the ways that its name may be written. */
export function usingMedia(name: string): string {
  const spellings = unique([
    name,
    encodeURI(name),
    encodeURIComponent(name),
    name.replaceAll('&', '&amp;'),
  ]);
  return `"re:[${inRegex(`"'=:(`)}](${spellings.map(inRegex).join('|')})[${inRegex(`"' >])`)}]"`;
}

/** A search turns line breaks and wide spaces into plain spaces, unless they are entities. */
function withEntities(html: string): string {
  return html.replace(/[^\S ]|\x85/g, asEntity);
}

export function anyOf(terms: readonly string[]): string {
  return `(${terms.join(' or ')})`;
}

/** The deck names in a user's search, apart from patterns and keywords. */
export function decksNamedIn(query: string): string[] {
  return [...query.matchAll(/"deck:([^"]+)"|(?<![\w"])deck:(?:"([^"]+)"|([^\s()]+))/gi)]
    .map((match) => match[1] ?? match[2] ?? match[3] ?? '')
    .filter((name) => !/(?<!\\)[*_]|^(current|filtered)$/.test(name))
    .map((name) => name.replace(/\\(.)/g, '$1'));
}

/** A deck's or tag's name inside a quoted search term, where it must match only itself. */
export function escapeName(name: string): string {
  return name.replace(/["*_\\]/g, '\\$&');
}
