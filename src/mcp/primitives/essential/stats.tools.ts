import { McpController } from '@rekog/mcp-nest';
import {
  CardStats,
  collectionStatsInput,
  collectionStatsOutput,
  deckStatsInput,
  deckStatsOutput,
} from '@/features/stats/card-stats';
import { ReviewStats, reviewStatsInput, reviewStatsOutput } from '@/features/stats/review-stats';
import { StudyReport, studyReportInput, studyReportOutput } from '@/features/stats/study-report';
import { AnkiTool, declareTool, type Input, type Output } from '../../kit';

const deckStats = declareTool({
  name: 'deckStats',
  description: "A deck's ease and intervals. counts: left to study today. states: all its cards.",
  toolset: 'stats',
  effect: 'read',
  input: deckStatsInput,
  output: deckStatsOutput,
});

const collectionStats = declareTool({
  name: 'collection_stats',
  description: 'deckStats for all decks. counts: left to study today. states: all cards.',
  toolset: 'stats',
  effect: 'read',
  input: collectionStatsInput,
  output: collectionStatsOutput,
  lists: ['per_deck'],
});

const reviewStats = declareTool({
  name: 'review_stats',
  description:
    'Reviews per day and pass rate between dates (YYYY-MM-DD), of cards that still exist.',
  toolset: 'stats',
  effect: 'read',
  input: reviewStatsInput,
  output: reviewStatsOutput,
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
  input: studyReportInput,
  output: studyReportOutput,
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
    return this.cards.ofDeck(input);
  }

  @AnkiTool(collectionStats)
  collection(input: Input<typeof collectionStats>): Output<typeof collectionStats> {
    return this.cards.ofCollection(input);
  }

  @AnkiTool(reviewStats)
  history(input: Input<typeof reviewStats>): Output<typeof reviewStats> {
    return this.reviews.between(input);
  }
}
