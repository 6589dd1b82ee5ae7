import { readFile, stat } from 'node:fs/promises';
import pLimit from 'p-limit';
import { attempt, Failure, invalid, messageOf } from '@/core/failure';
import { keyFor } from '@/core/files';
import { currentJob } from '@/core/job';
import { MAX_TEXT_BYTES, MB, tooLarge } from '@/core/size-limit';
import { listFolder } from '@/features/files/folder-listing';
import { checkLimit } from '@/text/note-files/limits';
import { decodeText, parseNotes } from '@/text/note-files/parse';
import type { ParseOptions, Row } from '@/text/note-files/parsed';
import type { Card, Folder, FolderFile } from './folder-cards';

const MARKDOWN = /\.(md|markdown)$/i;
const MAX_FOLDER_BYTES = 200 * MB;
const AT_ONCE = 16;

/** Reads the cards of every Markdown file in and below a folder. A bad file does not stop the rest. */
export async function readFolder(
  path: string,
  hints: ParseOptions & { encoding?: string },
): Promise<Folder> {
  const listing = await listFolder(path, MARKDOWN);
  const folder: Folder = { ...listing, path, cards: [], problems: [] };
  if (folder.files.length === 0) {
    throw invalid(
      `${path} holds no Markdown file, so nothing was changed.`,
      'Check the path, and that its drive is connected. Other files are imported one by one.',
    );
  }
  const contents = await readAll(folder.files);
  folder.files.forEach((file, index) => {
    const bytes = contents[index] as Buffer | Failure;
    if (!(bytes instanceof Failure)) file.bytes = bytes;
    const read = attempt(() => {
      if (bytes instanceof Failure) throw bytes;
      const { text } = decodeText(bytes, file.name, hints.encoding);
      return { text, parsed: parseNotes(text, 'markdown', hints) };
    });
    if (read instanceof Failure) {
      folder.problems.push({ file: file.name, reason: read.explanation });
      return;
    }
    const { parsed } = read;
    // A file that is one block of code is prose here, and not a table.
    if (parsed.format !== 'markdown') return;
    Object.assign(file, read);
    for (const problem of parsed.problems) folder.problems.push({ file: file.name, ...problem });
    for (const line of parsed.strayAnswers ?? [])
      folder.problems.push({ file: file.name, line, reason: 'This answer has no question.' });
    for (const row of parsed.rows) folder.cards.push({ file, row, hashes: hashesOf(row) });
    checkLimit('rows', folder.cards.length);
  });
  return folder;
}

async function readAll(files: FolderFile[]): Promise<(Buffer | Failure)[]> {
  let total = 0;
  const contents = await pLimit(AT_ONCE).map(files, async ({ path }) => {
    currentJob().signal?.throwIfAborted();
    try {
      const { size } = await stat(path);
      if (size > MAX_TEXT_BYTES) return tooLarge('It', MAX_TEXT_BYTES);
      total += size;
      return total > MAX_FOLDER_BYTES ? Buffer.alloc(0) : await readFile(path);
    } catch (error) {
      return invalid(`It cannot be read: ${messageOf(error)}`);
    }
  });
  if (total > MAX_FOLDER_BYTES) throw tooLarge("The folder's Markdown", MAX_FOLDER_BYTES);
  return contents;
}

function hashesOf({ fields, isReversed = false }: Row): Card['hashes'] {
  const texts = fields.map(({ name = '', text }) => [name, text.normalize('NFC')]);
  return {
    question: keyFor(texts[0]?.[1] ?? ''),
    card: keyFor(JSON.stringify([texts, isReversed])),
  };
}
