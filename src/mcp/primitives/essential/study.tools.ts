import { McpController } from '@rekog/mcp-nest';
import { z } from 'zod';
import { param } from '@/features/schemas';
import { Quiz } from '@/features/study/quiz';
import {
  cardListOutput,
  getCardsInput,
  getDueCardsInput,
  getDueCardsOutput,
  presentCardOutput,
  rateCardInput,
  rateCardOutput,
} from '@/features/study/quiz.schemas';
import { AnkiTool, declareTool, type Input, type Output } from '../../kit';

const getDueCards = declareTool({
  name: 'get_due_cards',
  description: "Start a quiz: today's questions, in Anki's order and daily limits.",
  toolset: 'study',
  core: true,
  effect: 'read',
  input: getDueCardsInput,
  output: getDueCardsOutput,
  lists: ['cards'],
});

const getCards = declareTool({
  name: 'get_cards',
  description: 'List cards in one state. Only due obeys daily limits.',
  toolset: 'study',
  effect: 'read',
  input: getCardsInput,
  output: cardListOutput,
  lists: ['cards'],
});

const presentCard = declareTool({
  name: 'present_card',
  description: "Show a card's question with its media; show_answer reveals the back.",
  toolset: 'study',
  core: true,
  effect: 'read',
  input: {
    card_id: param.id,
    show_answer: z.boolean().default(false),
    open: z.array(param.name).optional().describe('Names of [closed: …] panels to show'),
  },
  output: presentCardOutput,
});

const rateCard = declareTool({
  name: 'rate_card',
  description:
    'Record an answer: 1 Again, 2 Hard, 3 Good, 4 Easy. next also gives the next question.',
  toolset: 'study',
  core: true,
  effect: 'study',
  input: rateCardInput,
  output: rateCardOutput,
});

@McpController()
export class StudyTools {
  constructor(private readonly quiz: Quiz) {}

  @AnkiTool(getDueCards)
  start(input: Input<typeof getDueCards>): Output<typeof getDueCards> {
    return this.quiz.start(input);
  }

  @AnkiTool(getCards)
  list(input: Input<typeof getCards>): Output<typeof getCards> {
    return this.quiz.inState(input);
  }

  @AnkiTool(presentCard)
  present({ card_id, show_answer, open }: Input<typeof presentCard>): Output<typeof presentCard> {
    return this.quiz.present(card_id, show_answer, open);
  }

  @AnkiTool(rateCard)
  rate(input: Input<typeof rateCard>): Output<typeof rateCard> {
    return this.quiz.rate(input);
  }
}
