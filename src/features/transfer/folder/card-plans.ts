import { CardQueue, CardType, type NoteInfo, type NoteType } from '@/anki/client/actions/replies';
import type { CardRecord } from '@/anki/ports/cards';
import { deckKey } from '@/anki/ports/deck-tree';
import { matchFields } from '@/anki/ports/note-checks';
import { fieldsOf, holdsFields } from '@/anki/ports/notes';
import type { FieldTexts, NoteContent } from '@/anki/ports/snapshots';
import type { Change } from '@/changes/change';
import { invalid } from '@/core/failure';
import { planEdit } from '@/features/notes/edit-plans';
import { clozeNumbers } from '@/text/cloze';
import { sameText } from '@/text/fields';
import { cleanTags, missingTags, sameTags } from '@/text/tags';
import type { ImportRequest } from '../note-import.schemas';
import type { RowDraft } from '../row-drafts';
import { withOldNumbers } from './cloze-numbers';
import type { Card } from './folder-cards';
import { fieldHash, isAsLinked, type Link } from './folder-record';
import { textsOf } from './linked-notes';

/** What is done for one card, or for one note whose card is gone. */
export interface CardPlan {
  /** Of its link, if it has one. */
  key?: string;
  file: string;
  line?: number;
  noteId?: number;
  changes: Change[];
  /** The link afterwards: `null` if it goes, and absent if it stays as it is. */
  link?: Link | null;
  /** Why its text is not brought in step. */
  conflict?: string;
  /** The note afterwards, if its text is written. */
  content?: NoteContent;
}

export interface PlanContext {
  request: ImportRequest;
  types: NoteType[];
  /** The deck for a file's cards. */
  deckFor(file: string): string;
  /** Known for each note that may be moved, suspended, unsuspended or renumbered. */
  cardsOf(note: NoteInfo): CardRecord[];
}

export type Outcome = Omit<CardPlan, 'key' | 'file' | 'line'>;

function tagsOf({ file, row }: Card): string[] {
  return cleanTags([...(file.parsed?.tags ?? []), ...row.tags]);
}

/** A link that says that the card and these fields of its note agree. */
export function linkFor(card: Card, noteId: number, names: string[], fields: FieldTexts): Link {
  const hashes = names.map((name) => (fields[name] === undefined ? null : fieldHash(fields[name])));
  return { noteId, file: card.file.name, ...card.hashes, fields: hashes, tags: tagsOf(card) };
}

/** Brings a note in step with its card. Only what changed in the file is applied, so what was done in Anki stays. */
export function planLinked(card: Card, note: NoteInfo, link: Link, context: PlanContext): Outcome {
  const text = card.draft && planText(card, card.draft, note, link, context);
  const tags = tagsOf(card);
  const changes = [
    ...(text?.changes ?? []),
    ...planTags(note, link.tags, tags, cleanTags(context.request.tags ?? [])),
    ...planMoves(note, link.file, card.file.name, context),
    ...planReturn(note, link, context),
  ];
  const { noteId } = note;
  const after = { ...link, ...text?.link, file: card.file.name, tags, suspended: undefined };
  return { ...text, noteId, changes, link: after };
}

/** For a card whose note was deleted in Anki, and is not to be added again. */
export function planDeleted(card: Card, link: Link, { request }: PlanContext): Outcome {
  const moved = { ...link, file: card.file.name };
  if (isKeptDeleted(card, link)) return { changes: [], link: moved };
  return request.onConflict === 'keepAnki'
    ? { changes: [], link: { ...moved, ...card.hashes, keepsAnki: true } }
    : { changes: [], link: moved, conflict: 'Its note was deleted in Anki.' };
}

/** The user's choice holds until the card changes in its file. */
export function isKeptDeleted({ hashes }: Card, link: Link): boolean {
  return !!link.keepsAnki && link.card === hashes.card;
}

/** For a note in the deck that has a new card's first field. */
export function planAdoption(card: Card, note: NoteInfo, context: PlanContext): Outcome {
  const link: Link = { ...linkFor(card, note.noteId, [], {}), tags: [], isAdopted: true };
  const outcome = planLinked(card, note, link, context);
  if (!outcome.conflict) return outcome;
  const conflict = 'The deck has a note with this first field already, with other text.';
  return { noteId: note.noteId, changes: [], conflict };
}

