import type { NoteInfo, NoteType } from '@/anki/replies';
import { cardsOfNote } from '@/content/card-preview';
import { sameText } from '@/content/fields';
import { lackedBy, sameTags, withoutTags } from '@/content/tags';
import { currentJob } from '@/core/job';
import type { FieldsChange, TagsChange } from '../write/change';
import { confirmEmptying, type MayEmptyCards } from './empty-cards';
import { flawIn } from './note-checks';
import { fieldsOf } from './note-reader';
import { occlusionFlawIn } from './occlusion-checks';

/**
 * No change if the note holds this text already. It throws if the edit would break the note.
 * With `guard`, for a note that has been studied, leaving one of its cards blank must be confirmed.
 */
export function planEdit(
  note: NoteInfo,
  type: NoteType,
  given: ReadonlyMap<string, string>,
  guard?: MayEmptyCards,
): FieldsChange[] {
  const old = fieldsOf(note);
  const edits = [...given].filter(([name, text]) => !sameText(text, old.get(name) ?? ''));
  if (edits.length === 0) return [];

  const edited = new Map([...old, ...edits]);
  for (const check of [occlusionFlawIn, flawIn]) {
    const flaw = check(edited, type);
    // A note that is flawed already must stay editable.
    if (flaw && flaw.message !== check(old, type)?.message) throw flaw;
  }

  const cardsOf = (fields: typeof old): number[] => cardsOfNote({ fields, tags: note.tags }, type);
  const kept = cardsOf(edited);
  const dropped = cardsOf(old)
    .filter((ord) => !kept.includes(ord))
    .map((ord) => (type.isCloze ? `c${ord + 1}` : `"${type.templates[ord]?.name}"`));
  if (dropped.length > 0) {
    if (guard) {
      const loss = `Note ${note.noteId} has been studied, and this would leave its card ${dropped.join(', ')} blank.`;
      confirmEmptying(guard, loss, 'Keep the text or the cloze number that makes the card.');
    }
    currentJob().warn(
      `Note ${note.noteId} no longer fills ${dropped.join(', ')}, which leaves an empty card. Tools > Empty Cards in Anki removes it.`,
    );
  }
  const before = Object.fromEntries(edits.map(([name]) => [name, old.get(name) ?? '']));
  const after = Object.fromEntries(edits);
  return [
    { kind: 'fields', noteId: note.noteId, before, after, newestCard: Math.max(...note.cards) },
  ];
}

/** Removing a tag takes its children too. */
export function planTags(
  { noteId, tags: before }: NoteInfo,
  add: string[],
  remove: string[] = [],
): TagsChange[] {
  const kept = withoutTags(before, remove);
  const after = [...kept, ...lackedBy(kept, add)];
  return sameTags(before, after) ? [] : [{ kind: 'tags', noteId, before, after }];
}
