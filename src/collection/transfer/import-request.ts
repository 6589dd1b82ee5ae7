import type { Problem } from '@/content/note-files/parsed';
import type { BatchOutcome } from '../batch-outcome';
import type { Format } from '../notes/formatter';

export const FILE_TYPES = ['csv', 'markdown', 'json', 'xlsx', 'apkg'] as const;
export type FileType = (typeof FILE_TYPES)[number];

export interface ImportRequest {
  path?: string;
  content?: string;
  type?: FileType;
  deckName?: string;
  modelName?: string;
  columns?: string[];
  header?: boolean;
  separator?: string;
  encoding?: string;
  sheet?: string;
  tags?: string[];
  /** By default what the file says, or else `skip`. */
  onDuplicate?: 'skip' | 'update' | 'add';
  format?: Format;
  createDeck?: boolean;
  dryRun?: boolean;
}

export interface Imported extends BatchOutcome {
  created: number;
  updated: number;
  skipped: number;
  failed: number;
  problems: Problem[];
  /** All of them, if `problems` lists only the first. */
  failedLines?: string;
  /** The skipped rows that say something else than their note. */
  differing?: Problem[];
  differingLines?: string;
  hasMore?: boolean;
  detected: Record<string, unknown>;
  samples: { deck?: string; modelName?: string; fields: Record<string, string>; tags: string[] }[];
  converted?: string[];
}

export const SAMPLES = 3;
export const SAMPLE_LENGTH = 150;
