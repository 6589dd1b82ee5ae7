import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { Filter } from '@/anki/client/actions/decks';
import { Abilities } from '@/anki/ports/abilities';
import { CardPort } from '@/anki/ports/cards';
import type { Deck } from '@/anki/ports/deck-tree';
import { DeckPort } from '@/anki/ports/decks';
import { WriteRunner } from '@/changes/write-runner';
import { invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { type InputOf, out, type OutputOf, param } from '@/features/schemas';
import { ACTIVE, inDecks } from '@/text/search';
import type { FilterChange } from './filter.change';
import { NeededDecks } from './needed-decks';

/** Each order's index is its number in Anki. */
const ORDERS = [
  'oldestSeen',
  'random',
  'interval',
  '-interval',
  'lapses',
  'added',
  'due',
  '-added',
  'retrievability',
  '-retrievability',
] as const;

const DEFAULT_TERM: Filter['terms'][number] = ['', 100, ORDERS.indexOf('due')];

export const filteredDeckInput = {
  deck: param.name.describe("The filtered deck's own name"),
  action: z.enum(['save', 'rebuild', 'empty', 'remove']).describe('save makes or changes it'),
  query: z.string().optional().describe('Anki search, to save a new one'),
  limit: z.int().min(1).max(99_999).optional(),
  order: z.enum(ORDERS).optional(),
  reschedule: param.flag,
  dryRun: param.flag,
};
type Request = InputOf<typeof filteredDeckInput>;
/** `cards` is how many cards the deck now holds, or for `empty` and `remove` how many returned to their home decks. */
export const filteredDeckOutput = { deckName: out.text, cards: out.number };

@Injectable()
export class FilteredDecks {
  constructor(
    private readonly abilities: Abilities,
    private readonly decks: DeckPort,
    private readonly cards: CardPort,
    private readonly runner: WriteRunner,
  ) {}

  async act(request: Request): Promise<OutputOf<typeof filteredDeckOutput>> {
    const report = await this.runner.run(async () => {
      await this.abilities.require('work with filtered decks');
      const tree = await this.decks.tree();
      const deck = request.action === 'save' ? tree.find(request.deck) : tree.get(request.deck);
      const before = deck ? await this.decks.filter(deck) : null;
      if (deck && !before)
        throw invalid(
          `"${deck.name}" is a normal deck.`,
          'A filtered deck needs a name of its own.',
        );

      const needed = new NeededDecks(tree);
      const name = needed.nameFor(request.deck, true);
      if (!deck) await this.decks.refuseFiltered(tree, [name]);
      if (request.order?.endsWith('retrievability') && !(await this.decks.usesFsrs()))
        throw invalid('Only FSRS knows retrievability, and it is not in use.', 'Order by due.');
      const after = filterFor(request, before);
      const expected =
        after && !after.cardIds ? await this.count(after, deck) : (before?.cardIds.length ?? 0);
      const change: FilterChange = { kind: 'filter', deck: name, before, after };
      const verb = request.action.replace(/^./, (letter) => letter.toUpperCase());
      return {
        summary: `${verb} the filtered deck ${name}`,
        changes: [...needed.changesFor([name]).slice(0, -1), change],
        change,
        expected,
      };
    }, request);

    const { change, expected } = report.plan;
    const isBuilt = change.after && !change.after.cardIds;
    const held = report.dryRun ? undefined : report.confirmed(change).cardIds.length;
    const cards = isBuilt ? (held ?? expected) : expected;
    if (isBuilt && cards === 0) {
      currentJob().warn(
        'No card matches. Suspended and buried cards, and those in other filtered decks, are never taken.',
      );
    }
    return { deckName: change.deck, cards };
  }

  /** How many cards the deck would get. Running the searches also validates them before any change. */
  private async count({ terms }: Filter, deck?: Deck): Promise<number> {
    const available = `${ACTIVE} (-deck:filtered${deck ? ` or ${inDecks([deck])}` : ''})`;
    const taken = new Set<number>();
    for (const [search, limit] of terms) {
      const found = await this.cards.find(search.trim() ? `(${search}) ${available}` : available);
      const left = found.filter((id) => !taken.has(id));
      if (left.length > limit)
        currentJob().warn(`${left.length} cards match, and the deck's limit is ${limit}.`);
      for (const id of left.slice(0, limit)) taken.add(id);
    }
    return taken.size;
  }
}

function filterFor(
  { action, query, limit, order, reschedule }: Request,
  before: Filter | null,
): Filter | null {
  if (
    action !== 'save' &&
    [query, limit, order, reschedule].some((value) => value !== undefined && value !== '')
  ) {
    throw invalid(`${action} takes no query, limit, order or reschedule.`, 'Those go with save.');
  }
  if (action === 'remove') return null;
  if (!before && !query?.trim()) throw invalid('A new filtered deck needs a query.');
  const [first = DEFAULT_TERM, ...second] = before?.terms ?? [];
  return {
    terms: [
      [query?.trim() || first[0], limit ?? first[1], order ? ORDERS.indexOf(order) : first[2]],
      ...second,
    ],
    reschedule: reschedule ?? before?.reschedule ?? true,
    cardIds: action === 'empty' ? [] : undefined,
  };
}
