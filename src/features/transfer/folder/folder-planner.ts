import { Injectable } from '@nestjs/common';
import { PortChoice } from '@/anki/port-choice';
import type { Ports } from '@/anki/ports/port';
import type { Change, Plan } from '@/changes/change';
import { type Failure, invalid } from '@/core/failure';
import { groupBy, unique } from '@/core/lists';
import { memoize } from '@/core/memoize';
import { NeededDecks } from '@/features/decks/needed-decks';
import { MARKDOWN_FORMS } from '@/text/note-files/parsed';
import { RowDrafts } from '../row-drafts';
import { type FolderOptions, makeDrafts } from './card-drafts';
import type { CardPairs } from './card-pairs';
import { CardPlanner } from './card-planner';
import type { CardPlan, PlanContext } from './card-plans';
import { type Card, type Folder, type FolderProblem, problemOf } from './folder-cards';
import { subdeckOf } from './folder-decks';
import { findLinkedFolder } from './linked-folder';
import { type MissingNote, planMissing, sortOutGone } from './missing-notes';
import { recordChanges } from './record-changes';

export interface FolderPlan extends Plan {
  deck: string;
  /** For the cards of the folder, but for those in `problems` and `repeats`. */
  cardPlans: CardPlan[];
  repeats: Card[];
  problems: FolderProblem[];
  missing: MissingNote[];
  missingPlans: CardPlan[];
  /** The headings, table rows and properties that were taken for prose. */
  leftOut: Card[];
}

const KINDS_IN_ORDER: Change['kind'][] = [
  'media',
  'noteAddition',
  'fields',
  'tags',
  'move',
  'suspension',
  'noteRemoval',
];

/** Compares three things: a folder's cards, their notes, and the record of how both were at the last import. */
@Injectable()
export class FolderPlanner {
  constructor(
    private readonly choice: PortChoice,
    private readonly drafts: RowDrafts,
    private readonly cardPlanner: CardPlanner,
  ) {}

  async plan(folder: Folder, options: FolderOptions): Promise<FolderPlan> {
    const { request, types } = options;
    const [ports, { CardPairs }, { filesWithUnreadCards, mayBeUnread }] = await Promise.all([
      this.choice.current(),
      import('./card-pairs.js'),
      import('./unread-cards.js'),
    ]);
    const known = await findLinkedFolder(folder, request.deckName, ports);
    const { tree, record, linked, elsewhere } = known;
    const needed = new NeededDecks(tree);
    // A linked folder's deck is missing only if the user has deleted it.
    const deck = needed.nameFor(known.deckName, request.createDeck ?? (record ? false : undefined));
    const unmarkedCards = request.unmarkedCards ?? record?.settings.unmarkedCards;
    const cards = folder.cards.filter(({ row }) => unmarkedCards || !row.isUnmarked);
    if (!record && cards.length === 0) throw noCardsError(folder);

    const pairs = new CardPairs(cards, linked);
    const failures = await makeDrafts(pairs, options, tree, this.drafts);
    const early = [...folder.problems, ...[...failures].map((failed) => problemOf(...failed))];
    pairs.pairReworded(mayBeUnread(folder, early));

    const context: PlanContext = {
      request,
      types,
      deckFor: memoize((file) => needed.nameFor(deck + subdeckOf(file), true)),
      cardsOf: await readCards(pairs, request.onMissing === 'suspend', ports),
    };
    const own = new Set(linked.flatMap(({ note }) => note?.noteId ?? []));
    const valid = pairs.cards.filter((card) => !failures.has(card));
    const scope = { tree, deck, own, elsewhere };
    const present = await this.cardPlanner.plan(valid, pairs.linkOf, scope, context);
    const problems = [...early, ...present.problems];
    problems.push(...filesWithUnreadCards(folder, cards, pairs.freeLinks, problems));
    const gone = sortOutGone(pairs.freeLinks, mayBeUnread(folder, problems), elsewhere);
    const { plans: missingPlans, loss } = await planMissing(gone.missing, context, ports);

    const plans = [...present.plans, ...missingPlans];
    const changes = changesOf(plans);
    const decks = unique(changes.flatMap(targetDeckOf));
    await ports.decks.refuseFiltered(tree, decks);
    if (!request.createDeck && decks.length > 0) needed.warnOfNew([deck]);
    const place = { path: folder.path, deck, deckId: tree.find(deck)?.id, unmarkedCards };
    const links = recordChanges(record, place, plans, [...known.discarded, ...gone.released]);
    return {
      summary: `Bring ${deck} in step with its folder`,
      changes: [...needed.changesFor(decks), ...changes, ...links],
      loss,
      deck,
      problems,
      cardPlans: present.plans,
      missing: gone.missing,
      missingPlans,
      repeats: pairs.repeats,
      leftOut: unmarkedCards ? [] : folder.cards.filter(({ row }) => row.isUnmarked),
    };
  }
}

/** Reads the cards of the notes that may be moved, suspended, unsuspended or renumbered. */
async function readCards(
  pairs: CardPairs,
  withMissing: boolean,
  { cards }: Ports,
): Promise<PlanContext['cardsOf']> {
  const concerned = [...pairs.linkOf].flatMap(([{ draft, file }, one]) =>
    draft?.type.isCloze || file.name !== one.link.file || one.link.suspended ? one : [],
  );
  const missing = withMissing ? pairs.freeLinks : [];
  const records = await cards.records(
    [...concerned, ...missing].flatMap(({ note }) => note?.cards ?? []),
  );
  return (note) => note.cards.flatMap((id) => records.get(id) ?? []);
}

/** Changes of one kind stand together, so that they are sent as one batch. */
function changesOf(plans: CardPlan[]): Change[] {
  const byKind = groupBy(unique(plans.flatMap(({ changes }) => changes)), ({ kind }) => kind);
  return KINDS_IN_ORDER.flatMap((kind) => byKind.get(kind) ?? []);
}

function targetDeckOf(change: Change): string | [] {
  if (change.kind === 'move') return change.after;
  return change.kind === 'noteAddition' ? change.after.deck : [];
}

function noCardsError({ path, cards, problems: [problem] }: Folder): Failure {
  const unmarked =
    'To make cards of headings with their text, and of any table, pass unmarkedCards: true.';
  const cause = problem ? `${problem.file}: ${problem.reason} ` : '';
  return invalid(
    `No card was found in ${path}.`,
    cause + (cards.length > 0 ? unmarked : MARKDOWN_FORMS),
  );
}
