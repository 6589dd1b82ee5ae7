/** A card that could not be read is not gone, so its note must not be treated as missing. */
import { groupBy } from '@/core/lists';
import { abbreviate } from '@/text/clip';
import { parseLines } from '@/text/note-files/markdown-lines';
import { readableText } from '@/text/readable';
import { looseKey } from '@/text/similarity';
import type { Card, Folder, FolderProblem } from './folder-cards';
import { type LinkedNote, textsOf } from './linked-notes';

const QUOTE_LENGTH = 60;

/** Returns a test of whether a note's card may still be in the folder, where it could not be read. */
export function mayBeUnread(
  folder: Folder,
  problems: FolderProblem[],
): (one: LinkedNote) => boolean {
  const troubled = new Set(problems.map(({ file }) => file));
  // A drive that is not mounted leaves an empty folder.
  const places = new Set([
    ...troubled,
    ...folder.unread.map(({ name }) => name),
    ...folder.emptyFolders,
  ]);
  const present = new Set(folder.files.map(({ name }) => name));
  const files = folder.files.filter(({ name }) => troubled.has(name));
  const isAnyUnread = files.some(({ bytes }) => !bytes);
  let unparsed: string | undefined;

  return ({ link, note }) => {
    const parts = link.file.split('/');
    if (parts.some((_, at) => places.has(parts.slice(0, at + 1).join('/')))) return true;
    if (!note || files.length === 0) return false;
    // Its file may have been renamed, or the card moved, to one that has a problem.
    if (isAnyUnread && !present.has(link.file)) return true;
    unparsed ??= files.map(({ bytes }) => lettersOf(bytes?.toString() ?? '')).join(' ');
    return unparsed.includes(lettersOf(readableText(textsOf(note)[0] ?? '')) || ' \0');
  };
}

/** What is left of a text in any markup. In ASCII, it is also the same in any encoding. */
function lettersOf(text: string): string {
  return looseKey(text.replace(/[<&\0\ufffd]/g, '')).replace(/[^\p{L}\p{N}]/gu, '');
}

/**
 * A problem for each file that still has the words of a free link's note, outside its cards. How a file is read
 * depends on all of it, so more prose can turn `a::b` into prose, and a first marked card the plain headings.
 */
export function filesWithUnreadCards(
  folder: Folder,
  cards: Card[],
  free: LinkedNote[],
  known: FolderProblem[],
): FolderProblem[] {
  if (free.length === 0) return [];
  const troubled = new Set(known.map(({ file }) => file));
  // An unmarked card that is left out was read, and the user chose to do without it.
  const hashes = new Set(folder.cards.map(({ hashes }) => hashes.card));
  const lostIn = groupBy(
    free.filter(({ link }) => !hashes.has(link.card) && !troubled.has(link.file)),
    ({ link }) => link.file,
  );
  const cardsIn = groupBy(cards, ({ file }) => file);

  return folder.files.flatMap((file) => {
    const lost = lostIn.get(file.name);
    if (!lost || !file.text) return [];
    const shown = parseLines(file.text).filter(({ kind }) => kind !== 'comment' && kind !== 'code');
    const inFile = wordsIn(shown);
    const inCards = wordsIn((cardsIn.get(file) ?? []).flatMap(({ row }) => row.fields));
    const unread = lost
      .map(({ link, note }) => (note ? textsOf(note) : []).filter((_, at) => link.fields[at]))
      .map((fields) => fields.map((html) => ({ text: readableText(html) })))
      .find((sides) => {
        const words = wordsIn(sides);
        return words.trim() !== '' && inFile.includes(words) && !inCards.includes(words);
      });
    if (!unread) return [];
    const reason = `"${abbreviate(unread[0]?.text ?? '', QUOTE_LENGTH)}" is still in this file, but no longer reads as a card. Write such cards as "front :: back" or with Q: and A:, or remove their text.`;
    return { file: file.name, reason };
  });
}

/** The words without their markup, with a space on each side of each. */
function wordsIn(parts: { text: string }[]): string {
  const words = parts.flatMap(
    ({ text }) => text.normalize('NFC').match(/[\p{L}\p{M}\p{N}]+/gu) ?? [],
  );
  return ` ${words.join(' ')} `;
}
