import { McpController } from '@rekog/mcp-nest';
import {
  QueueOrder,
  repositionInput,
  repositionOutput,
  spreadInput,
  spreadOutput,
} from '@/features/cards/queue-order';
import {
  forgetCardsOutput,
  Scheduling,
  setDueDateInput,
  setDueDateOutput,
} from '@/features/cards/scheduling';
import { param } from '@/features/schemas';
import { AnkiTool, declareTool, type Input, type Output } from '../../kit';

const forgetCards = declareTool({
  name: 'forgetCards',
  description: 'Reset cards to new.',
  toolset: 'cards',
  effect: 'write',
  destructive: true,
  idempotent: true,
  input: param.cardSelection,
  output: forgetCardsOutput,
});

const setDueDate = declareTool({
  name: 'setDueDate',
  description:
    'Reschedule cards. days from today: "0", "3-7" (random), "1!" (sets the interval too).',
  toolset: 'cards',
  effect: 'write',
  destructive: true,
  input: setDueDateInput,
  output: setDueDateOutput,
});

const repositionCards = declareTool({
  name: 'repositionCards',
  description: 'Set the order in which new cards come up.',
  toolset: 'cards',
  effect: 'write',
  input: repositionInput,
  output: repositionOutput,
});

const spreadBacklog = declareTool({
  name: 'spreadBacklog',
  description:
    "Spread due and overdue reviews so that the days' totals are even, the most at risk first. Intervals stay. In the result, count is from the backlog, and total is all then due.",
  toolset: 'cards',
  effect: 'write',
  input: spreadInput,
  output: spreadOutput,
});

@McpController()
export class SchedulingTools {
  constructor(
    private readonly scheduling: Scheduling,
    private readonly order: QueueOrder,
  ) {}

  @AnkiTool(forgetCards)
  forget(input: Input<typeof forgetCards>): Output<typeof forgetCards> {
    return this.scheduling.forget(input);
  }

  @AnkiTool(setDueDate)
  setDueDate(input: Input<typeof setDueDate>): Output<typeof setDueDate> {
    return this.scheduling.setDueDate(input);
  }

  @AnkiTool(repositionCards)
  reposition(input: Input<typeof repositionCards>): Output<typeof repositionCards> {
    return this.order.reposition(input);
  }

  @AnkiTool(spreadBacklog)
  spread(input: Input<typeof spreadBacklog>): Output<typeof spreadBacklog> {
    return this.order.spread(input);
  }
}
