import { z } from 'zod';
import { type Sides, templateSettings } from '@/anki/client/actions/note-types';
import type { NoteType } from '@/anki/client/actions/replies';
import { asHalfMade, callForEach, cardIdsOf } from '@/anki/ports/batch';
import { DEFAULT_DECK_ID } from '@/anki/ports/deck-tree';
import { snapshotOf, textOf } from '@/anki/ports/notes';
import type { Ports } from '@/anki/ports/port';
import { cardSnapshot } from '@/anki/ports/snapshots';
import type { ChangeKind, Interference } from '@/changes/change';
import type { Undo } from '@/changes/undo';
import { groupBy } from '@/core/lists';
import { counted } from '@/core/numbers';
import { reportLeftFilter, STUDIED_SINCE } from '@/features/cards/card-changes';
import { ensureDeck } from '@/features/decks/deck-changes';
import {
  MAY_ADD_CARDS,
  NOTE_GONE_OR_RETYPED,
  prepareReturningCards,
} from '@/features/notes/note-changes';
import type { Restoration } from '@/features/notes/restoration.change';
import { matchName } from '@/text/names';
import { inDecks } from '@/text/search';
import { fieldsNamedIn } from '@/text/template';
import { isBuiltInField } from './note-type-checks';
import {
  CHANGES_A_NOTE_TYPE,
  currentTemplates,
  currentType,
  typeEdited,
} from './note-type-changes';

const placedTemplate = z.object({
  name: z.string(),
  ord: z.number(),
  front: z.string(),
  back: z.string(),
  /** Of one that goes or comes back. */
  settings: templateSettings.optional(),
});
const removedTemplate = placedTemplate.extend({
  cards: z.array(cardSnapshot.extend({ noteId: z.number() })),
});
const common = {
  kind: z.literal('templateList'),
  noteType: z.string(),
  /** `addedCards` are of the other templates. Anki makes every missing card when the list changes. */
  ...MAY_ADD_CARDS,
};
const addition = z.object({ ...common, before: z.null(), after: placedTemplate });
const removal = z.object({ ...common, before: removedTemplate, after: z.null() });

/** One template of a note type is added, or is removed with its cards. */
const schema = z.union([addition, removal]);

export type TemplateAddition = z.output<typeof addition>;
export type TemplateRemoval = z.output<typeof removal>;
type TemplateListChange = z.output<typeof schema>;
type PlacedTemplate = z.output<typeof placedTemplate>;

export const templateListChange: ChangeKind<
  TemplateListChange,
  { cardCount: number; addedCards: number[] }
> = {
  schema,
  ...CHANGES_A_NOTE_TYPE,
  forcesFullSync: true,
  journalFacts: ({ noteType, before, after }) => {
    const { name, ord } = before ?? after;
    return { template: { noteType, name, ord, isAdded: !before } };
  },
  nameOf: ({ noteType }) => noteType,
  check: {
    canPutBack: false,
    run: (changes, ports) => Promise.all(changes.map((change) => check(change, ports))),
  },

  apply: (changes, ports) =>
    callForEach(changes, ({ noteType: modelName, before, after }) => {
      const { anki } = ports;
      if (before) return anki.call('modelTemplateRemove', { modelName, templateName: before.name });
      const template = { Name: after.name, Front: after.front, Back: after.back };
      return anki
        .call('modelTemplateAdd', { modelName, template })
        .then(() => finishAdding(modelName, after, ports).catch(asHalfMade));
    }),

  async readBack(changes, { cards, noteTypes }, { replies }) {
    await replies;
    return Promise.all(
      changes.map(async ({ noteType, before, after, newestCard }) => {
        const type = await noteTypes.get(noteType);
        const ord = type.templates.findIndex(({ name }) => name === (before ?? after).name);
        if (ord !== (after?.ord ?? -1)) return undefined;
        const [own, added] = await Promise.all([
          after ? cards.find(ofTemplate(type, ord)).then((ids) => new Set(ids)) : new Set(),
          noteTypes.cardsAfter(newestCard, type),
        ]);
        return { cardCount: own.size, addedCards: added.filter((id) => !own.has(id)) };
      }),
    );
  },

  complete: (change, { addedCards }) => ({ ...change, addedCards }),

  async undo(changes, undo, ports) {
    for (const change of changes) {
      const type = await currentType(change.noteType, undo, ports.noteTypes);
      if (!type) continue;
      const planned = undo.changes.length;
      if (change.before) await undoRemoval(type, change, undo, ports);
      else await undoAddition(type, change, undo, ports);
      undo.differs(
        undo.changes.length > planned ? (change.addedCards?.length ?? 0) : 0,
        (count) => `Missing cards of other templates, which Anki made then, stay: ${count}.`,
      );
    }
  },
};

function ofTemplate({ id }: NoteType, ord: number): string {
  return `mid:${id} card:${ord + 1}`;
}

