import { McpController } from '@rekog/mcp-nest';
import { z } from 'zod';
import { QueueOrder } from '@/collection/cards/queue-order';
import { Scheduling } from '@/collection/cards/scheduling';
import { AnkiTool, declareTool, type Input, out, type Output, param } from '../../kit';

const forgetCards = declareTool({
  name: 'forgetCards',
  description: 'Reset cards to new.',
  toolset: 'cards',
  effect: 'write',
  destructive: true,
  idempotent: true,
  input: param.cardSelection,
  output: {
    cardsAffected: out.number,
    reset: z.array(
      z.object({
        cardId: out.number,
        previousState: out.text,
        previousIntervalDays: out.number,
        reps: out.number,
        lapses: out.number,
      }),
    ),
  },
});

const setDueDate = declareTool({
  name: 'setDueDate',
  description:
    'Reschedule cards. days from today: "0", "3-7" (random), "1!" (sets the interval too).',
  toolset: 'cards',
  effect: 'write',
  destructive: true,
  input: { days: param.name, ...param.cardSelection },
  output: {
    cardsAffected: out.number,
    days: out.text,
    intervalOverwritten: out.flag,
    scheduled: z.array(
      z.object({
        cardId: out.number,
        intervalDays: out.number.optional(),
        due: out.number.optional(),
        dueDate: out.text.optional(),
        dueBetween: out.names.optional(),
      }),
    ),
  },
});

const repositionCards = declareTool({
  name: 'repositionCards',
  description: 'Set the order in which new cards come up.',
  toolset: 'cards',
  effect: 'write',
  input: {
    ...param.cardSelection,
    start: param.offset,
    step: z.int().min(1).default(1),
    shuffle: param.flag,
    shift: param.flag.describe('Move other new cards back to make room'),
  },
  output: { cardsChanged: out.number, cardsShifted: out.number.optional() },
});

const spreadBacklog = declareTool({
  name: 'spreadBacklog',
  description:
    "Spread due and overdue reviews so that the days' totals are even, the most at risk first. Intervals stay. perDay: count is from the backlog, total is all then due.",
  toolset: 'cards',
  effect: 'write',
  input: {
    days: z.int().min(1).max(365),
    deck: param.name.optional(),
    skipDates: z
      .array(
        z.string().refine((date) => z.iso.date().safeParse(date).success, 'expected YYYY-MM-DD'),
      )
      .optional(),
    dryRun: param.flag,
  },
  output: { cardsMoved: out.number, perDay: z.array(out.dayCount.extend({ total: out.number })) },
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
