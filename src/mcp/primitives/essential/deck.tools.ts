import { McpController } from '@rekog/mcp-nest';
import { createDeckOutput, Decks, listDecksInput, listDecksOutput } from '@/features/decks/decks';
import { param } from '@/features/schemas';
import { AnkiTool, declareTool, type Input, type Output } from '../../kit';

const listDecks = declareTool({
  name: 'listDecks',
  description: "List decks. includeStats adds today's due counts and card totals.",
  toolset: 'decks',
  core: true,
  effect: 'read',
  input: listDecksInput,
  output: listDecksOutput,
  lists: ['decks'],
});

const createDeck = declareTool({
  name: 'createDeck',
  description: 'Create a deck, at any depth (A::B::C).',
  toolset: 'decks',
  effect: 'write',
  idempotent: true,
  input: { deckName: param.name, dryRun: param.flag },
  output: createDeckOutput,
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
