import { z } from 'zod';
import { noteInfo, orMissing, type Review } from '../replies';
import { ids, ignored, names, slow, takes } from './action';

export interface NewNote {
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
  note?: {
    noteType: string;
    guid: string;
    fields: Record<string, string>;
    tags: string[];
    mod?: number;
  };
  cards: {
    cardId: number;
    ord: number;
    deck: string;
    flags: number;
    mod?: number;
    schedule: object;
    reviews: Review[];
  }[];
}

const idPairs = z.array(z.tuple([z.number(), z.number()]));

export const NOTE_ACTIONS = {
  findNotes: takes<{ query: string }>()('read', ids),
  notesInfo: takes<{ notes: number[] } | { query: string }>()('read', z.array(orMissing(noteInfo))),
  notesModTime: takes<{ notes: number[] }>()(
    'read',
    z.array(orMissing(z.object({ noteId: z.number(), mod: z.number() }))),
  ),
  addNote: takes<{ note: NewNote }>()('write', z.number()),
  updateNoteFields: takes<{ note: Omit<NoteEdit, 'expected'> }>()('write', ignored),
  deleteNotes: takes<{ notes: number[] }>()('write', ignored),
  /** All or none, except for duplicates that are not allowed, which get `null`. */
  'engine.addNotes': takes<{ notes: NewNote[] }>()('write', z.array(z.number().nullable())),
  /** For each, the ids that changed; `null` if its note is back already, or is gone and can take no cards. */
  'engine.restoreNotes': takes<{ restorations: WantedNote[] }>()(
    'write',
    z.array(z.object({ notes: idPairs, cards: idPairs }).nullable()),
  ),
  /** The cards of each note. */
  'engine.getCardIds': takes<{ noteIds: number[] }>()('read', z.array(ids)),
  /** The cards that would come back under new ids. */
  'engine.findSyncedDeletions': takes<{ cardIds: number[] }>()('read', ids),
  /** For each note, why it was refused. */
  'engine.updateNotes': takes<{ notes: NoteEdit[] }>()('write', z.array(z.string().nullable())),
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
  importPackage: slow(takes<{ path: string }>()('write', z.literal(true))),
  'engine.exportPackage': slow(
    takes<{ noteIds: number[]; path: string; withScheduling: boolean }>()('read', ignored),
  ),

  getTags: takes()('read', names),
  addTags: takes<{ notes: number[]; tags: string }>()('write', ignored),
  /** Also removes the child tags. */
  removeTags: takes<{ notes: number[]; tags: string }>()('write', ignored),
  clearUnusedTags: takes()('write', ignored),
};
