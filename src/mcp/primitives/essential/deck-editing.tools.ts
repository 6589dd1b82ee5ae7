import { McpController } from '@rekog/mcp-nest';
import {
  DeckEditing,
  deleteDeckInput,
  deleteDeckOutput,
  renameDeckInput,
  renameDeckOutput,
} from '@/features/decks/deck-editing';
import {
  filteredDeckInput,
  filteredDeckOutput,
  FilteredDecks,
} from '@/features/decks/filtered-decks';
import { AnkiTool, declareTool, type Input, type Output } from '../../kit';

const renameDeck = declareTool({
  name: 'renameDeck',
  description: 'Rename or move a deck. Subdecks and options follow. Needs the anki-mcp add-on.',
  toolset: 'decks',
  effect: 'write',
  input: renameDeckInput,
  output: renameDeckOutput,
});

const deleteDeck = declareTool({
  name: 'deleteDeck',
  description: 'Delete a deck with its subdecks and cards, or move the cards first.',
  toolset: 'decks',
  optIn: true,
  effect: 'write',
  destructive: true,
  input: deleteDeckInput,
  output: deleteDeckOutput,
});

const filteredDeck = declareTool({
  name: 'filteredDeck',
  description:
    'Custom study: a deck that borrows the cards of a search. To cram, set reschedule false. Needs the anki-mcp add-on.',
  toolset: 'decks',
  effect: 'write',
  input: filteredDeckInput,
  output: filteredDeckOutput,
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
