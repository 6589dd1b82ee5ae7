import { Injectable } from '@nestjs/common';
import { CardPort } from '@/anki/ports/cards';
import { lineageOf } from '@/anki/ports/deck-tree';
import { NotePort } from '@/anki/ports/notes';
import { spread, sum } from '@/core/lists';
import { rounded } from '@/core/numbers';
import { BUILT_IN_TAGS } from '@/features/stats/weak-tags';
import { escapeName } from '@/text/search';
import type { Plan } from './plan.schemas';
import type { CardRecall } from './simulation';

const SAMPLED_NOTES = 1500;
const MAX_LISTED = 5;
/** A smaller tag is no topic. */
const SMALLEST = { cards: 3, share: 0.01 };

/** Finds the topics that would be remembered worst with no more study. A tag includes the tags below it, as in a search. */
@Injectable()
export class WeakestTags {
  constructor(
    private readonly notes: NotePort,
    private readonly cards: CardPort,
  ) {}

  /** `recall` is that of each card that the search finds. */
  async among(search: string, recall: Map<number, CardRecall>): Promise<Plan['weakest']> {
    const noteIds = await this.notes.find(`${search} -tag:none`);
    const sample = spread(noteIds, SAMPLED_NOTES);
    const byTag = new Map<string, number[]>();
    for (const { tags, cards } of (await this.notes.read(sample)).values()) {
      const topics = tags.filter((tag) => !BUILT_IN_TAGS.test(tag)).flatMap(lineageOf);
      for (const tag of new Set(topics)) {
        if (!byTag.has(tag)) byTag.set(tag, []);
        byTag.get(tag)?.push(...cards.filter((id) => recall.has(id)));
      }
    }

    const average = figuresOf([...recall.values()]).recallIfStopped;
    const weakest = (tagged: [string, number[]][]): Plan['weakest'] =>
      tagged
        .map(([tag, ids]) => ({ tag, ...figuresOf(ids.flatMap((id) => recall.get(id) ?? [])) }))
        .filter(({ recallIfStopped }) => recallIfStopped < average)
        .sort((a, b) => a.recallIfStopped - b.recallIfStopped || b.cards - a.cards)
        .slice(0, MAX_LISTED);
    const sampled = (recall.size * sample.length) / noteIds.length;
    const least = Math.max(SMALLEST.cards, SMALLEST.share * sampled);
    const found = weakest(withoutMereParents([...byTag].filter(([, ids]) => ids.length >= least)));
    if (sample.length === noteIds.length) return found;

    // The sample only chooses the tags. Their figures are of all their cards.
    const cardsOf = (tag: string): Promise<number[]> => this.cards.find(`"tag:${escapeName(tag)}"`);
    return weakest(await Promise.all(found.map(async ({ tag }) => [tag, await cardsOf(tag)])));
  }
}

function figuresOf(cards: CardRecall[]): Omit<Plan['weakest'][number], 'tag'> {
  const mean = (key: 'now' | 'ifStopped'): number =>
    rounded(sum(cards.map((card) => card[key])) / cards.length, 3);
  return {
    cards: cards.length,
    unseen: cards.filter(({ isUnseen }) => isUnseen).length,
    recall: mean('now'),
    recallIfStopped: mean('ifStopped'),
  };
}

/** Leaves out a tag that has the very cards of one below it. */
function withoutMereParents(tagged: [string, number[]][]): [string, number[]][] {
  const ofParents = new Set(
    tagged.map(([tag, ids]) => `${ids.length} ${lineageOf(tag).at(-2) ?? ''}`),
  );
  return tagged.filter(([tag, ids]) => !ofParents.has(`${ids.length} ${tag}`));
}
