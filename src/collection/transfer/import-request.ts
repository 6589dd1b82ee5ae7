import type { Problem } from '@/content/note-files/parsed';
import type { Format } from '../notes/formatter';

export const FILE_TYPES = ['csv', 'markdown', 'json', 'apkg'] as const;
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
  tags?: string[];
  onDuplicate: 'skip' | 'update' | 'add';
  format?: Format;
  createDeck?: boolean;
  dryRun?: boolean;
}

export interface Imported {
  success: boolean;
  created: number;
  updated: number;
  skipped: number;
  failed: number;
  problems: Problem[];
  detected: Record<string, unknown>;
  samples: { deck?: string; modelName?: string; fields: Record<string, string>; tags: string[] }[];
  converted?: string[];
}

export const SAMPLES = 3;
export const SAMPLE_LENGTH = 150;