/** The notes whose only card is of this template. Anki would leave them with none, and unreachable. */
export async function notesWithOnly(
  type: NoteType,
  ord: number,
  { notes }: Pick<Ports, 'notes'>,
): Promise<number[]> {
  const [own, others] = await Promise.all([
    notes.find(ofTemplate(type, ord)),
    notes.find(`mid:${type.id} -card:${ord + 1}`).then((ids) => new Set(ids)),
  ]);
  return own.filter((noteId) => !others.has(noteId));
}

export async function planTemplateRemoval(
  type: NoteType,
  ord: number,
  { cards, noteTypes }: Pick<Ports, 'cards' | 'noteTypes'>,
): Promise<TemplateRemoval> {
  const [ids, newestCard, settings] = await Promise.all([
    cards.find(ofTemplate(type, ord)),
    noteTypes.newestCard(type),
    noteTypes.templateSettings(type, ord),
  ]);
  const [records, logs] = await Promise.all([cards.wholeRecords(ids), cards.logs(ids)]);
  const snapshots = [...records.values()].map((record) => ({
    noteId: record.noteId,
    ...snapshotOf(record, logs),
  }));
  const { name, front, back } = type.templates[ord] as NoteType['templates'][number];
  const before = { name, ord, front, back, settings, cards: snapshots };
  return { kind: 'templateList', noteType: type.name, before, after: null, newestCard };
}

async function check(
  { noteType, before, after }: TemplateListChange,
  { cards, noteTypes }: Ports,
): Promise<Interference<TemplateListChange> | undefined> {
  const edited = { reason: typeEdited(noteType) };
  const type = await noteTypes.find(noteType);
  if (!type) return edited;
  if (after) {
    const names = type.templates.map(({ name }) => name);
    return matchName(after.name, names) || after.ord > names.length ? edited : undefined;
  }
  const { name, front, back } = type.templates[before.ord] ?? {};
  if (name !== before.name || front !== before.front || back !== before.back) return edited;

  const query = ofTemplate(type, before.ord);
  const [ids, logs] = await Promise.all([
    cards.find(query),
    cards.find(`${query} rated:2`).then((recent) => cards.logs(recent)),
  ]);
  const planned = new Map(before.cards.map(({ cardId, reviews }) => [cardId, reviews.length]));
  const changed = ids.find((id) => (logs.get(id)?.length ?? 0) > (planned.get(id) ?? -1));
  return changed ? { reason: `Card ${changed} was added or studied meanwhile.` } : undefined;
}

/** Anki adds a template at the end, with no settings. */
async function finishAdding(
  modelName: string,
  { name, ord, settings }: PlacedTemplate,
  ports: Ports,
): Promise<void> {
  const template = { modelName, templateName: name };
  const type = await ports.noteTypes.get(modelName);
  if (type.templates[ord]?.name !== name)
    await ports.anki.call('modelTemplateReposition', { ...template, index: ord });
  if (settings) await ports.noteTypes.restoreTemplateSettings(template, settings);
  await moveOutOfDefault(type, ord, ports);
}

/** If a note's cards are in several decks, Anki puts a new one in Default. It goes to the first card's deck. */
async function moveOutOfDefault(
  type: NoteType,
  ord: number,
  { anki, cards, decks, notes }: Ports,
): Promise<void> {
  const inDefault = inDecks([{ id: DEFAULT_DECK_ID }]);
  const [candidates, elsewhere, tree] = await Promise.all([
    notes.find(`${ofTemplate(type, ord)} ${inDefault}`),
    notes.find(`mid:${type.id} -${inDefault}`).then((ids) => new Set(ids)),
    decks.tree(),
  ]);
  const split = await notes.read(candidates.filter((noteId) => elsewhere.has(noteId)));
  const ids = [...split.values()].flatMap((note) => note.cards);
  const [added, homes] = await Promise.all([
    cards.among(ids, `card:${ord + 1}`),
    cards.homes(ids, tree),
  ]);
  const moves = [...split.values()].map((note) => ({
    cardId: note.cards.find((id) => added.has(id)) ?? 0,
    deck: homes.get(note.cards.find((id) => !added.has(id)) ?? 0),
  }));
  await Promise.all(
    [...groupBy(moves, ({ deck }) => deck)].flatMap(([deck, group]) =>
      deck ? anki.call('changeDeck', { cards: cardIdsOf(group), deck }) : [],
    ),
  );
}

/** The template's sides with today's field names. */
function currentSides(
  { name, front, back }: PlacedTemplate,
  noteType: string,
  undo: Undo,
): Pick<PlacedTemplate, 'front' | 'back'> {
  const sides = currentTemplates({ [name]: { Front: front, Back: back } }, noteType, undo)[
    name
  ] as Sides;
  return { front: sides.Front, back: sides.Back };
}

