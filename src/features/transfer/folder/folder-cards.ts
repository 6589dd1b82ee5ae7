import type { Failure } from '@/core/failure';
import type { FolderListing } from '@/features/files/folder-listing';
import type { ParsedFile, Row } from '@/text/note-files/parsed';
import type { RowDraft } from '../row-drafts';

export interface FolderFile {
  /** As in `Heart/Valves.md`. */
  name: string;
  path: string;
  bytes?: Buffer;
  /** Both are absent if it cannot be read or parsed. */
  text?: string;
  parsed?: ParsedFile;
}

export interface Card {
  file: FolderFile;
  row: Row;
  /** As in a link. */
  hashes: { question: string; card: string };
  /** Made only if the card may differ from its note. */
  draft?: RowDraft;
}

export interface FolderProblem {
  file: string;
  line?: number;
  reason: string;
}

export interface Folder extends Omit<FolderListing, 'files'> {
  path: string;
  files: FolderFile[];
  cards: Card[];
  problems: FolderProblem[];
}

export function problemOf({ file, row }: Card, { explanation }: Failure): FolderProblem {
  return { file: file.name, line: row.line, reason: explanation };
}

export const placeOf = ({ file, row }: Card): string => `${file.name}:${row.line}`;
