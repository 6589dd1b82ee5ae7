import { Injectable } from '@nestjs/common';
import type { Filter } from '@/anki/actions/decks';
import { Capabilities } from '@/anki/capabilities';
import { ACTIVE, inDecks } from '@/content/search';
import { invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { CardReader } from '../cards/card-reader';
import type { FilterChange } from '../write/change';
import { WriteRoad } from '../write/write-road';
import { NeededDecks } from './deck-plans';
import { DeckReader } from './deck-reader';
import { DeckSettings } from './deck-settings';
import type { Deck } from './deck-tree';

/** In the order of Anki's numbers. */
export const ORDERS = [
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

const USUAL_TERM: Filter['terms'][number] = ['', 100, ORDERS.indexOf('due')];

interface Request {
  deck: string;
  action: 'save' | 'rebuild' | 'empty' | 'remove';
  query?: string;
  limit?: number;
  order?: (typeof ORDERS)[number];
  reschedule?: boolean;
  dryRun?: boolean;
}

@Injectable()
export class FilteredDecks {
  constructor(
    private readonly capabilities: Capabilities,
    private readonly decks: DeckReader,
    private readonly settings: DeckSettings,
    private readonly cards: CardReader,
    private readonly road: WriteRoad,
  ) {}

  /** `cards` is what the deck holds once it is built, or else how many went home. */
  async act(request: Request): Promise<{ deckName: string; cards: number }> {
    const report = await this.road.run(async () => {
      await this.capabilities.require('engine.setFilteredDeck', 'work with filtered decks');
      const tree = await this.decks.tree();
      const deck = request.action === 'save' ? tree.find(request.deck) : tree.get(request.deck);
      const before = deck ? await this.settings.filter(deck) : null;
      if (deck && !before)
        throw invalid(
          `"${deck.name}" is a normal deck.`,
          'A filtered deck needs a name of its own.',
        );

      const needed = new NeededDecks(tree);
      const name = needed.nameFor(request.deck, true);
      if (!deck) await this.decks.refuseFiltered(tree, [name]);
      if (request.order?.endsWith('retrievability') && !(await this.settings.hasMemories()))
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

  /** It also has Anki check the searches, before anything is changed. */
  private async count({ terms }: Filter, deck?: Deck): Promise<number> {
    const free = `${ACTIVE} (-deck:filtered${deck ? ` or ${inDecks([deck])}` : ''})`;
    const taken = new Set<number>();
    for (const [search, limit] of terms) {
      const found = await this.cards.find(search.trim() ? `(${search}) ${free}` : free);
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
  const [first = USUAL_TERM, ...second] = before?.terms ?? [];
  return {
    terms: [
      [query?.trim() || first[0], limit ?? first[1], order ? ORDERS.indexOf(order) : first[2]],
      ...second,
    ],
    reschedule: reschedule ?? before?.reschedule ?? true,
    cardIds: action === 'empty' ? [] : undefined,
  };
}
