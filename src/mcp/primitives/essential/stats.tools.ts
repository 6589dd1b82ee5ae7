import { McpController } from '@rekog/mcp-nest';
import { z } from 'zod';
import { CardStats } from '@/collection/stats/card-stats';
import { ReviewStats } from '@/collection/stats/review-stats';
import { StudyReport } from '@/collection/stats/study-report';
import { AnkiTool, declareTool, type Input, out, type Output, param } from '../../kit';

const { number, text } = out;
const edges = (most: number): z.ZodArray<z.ZodNumber> =>
  z.array(z.number().min(0.001).max(most)).min(1).max(50);
const easeEdges = edges(60).default([2, 2.5, 3]);
const intervalEdges = edges(100_000).default([7, 21, 90]);

const counts = z.object({ total: number, ...out.dueCounts.shape, other: number });
const distribution = z.object({
  mean: number,
  median: number,
  min: number,
  max: number,
  count: number,
  buckets: z.record(text, number),
});
const figures = {
  counts,
  states: z.object({ ...out.dueCounts.shape, suspended: number, buried: number }),
  reviewsDue: number,
  ease: distribution,
  intervals: distribution,
};
const share = number.nullable();

const deckStats = declareTool({
  name: 'deckStats',
  description: "A deck's ease and intervals. counts: left to study today. states: all its cards.",
  toolset: 'stats',
  effect: 'read',
  input: { deck: param.name, easeBuckets: easeEdges, intervalBuckets: intervalEdges },
  output: { deck: text, ...figures },
});

const collectionStats = declareTool({
  name: 'collection_stats',
  description: 'deckStats for all decks. counts: left to study today. states: all cards.',
  toolset: 'stats',
  effect: 'read',
  input: {
    ease_buckets: easeEdges,
    interval_buckets: intervalEdges,
    limit: param.limit(100, 1000),
    offset: param.offset,
  },
  output: {
    total_decks: number,
    ...figures,
    per_deck: z.array(counts.extend({ deck: text })),
    hasMore: out.flag,
  },
  lists: ['per_deck'],
});

const reviewStats = declareTool({
  name: 'review_stats',
  description:
    'Reviews per day and pass rate between dates (YYYY-MM-DD), of cards that still exist.',
  toolset: 'stats',
  effect: 'read',
  input: { start_date: param.name, end_date: param.name.optional(), deck: param.name.optional() },
  output: {
    period: z.object({ start: text, end: text }),
    deck: text,
    reviews_by_day: z.array(out.dayCount),
    summary: z.object({
      total_reviews: number,
      average_per_day: number,
      average_per_calendar_day: number,
      days_studied: number,
      max_day: out.dayCount.nullable(),
      min_day: out.dayCount.nullable(),
      streak: number,
    }),
    retention: z.object({
      overall: number,
      true_retention: share,
      by_rating: z.object({ again: number, hard: number, good: number, easy: number }),
    }),
  },
  lists: ['reviews_by_day'],
});

const studyReport = declareTool({
  name: 'studyReport',
  description:
    'How study is going: today, streak, true retention, forecast, hardest cards, weak tags.',
  toolset: 'stats',
  core: true,
  view: 'charts',
  effect: 'read',
  input: { deck: param.name.optional(), days: z.int().min(1).max(365).default(30) },
  output: {
    days: number,
    today: z.object({
      date: text,
      reviews: number,
      again: number,
      minutes: number,
      remaining: out.dueCounts,
    }),
    streak: number,
    trueRetention: z.object({ young: share, mature: share, overall: share }),
    forecast: z.array(out.dayCount),
    backlog: number,
    hardest: z.array(
      z.object({
        cardId: number,
        noteId: number,
        front: text.optional(),
        lapses: number,
        reps: number,
        stability: number.optional(),
        difficulty: number.optional(),
        retrievability: number.optional(),
      }),
    ),
    weakTags: z.array(z.object({ tag: text, retention: number, reviews: number })),
  },
});

@McpController()
export class StatsTools {
  constructor(
    private readonly cards: CardStats,
    private readonly reviews: ReviewStats,
    private readonly report: StudyReport,
  ) {}

  @AnkiTool(studyReport)
  study(input: Input<typeof studyReport>): Output<typeof studyReport> {
    return this.report.of(input);
  }

  @AnkiTool(deckStats)
  deck(input: Input<typeof deckStats>): Output<typeof deckStats> {
    return this.cards.ofDeck(input.deck, {
      ease: input.easeBuckets,
      intervals: input.intervalBuckets,
    });
  }

  @AnkiTool(collectionStats)
  collection(input: Input<typeof collectionStats>): Output<typeof collectionStats> {
    return this.cards.ofCollection(
      { ease: input.ease_buckets, intervals: input.interval_buckets },
      input,
    );
  }

  @AnkiTool(reviewStats)
  history(input: Input<typeof reviewStats>): Output<typeof reviewStats> {
    return this.reviews.between(input.start_date, input.end_date, input.deck);
  }
}
