import { z } from 'zod';
import { hits, ids, ignored, names, reloading, slow, takes } from './action';
import { noteInfo, orMissing } from './replies';

export interface NoteParams {
  deckName: string;
  modelName: string;
  fields: Record<string, string>;
  tags: string[];
  /** AnkiConnect ignores it. */
  guid?: string;
  options: { allowDuplicate: boolean; duplicateScope?: 'collection' | 'deck' };
}

interface NoteEdit {
  id: number;
  fields: Record<string, string>;
  /** The engine refuses a field that the user has typed in since this was read. */
  expected?: Record<string, string>;
}

interface WantedNote {
  noteId: number;
  /** Absent if the note is there, and only cards come back. */
  note?: object;
  cards: object[];
}

const idPairs = z.array(z.tuple([z.number(), z.number()]));

/** Pairs of a former id and its successor, where they differ. */
export const newIds = z.object({ notes: idPairs, cards: idPairs });
export type NewIds = z.output<typeof newIds>;

export const NOTE_ACTIONS = {
  findNotes: takes<{ query: string }>()('read', hits),
  notesInfo: takes<{ notes: number[] } | { query: string }>()('read', z.array(orMissing(noteInfo))),
  notesModTime: takes<{ notes: number[] }>()(
    'read',
    z.array(orMissing(z.object({ noteId: z.number(), mod: z.number() }))),
  ),
  addNote: takes<{ note: NoteParams }>()('write', z.number()),
  updateNoteFields: reloading(takes<{ note: Omit<NoteEdit, 'expected'> }>()('write', ignored)),
  deleteNotes: reloading(takes<{ notes: number[] }>()('write', ignored)),
  /** All or none, except for duplicates that are not allowed, which get `null`. */
  'engine.addNotes': takes<{ notes: NoteParams[] }>()(
    'write',
    z.array(z.object({ noteId: z.number(), cardIds: ids }).nullable()),
  ),
  /** For each, the ids that changed; `null` if its note is back already, or is gone and can take no cards. */
  'engine.restoreNotes': takes<{ restorations: WantedNote[] }>()(
    'write',
    z.array(newIds.nullable()),
  ),

  /** The cards that would come back under new ids. */
  'engine.findSyncedDeletions': takes<{ cardIds: number[] }>()('read', ids),
  /** For each note, its cards, or why it was refused. */
  'engine.updateNotes': takes<{ notes: NoteEdit[] }>()(
    'write',
    z.array(z.union([ids, z.string()])),
  ),
  /** For each text, the notes of the type that Anki counts as having that first field. */
  'engine.findTwins': takes<{ noteTypeId: number; texts: string[] }>()('read', z.array(ids)),
  /** Pairs of a guid and its note, for those that the collection has. */
  'engine.findByGuid': takes<{ guids: string[] }>()(
    'read',
    z.array(z.tuple([z.string(), z.number()])),
  ),
  /** Both lists give the old position for each new one, or -1. */
  'engine.changeNoteType': takes<{
    noteIds: number[];
    source: string;
    target: string;
    fields: number[];
    templates: number[];
  }>()('write', ignored),

  /** It overwrites notes and note types with the package's, where those are newer. */
  importPackage: reloading(slow(takes<{ path: string }>()('write', z.literal(true)))),
  'engine.exportPackage': slow(
    takes<{ noteIds: number[]; path: string; withScheduling: boolean }>()('read', ignored),
  ),

  getTags: takes()('read', names),
  addTags: reloading(takes<{ notes: number[]; tags: string }>()('write', ignored)),
  /** Also removes the child tags. */
  removeTags: reloading(takes<{ notes: number[]; tags: string }>()('write', ignored)),
  clearUnusedTags: takes()('write', ignored),
};