async function undoAddition(
  type: NoteType,
  { noteType, after }: TemplateAddition,
  undo: Undo,
  ports: Ports,
): Promise<void> {
  const { name } = after;
  const { front, back } = currentSides(after, noteType, undo);
  const ord = type.templates.findIndex((template) => template.name === name);
  const now = type.templates[ord];
  if (!now) {
    const renamed = type.templates.find((template) => template.front === front);
    if (renamed) undo.skip({ name }, `It is now called "${renamed.name}".`);
    return;
  }
  if (type.templates.length === 1) return undo.skip({ name }, 'It is the last template.');
  const [change, stranded] = await Promise.all([
    planTemplateRemoval(type, ord, ports),
    notesWithOnly(type, ord, ports),
  ]);
  if (stranded.length > 0)
    return undo.skip({ name }, `It makes the only card of ${counted(stranded.length, 'note')}.`);
  const studied = change.before.cards.filter(({ reviews }) => undo.wasStudiedSince(reviews));
  const conflict =
    studied.length > 0
      ? `Removing it would delete ${counted(studied.length, 'card')} studied since.`
      : (now.front !== front || now.back !== back) && 'It was edited since.';
  if (!undo.proceedOrSkip({ name }, conflict)) return;
  undo.changes.push(change);
  undo.leaving.templates.add(name);
  for (const { cardId } of change.before.cards) undo.leaving.cards.add(cardId);
}

async function undoRemoval(
  type: NoteType,
  { noteType, before }: TemplateRemoval,
  undo: Undo,
  ports: Ports,
): Promise<void> {
  const { name, settings, cards } = before;
  const sides = currentSides(before, noteType, undo);
  // The user has added it again, or an earlier undo got this far. Then only its cards may be lacking.
  const present = type.templates.findIndex(({ front }) => front === sides.front);
  if (present >= 0 && type.templates[present]?.name === name)
    return restoreCards(type, present, cards, undo, ports);
  const rival = type.templates.find(
    (other, at) =>
      matchName(name, [other.name]) ?? (at === present && !other.front.includes('{{Card}}')),
  );
  if (rival)
    return undo.skip({ name }, `The template "${rival.name}" has its name or its Front now.`);

  const returning = undo.changes.flatMap(
    (change) => (change.kind === 'fieldList' && change.after?.name) || [],
  );
  const lacking = fieldsNamedIn(sides.front + sides.back).find(
    (field) => !isBuiltInField(field) && ![...type.fields, ...returning].includes(field),
  );
  if (lacking)
    return undo.skip({ name }, `Its field ${lacking} is gone. Repeat this undo once it is back.`);

  const ord = Math.min(before.ord, type.templates.length);
  const after = { name, ord, ...sides, settings };
  const newestCard = await ports.noteTypes.newestCard(type);
  undo.changes.push({ kind: 'templateList', noteType: type.name, before: null, after, newestCard });
  await restoreCards(type, ord, cards, undo, ports, { withTemplate: true });

  if (await ports.abilities.has("set a template's options")) return;
  const { did, ...appearance } = settings ?? {};
  const lost = [
    did && 'deck override',
    Object.values(appearance).some(Boolean) && 'browser appearance',
  ].filter(Boolean);
  undo.differs(
    lost.length,
    () => `The template ${name} lacks its ${lost.join(' and ')}, which AnkiConnect cannot set.`,
  );
}

/** Each card takes the place of the new one that Anki makes for its note. */
async function restoreCards(
  type: NoteType,
  ord: number,
  former: TemplateRemoval['before']['cards'],
  undo: Undo,
  ports: Ports,
  { withTemplate }: Pick<Restoration, 'withTemplate'> = {},
): Promise<void> {
  const [notes, successors] = await Promise.all([
    ports.notes.read(former.map(({ noteId }) => undo.noteId(noteId))),
    withTemplate ? [] : ports.cards.findRecords(ofTemplate(type, ord)),
  ]);
  const logs = await ports.cards.logs(cardIdsOf(successors));
  const successorOf = new Map(successors.map(({ noteId, cardId }) => [noteId, cardId]));
  const restorations = former.flatMap(({ noteId: formerId, ...snapshot }): Restoration | [] => {
    const [noteId, cardId] = [undo.noteId(formerId), undo.cardId(snapshot.cardId)];
    const [note, successor = 0] = [notes.get(noteId), successorOf.get(noteId)];
    if (note?.modelName !== type.name) {
      undo.skip({ noteId }, NOTE_GONE_OR_RETYPED);
      return [];
    }
    if (successor === cardId) return [];
    if (
      !undo.proceedOrSkip(
        { cardId: successor },
        undo.wasStudiedSince(logs.get(successor)) && STUDIED_SINCE,
      )
    )
      return [];
    const card = { ...snapshot, cardId, ord, deck: ensureDeck(undo, snapshot.deck) };
    const after = { ...textOf(note), cards: [card] };
    return { kind: 'restoration', noteId, before: null, after, withTemplate };
  });
  for (const restoration of restorations) undo.changes.push(restoration);
  const cards = restorations.flatMap(({ after }) => after.cards);
  await prepareReturningCards(cards, undo, ports);
  reportLeftFilter(cards, undo);
}
