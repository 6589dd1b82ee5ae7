import { copyFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { lackedBy } from '@/content/tags';
import { attempt, Failure } from '@/core/failure';
import type { MediaReader } from '../media/media-reader';
import type { NoteTypeReader } from '../note-types/note-type-reader';
import type { NoteReader } from '../notes/note-reader';
import { writeForImport } from '../packages/archive-writer';
import { ankiIsElsewhere, type CollectionFile } from '../packages/collection-file';
import { withDatabase } from '../packages/database';
import { type HeldNote, type Holdings, readHoldings } from '../packages/holdings';
import type { OpenPackage, PackagedNote } from '../packages/package-reader';
import { repack } from '../packages/repacking';
import { noteTexts, type ShownTexts } from '../shown-texts';
import type { Change, PackageImport, Plan } from '../write/change';
import { PackageMedia } from './package-media';
import { planUpdate } from './package-updates';

interface Readers {
  file: CollectionFile;
  notes: NoteReader;
  types: NoteTypeReader;
  media: MediaReader;
  shown: ShownTexts;
}

interface Task {
  path: string;
  open: OpenPackage;
  /** A folder that Anki can read. */
  folder: string;
  update: boolean;
  dryRun?: boolean;
}

interface Update {
  note: PackagedNote;
  changes: Change[];
}

export interface PackagePlan extends Plan {
  /** Absent if no note is new. */
  addition?: PackageImport;
  added: PackagedNote[];
  updates: Update[];
  refused: { note: PackagedNote; failure: Failure }[];
  /** Notes that the collection has with other text or fewer tags, and that are left as they are. */
  differing: PackagedNote[];
}

/** A note is known by its guid alone. Anki's importer gets only the new ones, and the others are edited. */
export async function planPackage(readers: Readers, task: Task): Promise<PackagePlan> {
  const { open, update } = task;
  const held = await readers.file.read((copy) => readHoldings(copy, open.notes));
  if (!held) throw ankiIsElsewhere();
  const isKnown = ({ guid }: PackagedNote): boolean => held.notes.has(guid);
  const media = await PackageMedia.match(
    open.media,
    { notes: open.notes, toUpdate: update ? open.notes.filter(isKnown) : [] },
    await readers.file.mediaFolder(),
  );
  const notes = open.notes.map((note) => media.renamedIn(note));
  const added = notes.filter((note) => !isKnown(note));
  const differing = notes
    .filter(isKnown)
    .filter((note) => differs(note, held.notes.get(note.guid)) || media.needsStoring(note));

  const { updates, refused } = await planUpdates(
    readers,
    task,
    update ? differing : [],
    held,
    media,
  );
  const written = [...added, ...updates.map(({ note }) => note)];
  const addition =
    added.length > 0 ? await planAddition(readers, task, added, held, media) : undefined;
  const edits = updates.flatMap(({ changes }) => changes);
  return {
    summary: `Import ${basename(task.path)}`,
    changes: [
      ...(await media.planStoring(written, task.folder)),
      ...(addition ? [addition] : []),
      ...edits.sort((a, b) => a.kind.localeCompare(b.kind)),
    ],
    ...{ addition, added, updates, refused, differing: update ? [] : differing },
  };
}

function differs({ fields, tags }: PackagedNote, held?: HeldNote): boolean {
  const [theirs, ours] = [[...fields.keys()], [...(held?.fields.keys() ?? [])]];
  const heldText = (name: string): string =>
    held?.fields.get(name) ?? held?.fields.get(ours[theirs.indexOf(name)] ?? '') ?? '';
  return (
    [...fields].some(([name, text]) => text.normalize() !== heldText(name).normalize()) ||
    lackedBy(held?.tags ?? [], tags).length > 0
  );
}

async function planUpdates(
  readers: Readers,
  { dryRun }: Task,
  notes: PackagedNote[],
  held: Holdings,
  media: PackageMedia,
): Promise<Pick<PackagePlan, 'updates' | 'refused'>> {
  const idOf = ({ guid }: PackagedNote): number => held.notes.get(guid)?.noteId ?? 0;
  const [infos, types] = await Promise.all([
    readers.notes.read(notes.map(idOf)),
    readers.types.all(),
  ]);
  const planned: Pick<PackagePlan, 'updates' | 'refused'> = { updates: [], refused: [] };
  for (const note of notes) {
    const info = infos.get(idOf(note));
    const type = types.find(({ name }) => name === info?.modelName);
    const changes =
      info && type
        ? attempt(() => planUpdate(note, info, type))
        : new Failure('conflict', 'It was deleted or changed meanwhile.', 'Import it again.');
    if (changes instanceof Failure) {
      planned.refused.push({ note, failure: changes });
      continue;
    }
    const edit = changes.find((change) => change.kind === 'fields');
    const failure = edit && readers.shown.conflictOver(noteTexts(edit.noteId, edit.before), dryRun);
    if (failure) planned.refused.push({ note, failure });
    else if (changes.length > 0 || media.needsStoring(note))
      planned.updates.push({ note, changes });
  }
  return planned;
}

async function planAddition(
  readers: Readers,
  { open, folder, dryRun }: Task,
  notes: PackagedNote[],
  held: Holdings,
  media: PackageMedia,
): Promise<PackageImport> {
  const [database, file] = [join(folder, 'new-notes'), join(folder, 'new-notes.apkg')];
  await copyFile(open.database, database);
  const { noteIds, sharedTypeIds, presets } = withDatabase(database, (copy) =>
    repack(copy, notes, held),
  );
  if (!dryRun) await writeForImport(file, { database, media: media.forImporter(), sharedTypeIds });

  const decks = held.decks.map(({ name }) => name);
  const before = { decks, media: await readers.media.names(), notes: [] };
  return { kind: 'package', file, expectedNoteIds: noteIds, presets, before };
}
