import { sameText } from '@/content/fields';
import { lackedBy } from '@/content/tags';
import { Failure } from '@/core/failure';
import { listSome } from '@/core/lists';
import { planEdit, planTags } from '../notes/edit-plans';
import { matchFields } from '../notes/note-checks';
import { sameFields, textOf } from '../notes/note-reader';
import type { Change, NoteContent } from '../write/change';
import type { ReadFile, RowDraft } from './row-drafts';
import type { HeldNote, Match } from './row-matcher';

/** What becomes of one row. With no changes and no failure it is skipped. */
export interface Fate {
  line: number;
  changes: Change[];
  failure?: Failure;
  /** The note as Anki will hold it, if that is what the row says. */
  note?: NoteContent;
  /** Why Anki will not hold what the row says, although the row is sound. */
  differs?: { from: 'note' | 'otherDeck' | 'row'; reason: string };
  /** The earlier row for the same note. */
  repeats?: Fate;
}

export function skip(draft: RowDraft, match: Match<RowDraft>, file: ReadFile): Partial<Fate> {
  const differences = match.notes.map((note) => differencesFrom(note, draft, file));
  const same = match.notes.find((_, index) => differences[index]?.length === 0);
  if (same) return { note: contentOf(same) };
  const reason = `It differs from ${describe(match.notes)} in: ${differences[0]?.join(', ')}.`;
  return { differs: { from: match.isInOtherDeck ? 'otherDeck' : 'note', reason } };
}

export function update(draft: RowDraft, match: Match<RowDraft>, file: ReadFile): Partial<Fate> {
  const [note, other] = match.notes as [HeldNote, ...HeldNote[]];
  if (other || match.isContested) {
    const skipped = skip(draft, match, file);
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
  const held = contentOf(note);
  return {
    changes: [...planEdit(note, draft.type, fields), ...planTags(note, draft.tags)],
    note: {
      ...held,
      fields: { ...held.fields, ...Object.fromEntries(fields) },
      tags: [...held.tags, ...lackedBy(held.tags, draft.tags)],
    },
  };
}

/** Of two rows for one note, the first counts. */
export function repetition(draft: RowDraft, first: RowDraft, repeats?: Fate): Partial<Fate> {
  const isSame =
    sameFields(first.fields, draft.fields) && lackedBy(first.tags, draft.tags).length === 0;
  const reason = `Line ${first.line} has the same ${draft.guid ? 'guid' : 'first field'}.`;
  return { repeats, differs: isSame ? undefined : { from: 'row', reason } };
}

/** The fields in which the row differs from the note. Text that came from the note goes back unchanged. */
function editedFields(note: HeldNote, draft: RowDraft, file: ReadFile): Map<string, string> {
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

function differencesFrom(note: HeldNote, draft: RowDraft, file: ReadFile): string[] {
  if (note.modelName !== draft.type.name) return ['note type'];
  const lacksTags = lackedBy(note.tags, draft.tags).length > 0;
  return [...editedFields(note, draft, file).keys(), ...(lacksTags ? ['tags'] : [])];
}

function contentOf(note: HeldNote): NoteContent {
  return { ...textOf(note), deck: note.decks[0] ?? '' };
}

function describe(notes: HeldNote[]): string {
  const named = notes.map(({ noteId, decks }) => `${noteId} (${decks[0]})`);
  return `${notes.length > 1 ? 'the notes' : 'note'} ${listSome(named, 10)}`;
}
