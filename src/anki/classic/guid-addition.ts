// AnkiConnect's `addNote` ignores a guid, and saves each note by itself. A package does neither.
import { createHash, randomInt } from 'node:crypto';
import { Failure } from '@/core/failure';
import { unique } from '@/core/lists';
import { memoize } from '@/core/memoize';
import { cardsOfNote } from '@/text/card-preview';
import { filesIn, survivesImport } from '@/text/media-names';
import { fieldsNamedIn } from '@/text/template';
import { CardQueue, CardType, type NoteType } from '../client/actions/replies';
import { ankiIsElsewhere } from '../packages/collection-file';
import type { WholeNote } from '../packages/note-database';
import type { Replies } from '../ports/batch';
import type { FieldsEdit } from '../ports/notes';
import type { Ports } from '../ports/port';
import type { FieldTexts, NoteContent } from '../ports/snapshots';
import { RANDOM_ORDER, type StoredNotes } from './stored-notes';

/** Adding this many one by one takes about as long as Anki's old importer needs for any package. */
const MANY_NOTES = 2000;
/** Anki draws a random position from at least this many. */
const FEWEST_RANDOM_POSITIONS = 1000;

const NEW_CARD = {
  ...{ type: CardType.new, queue: CardQueue.new },
  ...{ interval: 0, factor: 0, reps: 0, lapses: 0, left: 0 },
};

/**
 * Guids for notes that are so many that a package is quicker, if it gives what `addNote` would. Two servers that
 * plan one import at once get the same guids, so Anki takes each note once.
 */
export async function guidsForMany(
  notes: NoteContent[],
  stored: StoredNotes,
  { noteTypes }: Ports,
): Promise<string[] | undefined> {
  if (notes.length < MANY_NOTES) return undefined;
  const typeOf = await noteTypes.ofNotes(notes.map(({ noteType }) => ({ modelName: noteType })));
  const types = unique(notes.map(({ noteType }) => typeOf({ modelName: noteType })));
  const goesElsewhere = types.some(({ templates }) => templates.some((one) => one.overridesDeck));
  if (goesElsewhere || types.some(hasDoubtfulCards)) return undefined;
  if (!(await stored.file.isShared())) return undefined;

  const { readFreePositions, noteIdsDigest } = await import('./stored-queries.js');
  const read = await stored.file.read((copy) => ({
    ...readFreePositions(copy, decksOf(notes)),
    digest: noteIdsDigest(copy),
  }));
  if (!read || read.next - read.first < notes.length) return undefined;
  return notes.map((note, index) =>
    createHash('sha256')
      .update(JSON.stringify([read.digest, index, note]))
      .digest()
      .readBigUInt64BE()
      .toString(36),
  );
}

export async function addWithGuids(
  notes: NoteContent[],
  stored: StoredNotes,
  ports: Ports,
): Replies<{ noteId: number }> {
  const [tree, typeOf, positionOf] = await Promise.all([
    ports.decks.tree(),
    ports.noteTypes.ofNotes(notes.map(({ noteType }) => ({ modelName: noteType }))),
    positionsFor(notes, stored, ports),
  ]);
  const modelIds = unique(notes.map(({ noteType }) => typeOf({ modelName: noteType }).id));
  const rawTypes = await ports.anki.call('findModelsById', { modelIds });
  // An id is a creation time.
  let id = Date.now() - notes.length;
  const whole = notes.map(({ deck, noteType, fields, tags, guid = '' }, index): WholeNote => {
    const type = typeOf({ modelName: noteType });
    const templates = rawTypes[modelIds.indexOf(type.id)]?.tmpls ?? [];
    const ords = certainCards(new Map(Object.entries(fields)), tags, type);
    const schedule = { ...NEW_CARD, due: positionOf(deck, index) };
    const cards = (ords.length > 0 ? ords : [0]).map((ord) => {
      const override = templates[type.isCloze ? 0 : ord]?.did;
      const deckId = (tree.all.find((other) => other.id === override) ?? tree.get(deck)).id;
      return { cardId: id++, ord, deckId, flags: 0, schedule };
    });
    const texts = type.fields.map((name) => fields[name] ?? '');
    return { noteId: id++, guid, noteTypeId: type.id, fields: texts, tags, cards };
  });
  const added = await stored.add(whole);
  if (!added) throw ankiIsElsewhere();
  const isDoubtful = memoize((modelName: string) => hasDoubtfulCards(typeOf({ modelName })));
  const unfinished = notes.filter((note) => isDoubtful(note.noteType) || isAlteredByImport(note));
  await ports.notes.overwriteFields(
    unfinished.flatMap(({ guid = '', fields }) => editsToFinish(added.get(guid)?.noteId, fields)),
  );
  return whole.map(
    ({ guid }) =>
      added.get(guid) ?? new Failure('duplicate', 'A note with its guid was added meanwhile.'),
  );
}

/**
 * Each note's place among the new cards. Anki 26.09 does not advance its next position for a package. So the
 * notes end just before that position if there is room, and cards that are added later still come after them.
 */
async function positionsFor(
  notes: NoteContent[],
  stored: StoredNotes,
  { decks }: Ports,
): Promise<(deck: string, index: number) => number> {
  const { readFreePositions } = await import('./stored-queries.js');
  const names = decksOf(notes);
  const [free, presets] = await Promise.all([
    stored.file.read((copy) => readFreePositions(copy, names)),
    Promise.all(names.map((name) => decks.config({ name }))),
  ]);
  if (!free) throw ankiIsElsewhere();
  const shuffled = new Set(names.filter((_, at) => presets[at]?.new.order === RANDOM_ORDER));
  const start = Math.max(free.first, free.next - notes.length);
  return (deck, index) =>
    shuffled.has(deck) ? randomInt(1, Math.max(free.next, FEWEST_RANDOM_POSITIONS)) : start + index;
}

/** Versions of Anki differ in whether a built-in field, or a field in a comment, makes a card. */
function hasDoubtfulCards({ isCloze, fields, templates }: NoteType): boolean {
  const isDoubtful = (front: string): boolean =>
    fieldsNamedIn(front).some((name) => !fields.includes(name)) ||
    front
      .split('<!--')
      .slice(1)
      .some((rest) => rest.split('-->', 1)[0]?.includes('{{'));
  return !isCloze && templates.some(({ front }) => isDoubtful(front));
}

/** The cards that every version makes. In some, `{{#Tags}}` is always false here. */
function certainCards(fields: Map<string, string>, tags: string[], type: NoteType): number[] {
  const ords = cardsOfNote({ fields, tags }, type);
  if (tags.length === 0) return ords;
  const untagged = cardsOfNote({ fields, tags: [] }, type);
  return ords.filter((ord) => untagged.includes(ord));
}

function isAlteredByImport({ fields }: NoteContent): boolean {
  return !Object.values(fields).flatMap(filesIn).every(survivesImport);
}

/** Gives a note its exact text, and has Anki make its missing cards. It adds a space first, since Anki skips an edit that changes nothing. */
function editsToFinish(noteId: number | undefined, fields: FieldTexts): FieldsEdit[] {
  const [[name, text] = ['', '']] = Object.entries(fields);
  const steps = [{ ...fields, [name]: `${text} ` }, fields];
  return noteId ? steps.map((after) => ({ noteId, after })) : [];
}

function decksOf(notes: NoteContent[]): string[] {
  return unique(notes.map(({ deck }) => deck));
}
