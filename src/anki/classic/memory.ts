import { inChunks } from '@/core/chunks';
import { currentJob } from '@/core/job';
import { spread } from '@/core/lists';
import { CardType } from '../client/actions/replies';
import { CollectionFile } from '../packages/collection-file';
import type { AnkiDay } from '../ports/anki-day';
import { type DeckTree, isWithin } from '../ports/deck-tree';
import {
  isAnswer,
  MemoryPort,
  type StudyCard,
  type StudyState,
  studyStateOf,
} from '../ports/memory';

const COMPARED_CARDS = 200;

export class ClassicMemory extends MemoryPort {
  async studyState(query: string, today: AnkiDay, days: number): Promise<StudyState> {
    const ids = await this.ports.cards.find(query);
    const stored = await this.fromFile(ids, today);
    if (stored) return stored;
    currentJob().warn(
      "Anki's file cannot be read from here, so memory is worked out from the review log, new cards are taken oldest first, and limits set for one deck alone are not seen.",
    );
    const tree = await this.ports.decks.tree();
    return {
      cards: await this.fromActions(ids, tree, today, days),
      studiedToday: await this.studiedToday(tree),
      fsrs: await this.ports.decks.usesFsrs(),
      newIgnoresReviewLimit: false,
      limitsStartFromTop: false,
    };
  }

  /** Exact and quick, but Anki must be on this computer. */
  private async fromFile(ids: number[], today: AnkiDay): Promise<StudyState | undefined> {
    const [{ readModTimes }, { readStudyRows }] = await Promise.all([
      import('./stored-queries.js'),
      import('./study-rows.js'),
    ]);
    // The same path on Anki's computer may lead to another copy of the collection than it does here.
    const sample = spread(ids, COMPARED_CARDS);
    const times = await this.ports.cards.modTimes(sample);
    const read = await new CollectionFile(this.anki).read((copy) => {
      const stored = readModTimes(copy, 'cards', sample);
      const isCurrent = sample.every((id) => stored.get(id) === times.get(id));
      return isCurrent ? readStudyRows(copy, ids, today.date) : undefined;
    });
    return read?.rows.length === ids.length ? studyStateOf(read, today) : undefined;
  }

  /** Reading a card renders it, so searches and the log tell what they can. */
  private async fromActions(
    ids: number[],
    tree: DeckTree,
    today: AnkiDay,
    days: number,
  ): Promise<StudyCard[]> {
    const { cards } = this.ports;
    const all = async (query: string): Promise<Set<number>> => new Set(await cards.find(query));
    const [unseen, learning, graduated, buried, borrowed, overdue] = await Promise.all([
      all('is:new'),
      all('is:learn'),
      all('is:review'),
      all('is:buried'),
      all('deck:filtered'),
      all('prop:due<0'),
    ]);
    const homes = await cards.homes(ids, tree);
    const dueDays = await this.dueDays(days);
    const studied = ids.filter((id) => !unseen.has(id));
    const logs = await cards.logs(studied);
    const unlogged = await cards.values(studied.filter((id) => !logs.get(id)?.some(isAnswer)));
    const values = new Map(unlogged.map((card) => [card.cardId, card]));

    const typeOf = (id: number): number => {
      if (unseen.has(id)) return CardType.new;
      if (!learning.has(id)) return CardType.review;
      return graduated.has(id) ? CardType.relearning : CardType.learning;
    };
    return ids.map((cardId, place) => {
      const log = logs.get(cardId) ?? [];
      const last = log.findLast(isAnswer);
      const interval = values.get(cardId)?.interval ?? Math.max(last?.ivl ?? 0, 0);
      const dueByLog = interval - (last ? today.daysSince(last.id) : 0);
      // No search tells when a buried card is due.
      const otherwise = buried.has(cardId) ? dueByLog : days;
      const due = overdue.has(cardId) ? Math.min(dueByLog, -1) : (dueDays.get(cardId) ?? otherwise);
      return {
        cardId,
        deckId: tree.get(homes.get(cardId) ?? '').id,
        type: typeOf(cardId),
        due: unseen.has(cardId) ? place : due,
        interval,
        factor: values.get(cardId)?.factor ?? last?.factor ?? 0,
        stepsLeft: 1,
        isBuried: buried.has(cardId),
        isBorrowed: borrowed.has(cardId),
        lastReviewAt: last?.id,
        log: () => log,
      };
    });
  }

  private async studiedToday(tree: DeckTree): Promise<StudyState['studiedToday']> {
    const { cards } = this.ports;
    const rated = await cards.find('rated:1');
    const [homes, introduced] = await Promise.all([
      cards.homes(rated, tree),
      cards.among(rated, 'introduced:1'),
    ]);
    return tree.all.map(({ id: deckId, name }) => {
      const own = rated.filter((id) => isWithin(homes.get(id) ?? '', name));
      const seen = own.filter((id) => introduced.has(id)).length;
      return { deckId, new: seen, reviews: own.length - seen };
    });
  }

  /** For each card that falls due in the next `days`, in how many. */
  private async dueDays(days: number): Promise<Map<number, number>> {
    const ahead = Array.from({ length: days }, (_, day) => day);
    const dueOn = async (day: number): Promise<[number, number][]> =>
      (await this.ports.cards.find(`prop:due=${day}`)).map((id) => [id, day]);
    const found = await inChunks(ahead, { first: 15, label: 'Reading due dates' }, (chunk) =>
      Promise.all(chunk.map(dueOn)),
    );
    return new Map(found.flat());
  }
}
