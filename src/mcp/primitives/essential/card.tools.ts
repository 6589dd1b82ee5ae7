import { McpController } from '@rekog/mcp-nest';
import { z } from 'zod';
import { CardEditing } from '@/collection/cards/card-editing';
import { CardSearch } from '@/collection/cards/card-search';
import { CARD_STATES, FLAGS } from '@/collection/cards/card-state';
import { AnkiTool, declareTool, type Input, out, type Output, param } from '../../kit';

const SORTS = ['due', 'lapses', 'interval', 'ease', 'retrievability'] as const;

const findCards = declareTool({
  name: 'findCards',
  description: 'Search cards, with their scheduling. withText false fits hundreds.',
  toolset: 'cards',
  core: true,
  effect: 'read',
  input: {
    query: z.string().optional(),
    deck: param.name.optional(),
    sort: z.enum([...SORTS, ...SORTS.map((sort) => `-${sort}` as const)]).optional(),
    withText: z.boolean().default(true),
    limit: param.limit(25, 1000),
    offset: param.offset,
  },
  output: {
    cards: z
      .array(
        z.object({
          cardId: out.number,
          noteId: out.number,
          deck: out.text,
          front: out.text.optional(),
          state: z.enum(CARD_STATES),
          dueDate: out.text.optional(),
          interval: out.number,
          ease: out.number.optional(),
          reps: out.number,
          lapses: out.number,
          flag: out.text.optional(),
          tags: out.names,
          ...out.memory,
        }),
      )
      .optional(),
    columns: out.names.optional(),
    rows: z.array(z.array(z.unknown())).optional(),
    count: out.number,
    hasMore: out.flag,
  },
  lists: ['cards', 'rows'],
});

const suspension = {
  toolset: 'cards',
  core: true,
  effect: 'study',
  idempotent: true,
  input: param.cardSelection,
} as const;
const counts = { cardsRequested: out.number, cardsChanged: out.number };

const suspend = declareTool({
  name: 'suspend',
  description: 'Keep cards out of study.',
  ...suspension,
  output: { ...counts, alreadySuspended: out.number },
});

const unsuspend = declareTool({
  name: 'unsuspend',
  description: 'Bring suspended cards back.',
  ...suspension,
  output: { ...counts, alreadyUnsuspended: out.number },
});

const areSuspended = declareTool({
  name: 'areSuspended',
  description: 'Check if cards are suspended.',
  toolset: 'cards',
  effect: 'read',
  input: { cards: z.array(param.id).min(1).max(500).optional(), notes: param.cardsOfNotes },
  output: {
    cards: z.array(z.object({ cardId: out.number, suspended: out.flag.nullable() })),
    total: out.number,
    suspendedCount: out.number,
    unsuspendedCount: out.number,
    missingCount: out.number,
  },
  lists: ['cards'],
});

const changeDeck = declareTool({
  name: 'changeDeck',
  description: 'Move cards to a deck.',
  toolset: 'cards',
  effect: 'write',
  idempotent: true,
  input: { deck: param.name, ...param.cardSelection, createDeck: param.flag },
  output: { cardsAffected: out.number, targetDeck: out.text },
});

const changed = { cardsChanged: out.number };

const buryCards = declareTool({
  name: 'buryCards',
  description: 'Hide cards until tomorrow, or with bury false bring them back.',
  toolset: 'cards',
  effect: 'write',
  idempotent: true,
  input: { ...param.cardSelection, bury: z.boolean().default(true) },
  output: changed,
});

const flagCards = declareTool({
  name: 'flagCards',
  description: "Set or clear cards' coloured flag.",
  toolset: 'cards',
  effect: 'write',
  idempotent: true,
  input: { flag: z.enum(FLAGS), ...param.cardSelection },
  output: changed,
});

@McpController()
export class CardTools {
  constructor(
    private readonly search: CardSearch,
    private readonly editing: CardEditing,
  ) {}

  @AnkiTool(findCards)
  find(input: Input<typeof findCards>): Output<typeof findCards> {
    return this.search.find(input);
  }

  @AnkiTool(suspend)
  async suspend(input: Input<typeof suspend>): Output<typeof suspend> {
    const { unchanged, ...counted } = await this.editing.setSuspended(input, true);
    return { ...counted, alreadySuspended: unchanged };
  }

  @AnkiTool(unsuspend)
  async unsuspend(input: Input<typeof unsuspend>): Output<typeof unsuspend> {
    const { unchanged, ...counted } = await this.editing.setSuspended(input, false);
    return { ...counted, alreadyUnsuspended: unchanged };
  }

  @AnkiTool(areSuspended)
  areSuspended(input: Input<typeof areSuspended>): Output<typeof areSuspended> {
    return this.search.suspensions(input);
  }

  @AnkiTool(buryCards)
  bury(input: Input<typeof buryCards>): Output<typeof buryCards> {
    return this.editing.setBuried(input);
  }

  @AnkiTool(flagCards)
  flag(input: Input<typeof flagCards>): Output<typeof flagCards> {
    return this.editing.flag(input);
  }

  @AnkiTool(changeDeck)
  move(input: Input<typeof changeDeck>): Output<typeof changeDeck> {
    return this.editing.move(input);
  }
}
