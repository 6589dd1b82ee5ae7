import { Injectable } from '@nestjs/common';
import type { Review } from '@/anki/replies';
import { currentJob } from '@/core/job';
import { groupBy, spread } from '@/core/lists';
import { CardReader } from '../cards/card-reader';
import { NoteReader } from '../notes/note-reader';
import type { AnkiDay } from '../study/anki-day';
import { passRate, testsMemory } from './retention';

const SAMPLED_NOTES = 3000;
/** Fewer answers say little. */
const FEWEST_REVIEWS = 5;
const LISTED = 10;
/** Anki adds these itself, and they name no subject. */
const HOUSEKEEPING = /^(leech|marked)$/i;

export interface WeakTag {
  tag: string;
  retention: number;
  reviews: number;
}

@Injectable()
export class WeakTags {
  constructor(
    private readonly notes: NoteReader,
    private readonly cards: CardReader,
  ) {}

  /** The tags whose true retention in the last days is below `usual`, the worst first. */
  async below(usual: number, query: string, today: AnkiDay, days: number): Promise<WeakTag[]> {
    const studied = `${query} prop:rated>${-days} -tag:none`;
    const [noteIds, cardIds] = await Promise.all([
      this.notes.find(studied),
      this.cards.find(studied),
    ]);
    const notes = [...(await this.notes.read(spread(noteIds, SAMPLED_NOTES))).values()];
    if (noteIds.length > SAMPLED_NOTES) {
      currentJob().warn(
        `weakTags rests on ${notes.length} of the ${noteIds.length} tagged notes that were studied.`,
      );
    }
    const inScope = new Set(cardIds);
    const logs = await this.cards.logs(
      notes.flatMap(({ cards }) => cards.filter((id) => inScope.has(id))),
    );

    const counts = (review: Review): boolean =>
      testsMemory(review) && today.daysSince(review.id) < days;
    const tagged = notes.flatMap(({ tags, cards }) => {
      const reviews = cards.flatMap((id) => logs.get(id)?.filter(counts) ?? []);
      return tags.filter((tag) => !HOUSEKEEPING.test(tag)).map((tag) => ({ tag, reviews }));
    });
    return [...groupBy(tagged, ({ tag }) => tag)]
      .map(([tag, items]) => ({ tag, answers: items.flatMap(({ reviews }) => reviews) }))
      .map(({ tag, answers }) => ({
        tag,
        retention: passRate(answers) ?? 1,
        reviews: answers.length,
      }))
      .filter(({ retention, reviews }) => reviews >= FEWEST_REVIEWS && retention < usual)
      .sort((a, b) => a.retention - b.retention || b.reviews - a.reviews)
      .slice(0, LISTED);
  }
}
