import { Injectable } from '@nestjs/common';
import { inChunks } from '@/anki/chunks';
import { AnkiClient } from '@/anki/client';
import type { NoteInfo } from '@/anki/replies';
import { sameText } from '@/content/fields';
import { fold, matchName } from '@/content/names';
import { invalid } from '@/core/failure';
import { ascending, listSome, unique } from '@/core/lists';
import { unknownIds } from '../unknown-ids';
import type { NoteText } from '../write/change';

@Injectable()
export class NoteReader {
  constructor(private readonly anki: AnkiClient) {}

  /** Matching ids, oldest first. */
  async find(query: string): Promise<number[]> {
    return ascending(await this.anki.call('findNotes', { query }));
  }

  /** Cheaper than reading them, above all when they are gone. */
  existing(ids: readonly number[]): Promise<Set<number>> {
    return this.among(ids, '');
  }

  /** Those of these notes that have a card with reviews. */
  studied(ids: readonly number[]): Promise<Set<number>> {
    return this.among(ids, '(prop:reps>0 or -is:new)');
  }

  /** Those of these notes that match a search. */
  async among(ids: readonly number[], query: string): Promise<Set<number>> {
    return new Set(
      await inChunks(ids, { first: 5000, label: 'Checking notes' }, (chunk) =>
        this.find(`nid:${chunk.join(',')} ${query}`.trim()),
      ),
    );
  }

  /** The notes that exist, by id, in the order asked. */
  async read(ids: readonly number[]): Promise<Map<number, NoteInfo>> {
    const notes = await inChunks(ids, { first: 2000, label: 'Reading notes' }, (notes) =>
      this.anki.call('notesInfo', { notes }),
    );
    return new Map(notes.flatMap((note) => (note ? [[note.noteId, note]] : [])));
  }

  async get(noteId: number): Promise<NoteInfo> {
    const note = (await this.read([noteId])).get(noteId);
    if (!note) throw unknownIds('note', [noteId]);
    return note;
  }

  /** The note of each of these cards, and of their siblings. */
  async idsByCard(cards: number[]): Promise<Map<number, number>> {
    const notes = await this.read(await this.anki.call('cardsToNotes', { cards }));
    return new Map([...notes].flatMap(([id, note]) => note.cards.map((cardId) => [cardId, id])));
  }

  async sortByModified(ids: readonly number[]): Promise<number[]> {
    const times = await inChunks(ids, { first: 5000, label: 'Sorting notes' }, (notes) =>
      this.anki.call('notesModTime', { notes }),
    );
    return times
      .filter((time) => time !== undefined)
      .sort((a, b) => a.mod - b.mod)
      .map(({ noteId }) => noteId);
  }
}

/** A note's text by field name, in the note type's order. */
export function fieldsOf({ fields }: Pick<NoteInfo, 'fields'>): Map<string, string> {
  const ordered = Object.entries(fields).sort(([, a], [, b]) => a.order - b.order);
  return new Map(ordered.map(([name, { value }]) => [name, value]));
}

export function textOf(note: NoteInfo): NoteText {
  return { noteType: note.modelName, fields: Object.fromEntries(fieldsOf(note)), tags: note.tags };
}

/** A field that one side lacks counts as empty. */
export function sameFields(a: Record<string, string>, b: Record<string, string>): boolean {
  return Object.keys({ ...a, ...b }).every((name) => sameText(a[name] ?? '', b[name] ?? ''));
}

export function holdsFields(note: NoteInfo | undefined, fields: Record<string, string>): boolean {
  return Object.entries(fields).every(([name, text]) => {
    const held = note?.fields[name]?.value;
    return held !== undefined && sameText(held, text);
  });
}

/** `real` holds the field names of all the notes in question, whatever their types. */
export function requireFields(wanted: string[], real: string[]): void {
  const unknown = wanted.find((name) => !matchName(name, real));
  if (unknown === undefined) return;
  throw invalid(
    `None of these notes has a field "${unknown}".`,
    `Their fields are: ${listSome(real, 50)}.`,
  );
}

/** The notes with only the wanted fields. */
export function narrowed(notes: NoteInfo[], wanted: string[] | undefined): NoteInfo[] {
  if (!wanted || notes.length === 0) return notes;
  requireFields(wanted, unique(notes.flatMap((note) => Object.keys(note.fields))));
  const keep = new Set(wanted.map(fold));
  return notes.map((note) => ({
    ...note,
    fields: Object.fromEntries(
      Object.entries(note.fields).filter(([name]) => keep.has(fold(name))),
    ),
  }));
}
