import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { fieldSettings, templateSides } from '@/anki/client/actions/note-types';
import type { NoteType } from '@/anki/client/actions/replies';
import type { AnkiClient } from '@/anki/client/client';
import { asHalfMade, callForEach } from '@/anki/ports/batch';
import type { NoteTypePort } from '@/anki/ports/note-types';
import type { Ports } from '@/anki/ports/port';
import type { ChangeKind, Interference } from '@/changes/change';
import type { Undo } from '@/changes/undo';
import { Failure, ignoring } from '@/core/failure';
import { counted } from '@/core/numbers';
import {
  MAY_ADD_CARDS,
  NOTE_GONE_OR_RETYPED,
  removeAddedCards,
} from '@/features/notes/note-changes';
import { sameText } from '@/text/fields';
import { matchName } from '@/text/names';
import { withFieldFilled } from '@/text/search';
import { tagsIn } from '@/text/template';
import {
  CHANGES_A_NOTE_TYPE,
  currentTemplates,
  currentType,
  typeEdited,
} from './note-type-changes';
import { templatesOf } from './templates';

const fieldPlace = z.object({
  name: z.string(),
  index: z.number(),
  /** Of a field that goes or comes back: each note's id and its text in the field. */
  texts: z.array(z.tuple([z.number(), z.string()])).optional(),
  /** And the templates, since Anki takes the field out of them. */
  templates: templateSides.optional(),
  settings: fieldSettings.optional(),
});

export type FieldPlace = z.output<typeof fieldPlace>;

/** One field of a note type is added, removed, renamed or moved. */
const schema = z.object({
  kind: z.literal('fieldList'),
  noteType: z.string(),
  /** Needed to check a removal. */
  noteTypeId: z.number().optional(),
  before: fieldPlace.nullable(),
  after: fieldPlace.nullable(),
  /** What Anki made of the templates. Known afterwards. */
  templatesLeft: templateSides.optional(),
  ...MAY_ADD_CARDS,
});

export type FieldListChange = z.output<typeof schema>;

export const fieldListChange: ChangeKind<
  FieldListChange,
  Pick<FieldListChange, 'addedCards' | 'templatesLeft'>
> = {
  schema,
  ...CHANGES_A_NOTE_TYPE,
  forcesFullSync: ({ before, after }) => before?.index !== after?.index,
  journalFacts: ({ noteType, before, after }) => ({
    field: { noteType, before: before?.name, after: after?.name },
  }),
  nameOf: ({ noteType }) => noteType,
  check: {
    canPutBack: true,
    run: (changes, { anki }) => Promise.all(changes.map((change) => check(change, anki))),
  },

  apply: (changes, ports) =>
    callForEach(changes, ({ noteType: modelName, before, after }) => {
      const { anki } = ports;
      if (!after)
        return anki.call('modelFieldRemove', { modelName, fieldName: before?.name ?? '' });
      const place = { modelName, fieldName: after.name, index: after.index };
      if (!before)
        return anki
          .call('modelFieldAdd', place)
          .then(() => refill(modelName, after, ports).catch(asHalfMade));
      if (before.name === after.name) return anki.call('modelFieldReposition', place);
      return anki.call('modelFieldRename', {
        modelName,
        oldFieldName: before.name,
        newFieldName: after.name,
      });
    }),

  async readBack(changes, { noteTypes }, { replies }) {
    await replies;
    return Promise.all(
      changes.map(async ({ noteType, before, after, newestCard }) => {
        const type = await noteTypes.get(noteType);
        if (after) return (await holds(type, after, noteTypes)) ? {} : undefined;
        if (type.fields.includes(before?.name ?? '')) return undefined;
        return {
          addedCards: await noteTypes.cardsAfter(newestCard, type),
          templatesLeft: templatesOf(type),
        };
      }),
    );
  },

  complete: (change, effects) => ({ ...change, ...effects }),

  async undo(changes, undo, ports) {
    for (const change of changes) {
      const { before, after } = change;
      const type = await currentType(change.noteType, undo, ports.noteTypes);
      if (!type) continue;
      const name = after ? undo.fieldName(change.noteType, after.name) : undefined;
      if (before && after) undoRenameOrMove(type, name ?? after.name, { before, after }, undo);
      else if (after && name) await undoAddition(type, { ...after, name }, undo, ports.noteTypes);
      else if (before) await undoRemoval(type, { ...change, before }, undo, ports);
    }
  },
};

