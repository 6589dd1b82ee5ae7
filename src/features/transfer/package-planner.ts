import { copyFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { writeForImport } from '@/anki/packages/archive-writer';
import { type CollectionContents, readContents } from '@/anki/packages/collection-contents';
import { ankiIsElsewhere, type CollectionFile } from '@/anki/packages/collection-file';
import { withDatabase } from '@/anki/packages/database';
import type { OpenPackage, PackagedNote } from '@/anki/packages/package-reader';
import { repack } from '@/anki/packages/repacking';
import type { MediaPort } from '@/anki/ports/media';
import type { NoteTypePort } from '@/anki/ports/note-types';
import type { NotePort } from '@/anki/ports/notes';
import type { Change, Plan } from '@/changes/change';
import { noteTexts, type ShownTexts } from '@/changes/shown-texts';
import { attempt, Failure } from '@/core/failure';
import { missingTags } from '@/text/tags';
import { PackageMedia } from './package-media';
import { planUpdate } from './package-updates';
import type { PackageImport } from './package.change';

interface Readers {
  file: CollectionFile;
  notes: NotePort;
  types: NoteTypePort;
  media: MediaPort;
  shownTexts: ShownTexts;
}

interface Task {
  path: string;
  open: OpenPackage;
  /** A folder that Anki can read. */
  folder: string;
  update: boolean;
  dryRun?: boolean;
}

export interface PackagePlan extends Plan {
  /** Absent if no note is new. */
  addition?: PackageImport;
  added: PackagedNote[];
  updates: { note: PackagedNote; changes: Change[] }[];
  refused: { note: PackagedNote; failure: Failure }[];
  /** Notes that the collection has with other text or fewer tags, and that are left as they are. */
  differing: PackagedNote[];
}

/** Notes are matched by guid only. New notes go to Anki's importer, and existing ones are edited directly. */
export async function planPackage(readers: Readers, task: Task): Promise<PackagePlan> {
  const { open, update } = task;
  const existing = await readers.file.read((copy) => readContents(copy, open.notes));
  if (!existing) throw ankiIsElsewhere();
  const isKnown = ({ guid }: PackagedNote): boolean => existing.notes.has(guid);
  const media = await PackageMedia.match(
    open.media,
    { notes: open.notes, toUpdate: update ? open.notes.filter(isKnown) : [] },
    await readers.file.mediaFolder(),
  );
  const notes = open.notes.map((note) => media.renamedIn(note));
  const added = notes.filter((note) => !isKnown(note));
  const differing = notes
    .filter(isKnown)
    .filter((note) => differs(note, existing) || media.needsStoring(note));

  const toUpdate = update ? differing : [];
  const { updates, refused } = await planUpdates(readers, task, toUpdate, existing, media);
  const written = [...added, ...updates.map(({ note }) => note)];
  const addition =
    added.length > 0 ? await planAddition(readers, task, added, existing, media) : undefined;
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

function differs({ guid, fields, tags }: PackagedNote, { notes }: CollectionContents): boolean {
  const old = notes.get(guid);
  if (!old) return false;
  const [theirs, ours] = [[...fields.keys()], [...old.fields.keys()]];
  const oldText = (name: string): string =>
    old.fields.get(name) ?? old.fields.get(ours[theirs.indexOf(name)] ?? '') ?? '';
  const isEdited = [...fields].some(
    ([name, text]) => text.normalize() !== oldText(name).normalize(),
  );
  return isEdited || missingTags(old.tags, tags).length > 0;
}

async function planUpdates(
  readers: Readers,
  { dryRun }: Task,
  notes: PackagedNote[],
  existing: CollectionContents,
  media: PackageMedia,
): Promise<Pick<PackagePlan, 'updates' | 'refused'>> {
  const idOf = ({ guid }: PackagedNote): number => existing.notes.get(guid)?.noteId ?? 0;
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
    const failure =
      edit && readers.shownTexts.conflictOver(noteTexts(edit.noteId, edit.before), dryRun);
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
  existing: CollectionContents,
  media: PackageMedia,
): Promise<PackageImport> {
  const [database, file] = [join(folder, 'new-notes'), join(folder, 'new-notes.apkg')];
  await copyFile(open.database, database);
  const { noteIds, sharedTypeIds, presets } = withDatabase(database, (copy) =>
    repack(copy, notes, existing),
  );
  if (!dryRun) await writeForImport(file, { database, media: media.forImporter(), sharedTypeIds });

  const decks = existing.decks.map(({ name }) => name);
  const before = { decks, media: await readers.media.names(), notes: [] };
  return { kind: 'package', file, expectedNoteIds: noteIds, presets, before };
}
