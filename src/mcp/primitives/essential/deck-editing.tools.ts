import { McpController } from '@rekog/mcp-nest';
import { z } from 'zod';
import { DeckEditing } from '@/collection/decks/deck-editing';
import { FilteredDecks, ORDERS } from '@/collection/decks/filtered-decks';
import { AnkiTool, declareTool, type Input, out, type Output, param } from '../../kit';

const renameDeck = declareTool({
  name: 'renameDeck',
  description: 'Rename or move a deck. Subdecks and options follow.',
  toolset: 'decks',
  effect: 'write',
  input: { deck: param.name, newName: param.name, dryRun: param.flag },
  output: { deckName: out.text },
});

const deleteDeck = declareTool({
  name: 'deleteDeck',
  description: 'Delete a deck with its subdecks and cards, or move the cards first.',
  toolset: 'decks',
  optIn: true,
  effect: 'write',
  destructive: true,
  input: {
    deck: param.name,
    moveCardsTo: param.name.optional(),
    confirmDeletion: param.flag,
    dryRun: param.flag,
  },
  output: { cardsDeleted: out.number.optional(), cardsMoved: out.number.optional() },
});

const filteredDeck = declareTool({
  name: 'filteredDeck',
  description:
    'Custom study: a deck that borrows the cards of a search. To cram, set reschedule false.',
  toolset: 'decks',
  effect: 'write',
  input: {
    deck: param.name,
    action: z.enum(['save', 'rebuild', 'empty', 'remove']),
    query: z.string().optional(),
    limit: z.int().min(1).max(99_999).optional(),
    order: z.enum(ORDERS).optional(),
    reschedule: param.flag,
    dryRun: param.flag,
  },
  output: { deckName: out.text, cards: out.number },
});

@McpController()
export class DeckEditingTools {
  constructor(
    private readonly editing: DeckEditing,
    private readonly filtered: FilteredDecks,
  ) {}

  @AnkiTool(renameDeck)
  rename(input: Input<typeof renameDeck>): Output<typeof renameDeck> {
    return this.editing.rename(input);
  }

  @AnkiTool(deleteDeck)
  delete(input: Input<typeof deleteDeck>): Output<typeof deleteDeck> {
    return this.editing.delete(input);
  }

  @AnkiTool(filteredDeck)
  filter(input: Input<typeof filteredDeck>): Output<typeof filteredDeck> {
    return this.filtered.act(input);
  }
}
