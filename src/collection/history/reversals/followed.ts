import type { NoteType } from '@/anki/replies';
import { withFieldsRenamed } from '@/content/template';
import { currentJob } from '@/core/job';
import type { NoteSnapshot, Templates } from '../../write/change';
import type { Undo } from '../undo';

/** A snapshot with today's ids and fields. */
export function followed(snapshot: NoteSnapshot, type: NoteType, undo: Undo): NoteSnapshot {
  const texts = formerNames(snapshot, type, undo).map((name) => name && snapshot.fields[name]);
  return {
    ...snapshot,
    noteType: type.name,
    fields: Object.fromEntries(type.fields.map((name, index) => [name, texts[index] ?? ''])),
    cards: snapshot.cards
      .filter(({ ord }) => type.isCloze || ord < type.templates.length)
      .map((card) => ({ ...card, cardId: undo.cardId(card.cardId) })),
  };
}

/** A note's text under the names that later calls gave its fields, without those that they removed. */
export function followedFields(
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

/** Anki writes a field's new name into the templates. */
export function followedTemplates(templates: Templates, noteType: string, undo: Undo): Templates {
  const follow = (side: string): string =>
    withFieldsRenamed(side, (former) => undo.fieldName(noteType, former) ?? former);
  return Object.fromEntries(
    Object.entries(templates).map(([name, { Front, Back }]) => [
      name,
      { Front: follow(Front), Back: follow(Back) },
    ]),
  );
}

/** Whether to go on with a note, which takes `force` if some of its text has no field left. */
export function textFits(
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
  if (!undo.overcomes({ noteId }, `Its note type no longer has the field ${lost}.`)) return false;
  currentJob().warn(`The text of ${lost} is left out, since "${type.name}" has no such field.`);
  return true;
}

/** What each of a type's fields was called. */
function formerNames(snapshot: NoteSnapshot, type: NoteType, undo: Undo): (string | undefined)[] {
  const then = Object.keys(snapshot.fields);
  const now = then.map((name) => undo.fieldName(snapshot.noteType, name));
  return type.fields.map((name, index) => {
    if (now.includes(name)) return then[now.indexOf(name)];
    // What the user did in Anki is not known, but a new name in the place of a missing one looks like a renaming.
    const displaced = now[index];
    if (displaced === undefined || type.fields.includes(displaced)) return undefined;
    currentJob().warn(`The text of ${displaced} goes to ${name}, which has taken its place.`);
    return then[index];
  });
}