export async function planFieldRemoval(
  type: NoteType,
  name: string,
  noteTypes: NoteTypePort,
): Promise<FieldListChange & { before: Required<FieldPlace> }> {
  const index = type.fields.indexOf(name);
  const [texts, newestCard, settings] = await Promise.all([
    noteTypes.fieldTexts(type, name),
    noteTypes.newestCard(type),
    noteTypes.fieldSettings(type, index),
  ]);
  const before = { name, index, texts, templates: templatesOf(type), settings };
  return {
    kind: 'fieldList',
    noteType: type.name,
    noteTypeId: type.id,
    before,
    after: null,
    newestCard,
  };
}

/** Not by `findModelsByName`: see that action. */
async function check(
  { noteType, noteTypeId, before, after }: FieldListChange,
  anki: AnkiClient,
): Promise<Interference<FieldListChange> | undefined> {
  // Reading every note again would freeze Anki, so of a field that goes only the recent ones are read.
  const isRemoval = before && !after && noteTypeId !== undefined;
  const [fields, templates, filled, recent] = await Promise.all([
    anki.call('modelFieldNames', { modelName: noteType }).catch(ignoring('notFound')),
    anki.call('modelTemplates', { modelName: noteType }).catch(ignoring('notFound')),
    isRemoval ? anki.call('findNotes', { query: withFieldFilled(noteTypeId, before.index) }) : [],
    isRemoval ? anki.call('notesInfo', { query: `mid:${noteTypeId} edited:1` }) : [],
  ]);
  const isAsPlanned = before
    ? fields?.[before.index] === before.name
    : !fields?.includes(after?.name ?? '');
  if (!fields || !isAsPlanned) return { reason: typeEdited(noteType) };
  if (!isRemoval) return undefined;

  const planned = new Map(before.texts);
  const now = new Map(planned);
  for (const note of recent) if (note) now.set(note.noteId, note.fields[before.name]?.value ?? '');
  const changed = filled.find((id) => !sameText(now.get(id) ?? '?', planned.get(id) ?? ''));
  if (changed === undefined) return undefined;
  const field = { ...before, texts: [...now].filter(([, text]) => text), templates };
  const back: FieldListChange = { kind: 'fieldList', noteType, before: null, after: field };
  return {
    reason: `The field ${before.name} of note ${changed} was edited meanwhile.`,
    putBack: { before: field, changes: () => [back] },
  };
}

async function refill(
  modelName: string,
  { name, texts = [], templates, settings }: FieldPlace,
  { anki, notes, noteTypes }: Ports,
): Promise<void> {
  await notes.overwriteFields(texts.map(([noteId, text]) => ({ noteId, after: { [name]: text } })));
  if (templates) await anki.call('updateModelTemplates', { model: { name: modelName, templates } });
  if (settings) await noteTypes.setFieldSettings({ modelName, fieldName: name }, settings);
}

async function holds(
  type: NoteType,
  { name, index, texts }: FieldPlace,
  noteTypes: NoteTypePort,
): Promise<boolean> {
  if (type.fields[index] !== name) return false;
  const held = new Map(texts && (await noteTypes.fieldTexts(type, name)));
  if (texts?.some(([noteId, text]) => !sameText(held.get(noteId) ?? '', text)))
    throw new Failure('ankiError', `The field "${name}" is back, but not all of its text.`);
  return true;
}

