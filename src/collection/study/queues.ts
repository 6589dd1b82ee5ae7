import { Injectable } from '@nestjs/common';
import { Capabilities } from '@/anki/capabilities';
import { AnkiClient } from '@/anki/client';
import { DeckReader, type DueCounts, dueCountsOf } from '../decks/deck-reader';
import { ClassicQueue } from './classic/classic-queue';
import type { QueueSource } from './queue';
import { Round, type Scope } from './round';

/** Today's cards, from Anki's own queue where the backend has it, else by following its rules. */
@Injectable()
export class Queues {
  private readonly ankisOwn: QueueSource = {
    queueOf: async (deck) => {
      const { cards } = await this.anki.call('engine.getQueue', { deck: { id: String(deck.id) } });
      return { deck, entries: cards, exact: true };
    },
  };

  constructor(
    private readonly anki: AnkiClient,
    private readonly capabilities: Capabilities,
    private readonly decks: DeckReader,
    private readonly classic: ClassicQueue,
  ) {}

  async build(scope: Scope): Promise<{ round: Round; counts: DueCounts }> {
    const source = (await this.capabilities.has('engine.getQueue')) ? this.ankisOwn : this.classic;
    const tree = await this.decks.tree();
    const roots = tree.roots(scope.deck);
    // The statistics go first: asking for them brings back the cards that were buried yesterday.
    const stats = this.decks.stats(tree.family(scope.deck));
    const request = { tree, stats, includeNew: scope.includeNew };
    const [statsOf, queues] = await Promise.all([
      stats,
      Promise.all(roots.map((deck) => source.queueOf(deck, request))),
    ]);
    return { round: new Round(scope, queues), counts: dueCountsOf(roots.map(statsOf)) };
  }
}
