import { z } from 'zod';
import { names, takes } from './action';

type NoteRow = [id: number, noteType: string, fields: string, tags: string, cards: string | null];

/** There are many of these, so they get the cheapest check. */
const noteRow = z.custom<NoteRow>((row) => Array.isArray(row) && row.length === 5);

export const AUDIT_ACTIONS = {
  'engine.noteRows': takes<{ notes: number[] }>()('read', z.array(noteRow)),
  'engine.noteTags': takes<{ notes: number[] }>()('read', names),
};