/** `name` is what the field is called today. */
function undoRenameOrMove(
  type: NoteType,
  name: string,
  { before, after }: Record<'before' | 'after', FieldPlace>,
  undo: Undo,
): void {
  const index = type.fields.indexOf(name);
  const isRenamed = before.name !== after.name;
  const others = type.fields.filter((field) => field !== name);
  const back = isRenamed
    ? { name: before.name, index }
    : { name, index: Math.min(before.index, others.length) };
  if (index < 0) {
    const hasOldName = isRenamed && others.includes(before.name);
    if (!hasOldName) undo.skip({ name }, 'The field is gone, or has another name.');
    return;
  }
  if (name === back.name && index === back.index) return;
  if (matchName(back.name, others)) return undo.skip({ name }, 'Another field has its old name.');
  const conflict = isRenamed
    ? name !== after.name && 'It was renamed since.'
    : index !== after.index && 'It was moved since.';
  if (!undo.proceedOrSkip({ name }, conflict)) return;
  undo.changes.push({
    kind: 'fieldList',
    noteType: type.name,
    before: { name, index },
    after: back,
  });
}

async function undoAddition(
  type: NoteType,
  { name, texts = [] }: FieldPlace,
  undo: Undo,
  noteTypes: NoteTypePort,
): Promise<void> {
  if (!type.fields.includes(name)) return;
  if (type.fields.length === 1) return undo.skip({ name }, 'It is the last field.');
  const removal = await planFieldRemoval(type, name, noteTypes);
  const brought = new Map(texts.map(([noteId, text]) => [undo.noteId(noteId), text]));
  const filled = removal.before.texts.filter(([noteId, text]) => brought.get(noteId) !== text);
  const switched = type.templates.find(
    ({ name: template, front }) =>
      !undo.leaving.templates.has(template) && tagsIn(front).includes(`#${name}`),
  );
  const conflict =
    filled.length > 0
      ? `It has new text in ${counted(filled.length, 'note')}.`
      : switched && `It decides which notes get the card "${switched.name}".`;
  if (undo.proceedOrSkip({ name }, conflict)) undo.changes.push(removal);
}

async function undoRemoval(
  type: NoteType,
  { noteType, before, templatesLeft, addedCards = [] }: FieldListChange & { before: FieldPlace },
  undo: Undo,
  ports: Ports,
): Promise<void> {
  const { name, index, texts = [], templates, settings } = before;
  const present = matchName(name, type.fields);
  if (present && undo.isRenamedField(noteType, present))
    return undo.skip({ name }, 'Another field has its name now. Rename that one first.');
  const current = texts.map(([noteId, text]): [number, string] => [undo.noteId(noteId), text]);
  const notes = await ports.notes.read(current.map(([noteId]) => noteId));
  const kept = current.filter(([noteId]) => {
    if (notes.get(noteId)?.modelName === type.name) return true;
    undo.skip({ noteId, name }, `${NOTE_GONE_OR_RETYPED} Repeat this undo once it is back.`);
  });
  // The user has added it again, or an earlier undo got this far.
  if (present) {
    for (const [noteId, text] of kept) {
      const now = notes.get(noteId)?.fields[present]?.value ?? '';
      if (sameText(now, text)) continue;
      if (!undo.proceedOrSkip({ noteId, name: present }, now && 'It was edited since.')) continue;
      undo.changes.push({
        kind: 'fields',
        noteId,
        before: { [present]: now },
        after: { [present]: text },
      });
    }
    return;
  }
  const isEdited =
    templatesLeft &&
    !isDeepStrictEqual(templatesOf(type), currentTemplates(templatesLeft, noteType, undo));
  const withTemplates = undo.proceedOrSkip(
    { name: type.name },
    isEdited && 'Its templates were edited since.',
  );
  const after: FieldPlace = {
    name,
    index: Math.min(index, type.fields.length),
    texts: kept,
    settings,
  };
  if (withTemplates && templates) after.templates = currentTemplates(templates, noteType, undo);
  undo.changes.push({ kind: 'fieldList', noteType: type.name, before: null, after });
  if (withTemplates) await removeAddedCards(addedCards, undo, ports);

  const switches = Object.entries(settings ?? {}).flatMap(([key, value]) =>
    value === true ? key : [],
  );
  if (await ports.abilities.has("set a field's switches")) return;
  undo.differs(
    switches.length,
    () => `The field ${name} lacks settings that AnkiConnect cannot set: ${switches.join(', ')}.`,
  );
}
