import type { NoteType } from '@/anki/client/actions/replies';
import type { CardSnapshot, NoteSnapshot } from '@/anki/ports/snapshots';
import type { Undo } from '@/changes/undo';
import { currentJob } from '@/core/job';
import { counted } from '@/core/numbers';

/** The snapshot with the current card ids, template positions and field names. */
export function currentSnapshot(snapshot: NoteSnapshot, type: NoteType, undo: Undo): NoteSnapshot {
  const texts = formerNames(snapshot, type, undo).map((name) => name && snapshot.fields[name]);
  return {
    ...snapshot,
    noteType: type.name,
    fields: Object.fromEntries(type.fields.map((name, index) => [name, texts[index] ?? ''])),
    cards: currentCards(snapshot, undo).filter(
      ({ ord }) => type.isCloze || ord < type.templates.length,
    ),
  };
}

/** The cards under the current ids and positions. Those whose template a later call removed are left out. */
export function currentCards({ noteType, cards }: NoteSnapshot, undo: Undo): CardSnapshot[] {
  return cards.flatMap((card) => {
    const ord = undo.ord(noteType, card.ord);
    return ord === undefined ? [] : { ...card, ord, cardId: undo.cardId(card.cardId) };
  });
}

/** False, with a conflict, if no card of the snapshot has a template any more, or a studied one has none. */
export function proceedIfCardsFit(
  noteId: number,
  snapshot: NoteSnapshot,
  type: NoteType,
  undo: Undo,
): boolean {
  const kept = currentSnapshot({ ...snapshot, fields: {} }, type, undo).cards;
  const lost = snapshot.cards.filter(
    ({ cardId }) => !kept.some((card) => card.cardId === undo.cardId(cardId)),
  );
  if (lost.length === 0) return true;
  const reason = 'The template of a card is gone. Repeat this undo once it is back.';
  if (kept.length === 0) {
    undo.skip({ noteId }, reason);
    return false;
  }
  const isStudied = lost.some(({ reviews }) => reviews.length > 0);
  if (!undo.proceedOrSkip({ noteId }, isStudied && reason)) return false;
  undo.differs(
    lost.length,
    (count) => `Left out, since the template is gone: ${counted(count, 'card')}.`,
  );
  return true;
}

/** A note's text under the current field names. Fields that later calls removed are left out. */
export function currentFields(
  { noteType, fields }: Pick<NoteSnapshot, 'noteType' | 'fields'>,
  undo: Undo,
): Record<string, string> {
  return Object.fromEntries(
    Object.entries(fields).flatMap(([former, text]) => {
      const name = undo.fieldName(noteType, former);
      return name ? [[name, text]] : [];
    }),
  );
}

/** True if all the snapshot's text still has a field, or `force` is set. Otherwise records a conflict. */
export function proceedIfTextFits(
  noteId: number,
  snapshot: NoteSnapshot,
  type: NoteType,
  undo: Undo,
): boolean {
  const kept = formerNames(snapshot, type, undo);
  const lost = Object.keys(snapshot.fields)
    .filter((name) => snapshot.fields[name] && !kept.includes(name))
    .join(', ');
  if (!lost) return true;
  if (!undo.proceedOrSkip({ noteId }, `Its note type no longer has the field ${lost}.`))
    return false;
  currentJob().warn(`The text of ${lost} is left out, since "${type.name}" has no such field.`);
  return true;
}

/** The name that each of the type's fields has in the snapshot. */
function formerNames(snapshot: NoteSnapshot, type: NoteType, undo: Undo): (string | undefined)[] {
  const then = Object.keys(snapshot.fields);
  const now = then.map((name) => undo.fieldName(snapshot.noteType, name));
  return type.fields.map((name, index) => {
    if (now.includes(name)) return then[now.indexOf(name)];
    // Renames made in Anki are not in the journal. A new name at the position of a missing one is taken for one.
    const displaced = now[index];
    if (displaced === undefined || type.fields.includes(displaced)) return undefined;
    currentJob().warn(`The text of ${displaced} goes to ${name}, which has taken its place.`);
    return then[index];
  });
}
