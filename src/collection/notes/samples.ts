import type { NoteType } from '@/anki/replies';
import { cardsOfNote, type NoteDraft, type SampleCard, sampleCard } from '@/content/card-preview';

const SAMPLES = 3;

export interface TypedDraft extends NoteDraft {
  type: NoteType;
}

/** For a dry run: the first cards of these notes, as they would look. */
export function samplesOf(notes: readonly TypedDraft[]): SampleCard[] {
  return notes
    .slice(0, SAMPLES)
    .flatMap((note) => cardsOfNote(note, note.type).map((ord) => ({ note, ord })))
    .slice(0, SAMPLES)
    .map(({ note, ord }) => sampleCard(note, note.type, ord));
}
