import { McpController } from '@rekog/mcp-nest';
import { z } from 'zod';
import { DAY_MS } from '@/collection/study/anki-day';
import { parseVersion } from '@/collection/study/card-version';
import { Quiz } from '@/collection/study/quiz';
import { AnkiTool, declareTool, type Input, out, type Output, param } from '../../kit';

const { number } = out;
const shownCard = {
  cardId: number,
  front: z.string(),
  back: z.string().optional(),
  deckName: z.string(),
  modelName: z.string(),
};
export const listedCard = z.object({
  ...shownCard,
  due: number,
  interval: number,
  factor: number,
  hasMedia: z.boolean().optional(),
});
const cardList = {
  cards: z.array(listedCard),
  total: number,
  returned: number,
  hasMore: z.boolean(),
};
const counts = out.dueCounts;
const listing = {
  deck_name: param.name.optional(),
  limit: param.limit(10, 50),
  offset: param.offset,
  include_answer: z.boolean().default(false),
};

const getDueCards = declareTool({
  name: 'get_due_cards',
  description: "Start a quiz: today's questions, in Anki's order and daily limits.",
  toolset: 'study',
  core: true,
  effect: 'read',
  input: {
    ...listing,
    include_learning: z.boolean().default(true),
    include_new: z.boolean().default(false),
  },
  output: { ...cardList, counts, order: z.enum(['exact', 'approximate']) },
  lists: ['cards'],
});

const getCards = declareTool({
  name: 'get_cards',
  description: 'List cards in one state. Only due obeys daily limits.',
  toolset: 'study',
  effect: 'read',
  input: {
    ...listing,
    card_state: z.enum(['due', 'new', 'learning', 'suspended', 'buried']).default('due'),
  },
  output: cardList,
  lists: ['cards'],
});

const presentCard = declareTool({
  name: 'present_card',
  description: "Show a card's question with its media; show_answer reveals the back.",
  toolset: 'study',
  core: true,
  effect: 'read',
  input: { card_id: param.id, show_answer: z.boolean().default(false) },
  output: {
    card: z.object({
      ...shownCard,
      tags: z.array(z.string()),
      currentInterval: number,
      easeFactor: number,
      reviews: number,
      lapses: number,
      cardType: z.enum(['new', 'learning', 'review', 'relearning']),
      noteId: number,
    }),
    buttons: z.array(z.string()),
  },
});

const rateCard = declareTool({
  name: 'rate_card',
  description:
    'Record an answer: 1 Again, 2 Hard, 3 Good, 4 Easy. next also gives the next question.',
  toolset: 'study',
  core: true,
  effect: 'study',
  input: {
    card_id: param.id,
    rating: z.int().min(1).max(4),
    next: param.flag,
    deck_name: param.name.optional(),
    include_new: param.flag,
    version: param.name.optional().describe('Only for views'),
    time_ms: z.int().min(0).max(DAY_MS).optional().describe('Default: since it was shown'),
  },
  output: {
    cardId: number,
    rating: number,
    ratingDescription: z.string(),
    nextReview: z.object({
      interval: number,
      due: number,
      factor: number,
      date: z.string().nullable(),
    }),
    next: listedCard.nullable().optional(),
    counts: counts.optional(),
  },
});

@McpController()
export class StudyTools {
  constructor(private readonly quiz: Quiz) {}

  @AnkiTool(getDueCards)
  start(input: Input<typeof getDueCards>): Output<typeof getDueCards> {
    const { deck_name: deck, include_new: includeNew, include_learning: includeLearning } = input;
    return this.quiz.start(
      { deck, includeNew, includeLearning },
      { ...input, withAnswer: input.include_answer },
    );
  }

  @AnkiTool(getCards)
  list(input: Input<typeof getCards>): Output<typeof getCards> {
    const { card_state: state, deck_name: deck, include_answer: withAnswer } = input;
    return this.quiz.inState(state, deck, { ...input, withAnswer });
  }

  @AnkiTool(presentCard)
  present({ card_id, show_answer }: Input<typeof presentCard>): Output<typeof presentCard> {
    return this.quiz.present(card_id, show_answer);
  }

  @AnkiTool(rateCard)
  rate(input: Input<typeof rateCard>): Output<typeof rateCard> {
    const { card_id: cardId, rating, deck_name: deck, include_new: includeNew } = input;
    return this.quiz.rate({
      cardId,
      rating,
      version: input.version ? parseVersion(input.version) : undefined,
      milliseconds: input.time_ms,
      next: input.next ? { deck, includeNew } : undefined,
    });
  }
}
