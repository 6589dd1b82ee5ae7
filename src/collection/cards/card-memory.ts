import { Injectable } from '@nestjs/common';
import { Capabilities } from '@/anki/capabilities';
import { AnkiClient } from '@/anki/client';
import { currentJob } from '@/core/job';
import { rounded } from '@/core/numbers';
import { CardRanker } from './card-ranker';
import { CardReader } from './card-reader';

/** Over AnkiConnect each value takes some twenty searches. */
const MOST_MEASURED = 50;

/** What FSRS knows of a card. */
export interface Memory {
  /** The days until the chance to recall falls to 90%. */
  stability: number;
  /** From 1 to 10. */
  difficulty: number;
  /** The chance to recall it now. */
  retrievability: number;
}

@Injectable()
export class CardMemory {
  constructor(
    private readonly anki: AnkiClient,
    private readonly capabilities: Capabilities,
    private readonly cards: CardReader,
    private readonly ranker: CardRanker,
  ) {}

  /** Of those cards that have one. */
  async of(ids: number[]): Promise<Map<number, Memory>> {
    const known = await this.cards.among(ids, 'prop:s>0');
    const cardIds = ids.filter((id) => known.has(id));
    if (cardIds.length === 0) return new Map();
    const all = (await this.capabilities.has('engine.getMemory'))
      ? await this.anki.call('engine.getMemory', { cardIds })
      : await this.measure(cardIds);
    return new Map(
      all.map(({ cardId, stability, difficulty, retrievability }) => [
        cardId,
        {
          stability: rounded(stability, 2),
          difficulty: rounded(difficulty, 1),
          retrievability: rounded(retrievability, 3),
        },
      ]),
    );
  }

  private async measure(all: number[]): Promise<(Memory & { cardId: number })[]> {
    const ids = all.slice(0, MOST_MEASURED);
    if (ids.length < all.length) {
      currentJob().warn(
        `Over AnkiConnect, only the first ${MOST_MEASURED} cards get their FSRS memory.`,
      );
    }
    const [stability, difficulty, retrievability] = await Promise.all([
      this.ranker.measure(ids, 'stability'),
      this.ranker.measure(ids, 'difficulty'),
      this.ranker.measure(ids, 'retrievability'),
    ]);
    return ids.map((cardId) => ({
      cardId,
      stability: (stability.get(cardId) ?? 0) / 100,
      // A search takes it as a share of the way from 1 to 10.
      difficulty: 1 + (9 * Math.min((difficulty.get(cardId) ?? 0) + 0.5, 100)) / 100,
      retrievability: (retrievability.get(cardId) ?? 0) / 1000,
    }));
  }
}
