import type { NoteInfo, NoteType } from '@/anki/client/actions/replies';
import { checkFields } from '@/anki/ports/note-checks';
import { fieldsOf } from '@/anki/ports/notes';
import { currentJob } from '@/core/job';
import type { TagsChange } from '@/features/tags/tags.change';
import { cardsOfNote } from '@/text/card-preview';
import { sameText } from '@/text/fields';
import { missingTags, sameTags, withoutTags } from '@/text/tags';
import { confirmEmptying, type MayEmptyCards } from './empty-cards';
import type { FieldsChange } from './fields.change';
import { checkOcclusion } from './occlusion-checks';

/**
 * Returns no change if the note already has this text, and throws if the edit would break the note.
 * Pass `guard` for a studied note: leaving one of its cards blank then needs confirmation.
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
  for (const check of [checkOcclusion, checkFields]) {
    const failure = check(edited, type);
    // A note that already has this problem must stay editable.
    if (failure && failure.message !== check(old, type)?.message) throw failure;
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

/** Removing a tag also removes its child tags. */
export function planTags(
  { noteId, tags: before }: NoteInfo,
  add: string[],
  remove: string[] = [],
): TagsChange[] {
  const kept = withoutTags(before, remove);
  const after = [...kept, ...missingTags(kept, add)];
  return sameTags(before, after) ? [] : [{ kind: 'tags', noteId, before, after }];
}
