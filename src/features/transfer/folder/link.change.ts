import { z } from 'zod';
import { ids } from '@/anki/client/actions/action';
import { writeConflict } from '@/anki/ports/batch';
import type { Ports } from '@/anki/ports/port';
import { noteContent } from '@/anki/ports/snapshots';
import type { ChangeKind } from '@/changes/change';
import {
  deleteRecord,
  type FolderRecord,
  type FolderSettings,
  folderSettings,
  type Link,
  link,
  readRecord,
  writeRecord,
} from './folder-record';

/** The key of the change that holds the record's settings, and not a link. */
export const SETTINGS = 'settings';

const entry = z.union([link, folderSettings]);
type Entry = z.output<typeof entry>;

/** One entry of a folder's record. All such changes of a plan are to one record, and stand together. */
const schema = z.object({
  kind: z.literal('folderLink'),
  record: z.string(),
  key: z.string(),
  before: entry.nullable(),
  after: entry.nullable(),
  /** What must have been changed for `after` to be true. */
  needs: z.array(z.string()).optional(),
  /** The note that the same plan adds, whose id is known only then. */
  added: z.object({ after: noteContent, twins: ids }).optional(),
});

export type LinkChange = z.output<typeof schema>;

export const linkChange: ChangeKind<LinkChange> = {
  schema,
  label: 'Linking cards to notes',
  // The record is one file.
  chunkSize: Number.MAX_SAFE_INTEGER,
  forcesFullSync: false,
  savesTypingFirst: false,
  dependencies: ({ needs = [] }) => ({ provides: [], needs }),
  journalFacts: null,
  nameOf: ({ record }) => record,
  check: null,

  async prepare(changes, ports) {
    await Promise.all([fillNoteIds(changes, ports), fillDeckId(changes, ports)]);
  },

  async apply(changes, ports) {
    const name = changes[0]?.record ?? '';
    const record = await readRecord(name, ports);
    const links = record?.links ?? new Map<string, Link>();
    let settings = record?.settings ?? null;
    const replies = changes.map(({ key, after }) => {
      if (key === SETTINGS) settings = after as FolderSettings | null;
      else if (!isLink(after)) links.delete(key);
      else if (after.noteId) links.set(key, after);
      else return writeConflict('Its new note was changed or deleted meanwhile.');
      return true;
    });
    await (settings ? writeRecord({ name, settings, links }, ports) : deleteRecord(name, ports));
    return replies;
  },

  async readBack(changes, ports, sent) {
    await sent.replies;
    const record = await readRecord(changes[0]?.record ?? '', ports);
    return changes.map(({ key, after }) => isSameEntry(entryOf(record, key), after) || undefined);
  },

  complete: (change) => ({ ...change, needs: undefined, added: undefined }),

  /** An entry that a later import has changed stays, unless its note is to go. The notes' own changes report the conflicts. */
  async undo(changes, undo, ports) {
    const record = await readRecord(changes[0]?.record ?? '', ports);
    const back = changes.flatMap(({ record: name, key, before, after }): LinkChange[] => {
      const now = entryOf(record, key);
      if (isSameEntry(now, before) || (before && !isSameEntry(now, after))) return [];
      return [{ kind: 'folderLink', record: name, key, before: now, after: before }];
    });
    const settings = back.find(({ key }) => key === SETTINGS);
    if (!record && !settings) return;
    const leaving = new Set(back.filter(({ after }) => !after).map(({ key }) => key));
    const keepsLinks = [...(record?.links.keys() ?? [])].some((key) => !leaving.has(key));
    for (const change of back)
      if (change !== settings || change.after || !keepsLinks) undo.changes.push(change);
  },
};

/** The order of the keys does not count, and neither does one that is `undefined`. */
export function isSameEntry(a: Entry | null, b: Entry | null): boolean {
  if (!a || !b) return a === b;
  const keys = Object.keys({ ...a, ...b }) as (keyof Entry)[];
  return keys.every(
    (key) => a[key] === b[key] || JSON.stringify(a[key]) === JSON.stringify(b[key]),
  );
}

function isLink(value: Entry | null): value is Link {
  return !!value && 'noteId' in value;
}

function entryOf(record: FolderRecord | undefined, key: string): Entry | null {
  return (key === SETTINGS ? record?.settings : record?.links.get(key)) ?? null;
}

/** Gives each new link its note's id and guid. The id stays 0 if the note was not added. */
async function fillNoteIds(changes: LinkChange[], { notes, noteTypes }: Ports): Promise<void> {
  const drafts = changes.flatMap(({ added, after }) =>
    added && isLink(after)
      ? { after, modelName: added.after.noteType, fields: added.after.fields, known: added.twins }
      : [],
  );
  if (drafts.length > 0) {
    const typeOf = await noteTypes.ofNotes(drafts);
    const typed = drafts.map((draft) => ({ ...draft, type: typeOf(draft) }));
    const found = await notes.findAdded(typed, []);
    drafts.forEach(({ after }, index) => (after.noteId = found[index] ?? 0));
  }
  const fresh = changes.flatMap(({ added, before, needs, after }) =>
    isLink(after) && after.noteId && (added ?? (needs && !before)) ? after : [],
  );
  const held = await notes.read(fresh.map(({ noteId }) => noteId));
  const guids = await notes.guidsOf([...held.values()]);
  for (const after of fresh) after.guid = guids.get(after.noteId);
}

async function fillDeckId(changes: LinkChange[], { decks }: Ports): Promise<void> {
  const settings = changes.find(({ key }) => key === SETTINGS)?.after as FolderSettings | null;
  if (settings) settings.deckId ??= (await decks.tree()).find(settings.deckName)?.id;
}
