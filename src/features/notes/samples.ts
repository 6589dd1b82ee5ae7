import type { NoteType } from '@/anki/client/actions/replies';
import { cardsOfNote, type DraftCard, draftCard, type NoteDraft } from '@/text/card-preview';

const SAMPLES = 3;

export interface TypedDraft extends NoteDraft {
  type: NoteType;
}

/** For a dry run: the first cards of these notes. */
export function firstCardsOf(notes: readonly TypedDraft[]): DraftCard[] {
  return notes
    .slice(0, SAMPLES)
    .flatMap((note) => cardsOfNote(note, note.type).map((ord) => ({ note, ord })))
    .slice(0, SAMPLES)
    .map(({ note, ord }) => draftCard(note, note.type, ord));
}
