import type { NoteInfo, NoteType } from '@/anki/client/actions/replies';
import { fieldsOf, type NotePort } from '@/anki/ports/notes';
import { chunksOf, inChunks } from '@/core/chunks';
import { counted } from '@/core/numbers';
import type { CardReader } from '@/features/rendering/card-reader';
import type { InputOf, out } from '@/features/schemas';
import {
  cardsOfNote,
  type CardType,
  draftCard,
  hasAnswer,
  hasQuestion,
  type NoteDraft,
} from '@/text/card-preview';
import { countsAsFilled, type FieldValues, partsShown, tagsIn } from '@/text/template';

export const SAMPLES = 3;

/** `cardsEmptied` get a blank front. `answersEmptied` keep their front, but their back shows no answer. */
type Effects = Required<InputOf<typeof out.cardEffects>>;

interface Effect {
  kind: Exclude<keyof Effects, 'samples'> | 'changed';
  noteId: number;
  ord: number;
}

/** Works out what new templates, or the removal of a field, would do to a note type's cards. */
export async function predictCardEffects(
  reader: NotePort,
  cardReader: CardReader,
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
    readExistingCards(reader, before),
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
  // Most edits change only the HTML around the fields. Then only notes that lack a card are read.
  const lacksCard = (id: number): boolean => before.templates.some((_, ord) => !hasCard(id, ord));
  const keepsFields = tagsOf(before) === tagsOf(after);
  const toRead = ids.filter((id, at) => !keepsFields || at < SAMPLES || lacksCard(id));
  const effects = await inChunks(toRead, { first: 2000, label: 'Reading notes' }, async (chunk) =>
    [...(await reader.read(chunk)).values()].flatMap(effectsOn),
  );

  const ofKind = (kind: Effect['kind']): Effect[] =>
    effects.filter((effect) => effect.kind === kind);
  const emptied = ofKind('cardsEmptied');
  const unanswered = ofKind('answersEmptied');
  const added = ofKind('cardsAdded');
  const sampled = [
    ...[emptied, unanswered, added].flatMap((some) => some.slice(0, 1)),
    ...ofKind('changed'),
  ].slice(0, SAMPLES);
  const notes = await reader.read(sampled.map(({ noteId }) => noteId));
  return {
    cardsAdded: added.length,
    cardsEmptied: emptied.length,
    answersEmptied: unanswered.length,
    samples: await cardReader.samples(
      sampled.flatMap(({ noteId, ord }) => {
        const note = notes.get(noteId);
        return note ? draftCard(draftOf(note, removedField), after, ord) : [];
      }),
    ),
  };
}

export interface NewCard {
  noteId: number;
  /** The first card that its note has. */
  sibling: number;
  /** Among the templates of `after`. */
  ord: number;
  note: NoteDraft;
}

/**
 * The cards that Anki makes once a template has come or gone: of every template, each that is missing.
 * `moreFields` gives a note's text in fields that come with the change.
 */
export async function predictNewCards(
  reader: NotePort,
  before: NoteType,
  after: CardType,
  moreFields: (noteId: number) => [string, string][] = () => [],
): Promise<{ cards: NewCard[]; versionDependent: NewCard[] }> {
  const [ids, hadCard] = await Promise.all([
    reader.find(`mid:${before.id}`),
    readExistingCards(reader, before),
  ]);
  const formerOrds = after.templates.map(({ name }) =>
    before.templates.findIndex((template) => template.name === name),
  );
  const missingOf = (noteId: number): number[] =>
    formerOrds.flatMap((former, ord) => (hadCard(noteId, former) ? [] : ord));
  const [cards, versionDependent]: [NewCard[], NewCard[]] = [[], []];
  const toRead = ids.filter((id) => missingOf(id).length > 0);
  for (const chunk of chunksOf(toRead, { first: 2000, label: 'Reading notes' })) {
    for (const [noteId, info] of await reader.read(chunk)) {
      const fields = new Map([...fieldsOf(info), ...moreFields(noteId)]);
      const note = { fields, tags: info.tags };
      const [sibling] = info.cards;
      if (!sibling) continue;
      for (const ord of missingOf(noteId)) {
        const front = after.templates[ord]?.front ?? '';
        const isMade = showsAField(front, fields);
        const card = { noteId, sibling, ord, note };
        if (isMade) cards.push(card);
        if (isMade !== showsAField(front, withBuiltIns(note))) versionDependent.push(card);
      }
    }
  }
  return { cards, versionDependent };
}

function showsAField(front: string, fields: FieldValues): boolean {
  return partsShown(front, fields).some(
    (part) => typeof part !== 'string' && countsAsFilled(fields.get(part.field)),
  );
}

/** When it makes cards, newer Anki counts these as filled fields, and 24.11 does not. */
function withBuiltIns({ fields, tags }: NoteDraft): FieldValues {
  const builtIn = (name: string): string =>
    name === 'Tags'
      ? tags.join(' ')
      : /^(Card|CardFlag|CardID|Deck|Subdeck|Type)$/.test(name)
        ? name
        : '';
  return { get: (name) => fields.get(name) ?? builtIn(name) };
}

async function readExistingCards(
  reader: NotePort,
  type: NoteType,
): Promise<(noteId: number, ord: number) => boolean> {
  if (type.isCloze) return () => true;
  const notesWithCard = await Promise.all(
    type.templates.map(
      async (_, ord) => new Set(await reader.find(`mid:${type.id} card:${ord + 1}`)),
    ),
  );
  return (noteId, ord) => notesWithCard[ord]?.has(noteId) ?? false;
}

/** Describes the cards that become blank, for a message. Undefined if there are none. */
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
