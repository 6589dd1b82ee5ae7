import type { NoteInfo, NoteType } from '@/anki/replies';
import { sameText } from '@/content/fields';
import { lackedBy, sameTags, withoutTags } from '@/content/tags';
import { currentJob } from '@/core/job';
import type { FieldsChange, TagsChange } from '../write/change';
import { cardsMadeBy, flawIn } from './note-checks';
import { fieldsOf } from './note-reader';

/** No change if the note holds this text already. It throws if the edit would break the note. */
export function planEdit(
  note: NoteInfo,
  type: NoteType,
  given: ReadonlyMap<string, string>,
): FieldsChange[] {
  const old = fieldsOf(note);
  const edits = [...given].filter(([name, text]) => !sameText(text, old.get(name) ?? ''));
  if (edits.length === 0) return [];

  const edited = new Map([...old, ...edits]);
  const flaw = flawIn(edited, type);
  // A note that is flawed already must stay editable.
  if (flaw && flaw.message !== flawIn(old, type)?.message) throw flaw;

  const kept = cardsMadeBy(edited, type);
  const dropped = cardsMadeBy(old, type).filter((card) => !kept.includes(card));
  if (dropped.length > 0) {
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