function planText(
  card: Card,
  draft: RowDraft,
  note: NoteInfo,
  link: Link,
  context: PlanContext,
): Outcome {
  const old = fieldsOf(note);
  const wanted = wantedFields(draft, note, link, context);
  const linkTo = (fields: FieldTexts, keepsAnki?: true): Link => ({
    ...linkFor(card, link.noteId, [...old.keys()], fields),
    keepsAnki,
  });
  if (holdsFields(note, wanted)) return { changes: draft.media, link: linkTo(wanted) };
  if (link.keepsAnki && link.card === card.hashes.card) return { changes: [] };

  const fillsOwnField = [...old].some(
    ([name, text], at) => !link.fields[at] && text && !sameText(text, wanted[name] ?? text),
  );
  const { onConflict } = context.request;
  if (link.keepsAnki || fillsOwnField || !isAsLinked(link, textsOf(note))) {
    const held = Object.fromEntries([...old].filter(([name]) => name in wanted));
    if (onConflict === 'keepAnki') return { changes: [], link: linkTo(held, true) };
    const where = link.card === card.hashes.card ? 'in Anki' : 'both in Anki and in its file';
    if (onConflict !== 'useFolder') return { changes: [], conflict: `It was edited ${where}.` };
  }
  const type = context.types.find(({ name }) => name === note.modelName) ?? draft.type;
  const edits = planEdit(note, type, matchFields(wanted, type));
  const deck = context.deckFor(card.file.name);
  const content = { deck, noteType: type.name, fields: wanted, tags: draft.tags };
  return { changes: [...draft.media, ...edits], link: linkTo(wanted), content };
}

/** The card's text under the note's field names. A field that the card has stopped filling is emptied. */
function wantedFields(
  { type, fields }: RowDraft,
  note: NoteInfo,
  link: Link,
  context: PlanContext,
): FieldTexts {
  const names = [...fieldsOf(note).keys()];
  const wanted: FieldTexts = Object.fromEntries(
    names.filter((_, at) => link.fields[at]).map((name) => [name, '']),
  );
  // The note may have been given another type.
  const hasNames = Object.keys(fields).every((name) => names.includes(name));
  for (const [given, text] of Object.entries(fields)) {
    const name = hasNames ? given : names[type.fields.indexOf(given)];
    if (name === undefined)
      throw invalid(
        `Its note has the type "${note.modelName}", which has no field for "${given}".`,
      );
    const old = note.fields[name]?.value ?? '';
    const isCloze = old !== text && clozeNumbers(old).size > 0;
    const studied = isCloze ? context.cardsOf(note).filter(hasHistory) : [];
    const used = studied.map(({ ord }) => ord + 1);
    wanted[name] = used.length > 0 ? withOldNumbers(old, text, used) : text;
  }
  return wanted;
}

function hasHistory({ schedule }: CardRecord): boolean {
  return schedule.reps > 0 || schedule.type !== CardType.new;
}

function planTags(note: NoteInfo, then: string[], now: string[], asked: string[]): Change[] {
  const { noteId, tags: before } = note;
  const kept = missingTags(missingTags([...now, ...asked], then), before);
  const after = [...kept, ...missingTags(kept, cleanTags([...missingTags(then, now), ...asked]))];
  return sameTags(before, after) ? [] : [{ kind: 'tags', noteId, before, after }];
}

/** A card that the user has put in another deck stays there. */
function planMoves(note: NoteInfo, from: string, to: string, context: PlanContext): Change[] {
  if (from === to) return [];
  const [home, after] = [deckKey(context.deckFor(from)), context.deckFor(to)];
  return context
    .cardsOf(note)
    .filter(({ deck }) => deckKey(deck) === home && deck !== after)
    .map(({ cardId, deck: before, borrowed }) => ({
      kind: 'move',
      cardId,
      before,
      after,
      borrowed: borrowed || undefined,
    }));
}

/** Unsuspends the cards that were suspended for being missing. */
function planReturn(note: NoteInfo, { suspended }: Link, context: PlanContext): Change[] {
  return (suspended ? context.cardsOf(note) : [])
    .filter(
      ({ ord, schedule }) => suspended?.includes(ord) && schedule.queue === CardQueue.suspended,
    )
    .map(({ cardId }) => ({ kind: 'suspension', cardId, before: true, after: false }));
}
