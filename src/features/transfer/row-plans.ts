import { matchFields } from '@/anki/ports/note-checks';
import { sameFields, textOf } from '@/anki/ports/notes';
import type { NoteContent } from '@/anki/ports/snapshots';
import type { Change } from '@/changes/change';
import { Failure } from '@/core/failure';
import { listSome } from '@/core/lists';
import { planEdit, planTags } from '@/features/notes/edit-plans';
import { sameText } from '@/text/fields';
import { missingTags } from '@/text/tags';
import type { ExistingNote, ReadFile, RowDraft } from './row-drafts';
import type { Match } from './row-matcher';

/** The plan for one row. A row with no changes and no failure is skipped. */
export interface RowPlan {
  line: number;
  changes: Change[];
  failure?: Failure;
  /** The note after the import. Absent if it will differ from the row. */
  note?: NoteContent;
  /** Why a valid row is skipped although its text is not in Anki. */
  differs?: { from: 'note' | 'otherDeck' | 'row'; reason: string };
  /** The earlier row for the same note. */
  repeats?: RowPlan;
}

export function planSkip(draft: RowDraft, match: Match, file: ReadFile): Partial<RowPlan> {
  const differences = match.notes.map((note) => differencesFrom(note, draft, file));
  const same = match.notes.find((_, index) => differences[index]?.length === 0);
  if (same) return { note: contentOf(same) };
  const reason = `It differs from ${describe(match.notes)} in: ${differences[0]?.join(', ')}.`;
  return { differs: { from: match.isInOtherDeck ? 'otherDeck' : 'note', reason } };
}

export function planRowUpdate(draft: RowDraft, match: Match, file: ReadFile): Partial<RowPlan> {
  const [note, other] = match.notes as [ExistingNote, ...ExistingNote[]];
  if (other || match.isAmbiguous) {
    const skipped = planSkip(draft, match, file);
    if (skipped.note) return skipped;
    throw new Failure(
      'duplicate',
      `It could stand for ${describe(match.notes)}${other ? '' : ', and so could another line'}, so nothing was updated.`,
      "Give the row its note's deck or guid (exportNotes writes both), or use updateNotes.",
    );
  }
  const fields = matchFields(Object.fromEntries(editedFields(note, draft, file)), draft.type);
  if (match.isInOtherDeck && fields.size > 0 && !file.parsed.anki?.matchScope) {
    throw new Failure(
      'duplicate',
      `Its first field is not in "${draft.deck}", but in ${describe([note])}, which was not updated.`,
      'To update that note, pass its deck as deckName, or no deckName. To add the row, pass onDuplicate: "add".',
    );
  }
  if (note.modelName !== draft.type.name) {
    throw new Failure(
      'conflict',
      `Its guid is that of note ${note.noteId}, whose type is "${note.modelName}" and not "${draft.type.name}".`,
    );
  }
  const existing = contentOf(note);
  return {
    changes: [...planEdit(note, draft.type, fields), ...planTags(note, draft.tags)],
    note: {
      ...existing,
      fields: { ...existing.fields, ...Object.fromEntries(fields) },
      tags: [...existing.tags, ...missingTags(existing.tags, draft.tags)],
    },
  };
}

/** If two rows describe one note, the first is imported and the second is skipped. */
export function planRepeat(draft: RowDraft, first: RowDraft, repeats?: RowPlan): Partial<RowPlan> {
  const isSame =
    sameFields(first.fields, draft.fields) && missingTags(first.tags, draft.tags).length === 0;
  const reason = `Line ${first.line} has the same ${draft.guid ? 'guid' : 'first field'}.`;
  return { repeats, differs: isSame ? undefined : { from: 'row', reason } };
}

/** The fields in which the row differs from the note. Text that was exported from the note is not converted again. */
function editedFields(note: ExistingNote, draft: RowDraft, file: ReadFile): Map<string, string> {
  const edits = new Map<string, string>();
  for (const [name, html] of Object.entries(draft.fields)) {
    const old = note.fields[name]?.value ?? '';
    if (sameText(html, old)) continue;
    const isEdit = file.format === 'auto' && file.parsed.format !== 'markdown';
    const text = isEdit ? file.formatter.edited(draft.typed.get(name) ?? '', old) : html;
    if (!sameText(text, old)) edits.set(name, text);
  }
  return edits;
}

function differencesFrom(note: ExistingNote, draft: RowDraft, file: ReadFile): string[] {
  if (note.modelName !== draft.type.name) return ['note type'];
  const lacksTags = missingTags(note.tags, draft.tags).length > 0;
  return [...editedFields(note, draft, file).keys(), ...(lacksTags ? ['tags'] : [])];
}

function contentOf(note: ExistingNote): NoteContent {
  return { ...textOf(note), deck: note.decks[0] ?? '' };
}

function describe(notes: ExistingNote[]): string {
  const named = notes.map(({ noteId, decks }) => `${noteId} (${decks[0]})`);
  return `${notes.length > 1 ? 'the notes' : 'note'} ${listSome(named, 10)}`;
}
