import { lineageOf } from '@/anki/ports/deck-tree';
import type { FieldTexts } from '@/anki/ports/snapshots';
import { mediaNamesIn } from '@/text/fields';

/** Things by name, as `thing` gives them. */
export interface Dependencies {
  provides: string[];
  needs: string[];
}

export const thing = {
  everything: 'everything',
  allNotes: 'all notes',
  card: (id: number): string => `card ${id}`,
  note: (id: number): string => `note ${id}`,
  file: (name: string): string => `file ${name}`,
  deck: (name: string): string => `deck ${name}`,
  /** With their parents. */
  decks: (...names: string[]): string[] => names.flatMap(lineageOf).map(thing.deck),
  filesIn: (fields: FieldTexts): string[] =>
    Object.values(fields).flatMap(mediaNamesIn).map(thing.file),
};

export function onCard({ cardId }: { cardId: number }, needs: string[] = []): Dependencies {
  return { provides: [thing.card(cardId)], needs: [thing.card(cardId), ...needs] };
}

export function onNote({ noteId }: { noteId: number }, needs: string[] = []): Dependencies {
  return { provides: [thing.note(noteId), thing.allNotes], needs: [thing.note(noteId), ...needs] };
}

/** For a change whose failure stops the rest of its plan. */
export function onEverything(_?: unknown, needs: string[] = []): Dependencies {
  return { provides: [thing.everything], needs };
}
