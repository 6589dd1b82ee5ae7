import { inChunks } from '@/anki/chunks';
import type { NoteInfo, NoteType } from '@/anki/replies';
import {
  type CardType,
  cardsOfNote,
  hasAnswer,
  hasQuestion,
  type NoteDraft,
  type SampleCard,
  sampleCard,
} from '@/content/card-preview';
import { tagsIn } from '@/content/template';
import { counted } from '@/core/numbers';
import { fieldsOf, type NoteReader } from '../notes/note-reader';

const SAMPLES = 3;

export interface Effects {
  cardsAdded: number;
  /** Cards whose front becomes blank. */
  cardsEmptied: number;
  /** Other cards, whose back no longer shows an answer. */
  answersEmptied: number;
  samples: SampleCard[];
}

interface Effect {
  kind: Exclude<keyof Effects, 'samples'> | 'changed';
  noteId: number;
  ord: number;
}

/** Works out what new templates, or the removal of a field, would do to a note type's cards. */
export async function effectsOnCards(
  reader: NoteReader,
  before: NoteType,
  after: CardType,
  removedField?: string,
): Promise<Effects> {
  const draftOf = (note: NoteInfo, without?: string): NoteDraft => ({
    fields: new Map([...fieldsOf(note)].filter(([name]) => name !== without)),
    tags: note.tags,
  });
  const [ids, hasCard] = await Promise.all([
    reader.find(`mid:${before.id}`),
    cardsHeld(reader, before),
  ]);
  const effectsOn = (note: NoteInfo): Effect[] => {
    const { noteId } = note;
    const [old, now] = [draftOf(note), draftOf(note, removedField)];
    const ords = before.isCloze ? cardsOfNote(old, before) : [...before.templates.keys()];
    return ords.flatMap((ord): Effect | [] => {
      const asks = hasQuestion(now, after, ord);
      if (!hasCard(noteId, ord)) return asks ? { kind: 'cardsAdded', noteId, ord } : [];
      if (!asks) return hasQuestion(old, before, ord) ? { kind: 'cardsEmptied', noteId, ord } : [];
      if (hasAnswer(old, before, ord) && !hasAnswer(now, after, ord))
        return { kind: 'answersEmptied', noteId, ord };
      return differs(before, after, ord) ? { kind: 'changed', noteId, ord } : [];
    });
  };
  // Most edits are of the HTML around the fields. Then only notes that lack a card need reading.
  const lacksCard = (id: number): boolean => before.templates.some((_, ord) => !hasCard(id, ord));
  const keepsFields = tagsOf(before) === tagsOf(after);
  const toRead = ids.filter((id, at) => !keepsFields || at < SAMPLES || lacksCard(id));
  const effects = await inChunks(toRead, { first: 2000, label: 'Reading notes' }, async (chunk) =>
    [...(await reader.read(chunk)).values()].flatMap(effectsOn),
  );

  const ofKind = (kind: Effect['kind']): Effect[] =>
    effects.filter((effect) => effect.kind === kind);
  const [emptied, unanswered, added] = [
    ofKind('cardsEmptied'),
    ofKind('answersEmptied'),
    ofKind('cardsAdded'),
  ];
  const shown = [
    ...[emptied, unanswered, added].flatMap((some) => some.slice(0, 1)),
    ...ofKind('changed'),
  ].slice(0, SAMPLES);
  const notes = await reader.read(shown.map(({ noteId }) => noteId));
  return {
    cardsAdded: added.length,
    cardsEmptied: emptied.length,
    answersEmptied: unanswered.length,
    samples: shown.flatMap(({ noteId, ord }) => {
      const note = notes.get(noteId);
      return note ? sampleCard(draftOf(note, removedField), after, ord) : [];
    }),
  };
}

async function cardsHeld(
  reader: NoteReader,
  type: NoteType,
): Promise<(noteId: number, ord: number) => boolean> {
  if (type.isCloze) return () => true;
  const holders = await Promise.all(
    type.templates.map(
      async (_, ord) => new Set(await reader.find(`mid:${type.id} card:${ord + 1}`)),
    ),
  );
  return (noteId, ord) => holders[ord]?.has(noteId) ?? false;
}

/** What goes blank, in words for a person, if anything does. */
export function describeEmptied({ cardsEmptied, answersEmptied }: Effects): string | undefined {
  const parts = [
    cardsEmptied > 0 && `${counted(cardsEmptied, 'card')} with a blank front`,
    answersEmptied > 0 && `${counted(answersEmptied, 'card')} with no answer`,
  ];
  return parts.filter(Boolean).join(' and ') || undefined;
}

function differs(before: CardType, after: CardType, ord: number): boolean {
  const [old, now] = [before, after].map(({ isCloze, templates }) => templates[isCloze ? 0 : ord]);
  return old?.front !== now?.front || old?.back !== now?.back;
}

function tagsOf({ templates }: CardType): string {
  return JSON.stringify(templates.map(({ front, back }) => [tagsIn(front), tagsIn(back)]));
}
