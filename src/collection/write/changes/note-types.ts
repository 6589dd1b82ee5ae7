import type { FieldSettings, NewNoteType, Sides } from '@/anki/actions/note-types';
import type { MayAddCards } from './notes';

export interface NoteTypeCreation {
  kind: 'noteType';
  before: null;
  after: NewNoteType;
}

export type Templates = Record<string, Sides>;
export type Look = { css: string } | { templates: Templates };

export interface LookChange extends MayAddCards {
  kind: 'look';
  noteType: string;
  before: Look;
  after: Look;
}

export interface FieldPlace {
  name: string;
  index: number;
  /** Of a field that goes or comes back: each note's text in it. */
  texts?: [noteId: number, text: string][];
  /** And the templates, since Anki takes the field out of them. */
  templates?: Templates;
  settings?: FieldSettings;
}

/** One field of a note type is added, removed, renamed or moved. */
export interface FieldListChange extends MayAddCards {
  kind: 'fieldList';
  noteType: string;
  /** Needed to check a removal. */
  noteTypeId?: number;
  before: FieldPlace | null;
  after: FieldPlace | null;
  /** What Anki made of the templates. Known afterwards. */
  templatesLeft?: Templates;
}
