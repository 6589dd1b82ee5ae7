import { McpController } from '@rekog/mcp-nest';
import { z } from 'zod';
import { Decks } from '@/collection/decks/decks';
import { AnkiTool, declareTool, type Input, out, type Output, param } from '../../kit';

const listDecks = declareTool({
  name: 'listDecks',
  description: "List decks. includeStats adds today's due counts and card totals.",
  toolset: 'decks',
  core: true,
  effect: 'read',
  input: { includeStats: param.flag, limit: param.limit(300, 1000), offset: param.offset },
  output: {
    decks: z.array(
      z.object({
        name: z.string(),
        stats: z
          .object({
            deck_id: out.number,
            name: z.string(),
            new_count: out.number,
            learn_count: out.number,
            review_count: out.number,
            total_new: out.number,
            total_cards: out.number,
          })
          .optional(),
      }),
    ),
    total: out.number,
    hasMore: z.boolean(),
    summary: z
      .object({
        total_cards: out.number,
        new_cards: out.number,
        learning_cards: out.number,
        review_cards: out.number,
        total_new: out.number,
        total_reviews_due: out.number,
      })
      .optional(),
  },
  lists: ['decks'],
});

const createDeck = declareTool({
  name: 'createDeck',
  description: 'Create a deck, at any depth (A::B::C).',
  toolset: 'decks',
  effect: 'write',
  idempotent: true,
  input: { deckName: param.name, dryRun: param.flag },
  output: {
    deckId: out.number.nullable(),
    deckName: z.string(),
    created: z.boolean(),
    exists: z.boolean().optional(),
  },
});

@McpController()
export class DeckTools {
  constructor(private readonly decks: Decks) {}

  @AnkiTool(listDecks)
  list(input: Input<typeof listDecks>): Output<typeof listDecks> {
    return this.decks.list(input);
  }

  @AnkiTool(createDeck)
  create({ deckName, dryRun }: Input<typeof createDeck>): Output<typeof createDeck> {
    return this.decks.create(deckName, dryRun);
  }
}
