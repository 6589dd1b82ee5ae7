import { inChunks } from '@/core/chunks';
import { currentJob } from '@/core/job';
import { unique } from '@/core/lists';
import { counted } from '@/core/numbers';
import type { Memory } from '../client/actions/cards';
import { type CardInfo, CardType } from '../client/actions/replies';
import { cardIdsOf } from '../ports/batch';
import { isAnswer } from '../ports/memory';
import type { Ports } from '../ports/port';
import type { CardRanker } from './card-ranker';

/** Each value of a card's FSRS memory takes some twenty searches. */
const MOST_MEASURED = 50;
/** How far a replayed value may be from Anki's. That of stability is a share. */
const TOLERANCE = { stability: 0.002, difficulty: 0.02, retrievability: 0.001 };

/**
 * AnkiConnect tells no FSRS memory. So it is replayed from the log and confirmed with one search for
 * each card. What Anki holds otherwise, as after a change of preset, is measured by searches alone.
 */
export class MemoryReader {
  constructor(
    private readonly ports: Ports,
    private readonly ranker: CardRanker,
  ) {}

  async read(all: CardInfo[]): Promise<Map<number, Memory>> {
    const known = await this.ports.cards.among(cardIdsOf(all), 'prop:s>0');
    const cards = all.filter(({ cardId, type }) => known.has(cardId) && type !== CardType.new);
    if (cards.length === 0) return new Map();
    const replayed = await this.replay(cards);
    const differing = await inChunks(
      [...replayed],
      { first: 200, label: 'Reading cards' },
      (chunk) =>
        Promise.all(
          chunk.map(async ([id, memory]) =>
            (await this.ports.cards.matches(id, near(memory))) ? [] : [id],
          ),
        ),
    ).then((ids) => ids.flat());
    if (differing.length > MOST_MEASURED)
      currentJob().warn(
        `The FSRS memory of ${counted(differing.length - MOST_MEASURED, 'card')} is worked out from the review log, and differs from what Anki holds. Ask for ${MOST_MEASURED} cards at a time to get Anki's own values.`,
      );
    return new Map([...replayed, ...(await this.measure(differing.slice(0, MOST_MEASURED)))]);
  }

  private async replay(cards: CardInfo[]): Promise<Map<number, Memory>> {
    const { decks, study } = this.ports;
    const ids = cardIdsOf(cards);
    const [{ MemoryModel }, today, logs, homes] = await Promise.all([
      import('../ports/memory-model.js'),
      study.today(),
      this.ports.cards.logs(ids),
      decks.tree().then((tree) => this.ports.cards.homes(ids, tree)),
    ]);
    const byDeck = await Promise.all(
      unique(homes.values()).map(async (name) => {
        const model = new MemoryModel(await decks.config({ name }));
        return cards
          .filter(({ cardId }) => homes.get(cardId) === name)
          .map((card): [number, Memory] => {
            const log = logs.get(card.cardId) ?? [];
            const memory = model.memoryOf({ ...card, log: () => log }, today);
            const lastReviewAt = log.findLast(isAnswer)?.id ?? Date.now();
            const retrievability = model.recallNow(memory.stability, lastReviewAt, today);
            return [card.cardId, { ...memory, retrievability }];
          });
      }),
    );
    return new Map(byDeck.flat());
  }

  private async measure(ids: number[]): Promise<Map<number, Memory>> {
    const [stability, difficulty, retrievability] = await Promise.all([
      this.ranker.measure(ids, 'stability'),
      this.ranker.measure(ids, 'difficulty'),
      this.ranker.measure(ids, 'retrievability'),
    ]);
    const memoryOf = (cardId: number): Memory => ({
      stability: (stability.get(cardId) ?? 0) / 100,
      difficulty: 1 + (9 * Math.min((difficulty.get(cardId) ?? 0) + 0.5, 100)) / 100,
      retrievability: (retrievability.get(cardId) ?? 0) / 1000,
    });
    return new Map(ids.map((id) => [id, memoryOf(id)]));
  }
}

/** A search for cards with about this memory. It takes difficulty as a share of the way from 1 to 10. */
function near({ stability, difficulty, retrievability }: Memory): string {
  const within = (property: string, value: number, margin: number): string =>
    `prop:${property}>=${Math.max(value - margin, 0).toFixed(5)} prop:${property}<=${(value + margin).toFixed(5)}`;
  return [
    within('s', stability, stability * TOLERANCE.stability + 0.001),
    within('d', (difficulty - 1) / 9, TOLERANCE.difficulty / 9),
    within('r', retrievability, TOLERANCE.retrievability),
  ].join(' ');
}
