import { McpController } from '@rekog/mcp-nest';
import {
  buryCardsInput,
  CardEditing,
  cardsChangedOutput,
  changeDeckInput,
  changeDeckOutput,
  flagCardsInput,
  suspensionCounts,
} from '@/features/cards/card-editing';
import {
  areSuspendedInput,
  areSuspendedOutput,
  CardSearch,
  findCardsInput,
  findCardsOutput,
} from '@/features/cards/card-search';
import { out, param } from '@/features/schemas';
import { AnkiTool, declareTool, type Input, type Output } from '../../kit';

const findCards = declareTool({
  name: 'findCards',
  description: 'Search cards, with their scheduling. withText false fits hundreds.',
  toolset: 'cards',
  core: true,
  effect: 'read',
  input: findCardsInput,
  output: findCardsOutput,
  lists: ['cards', 'rows'],
});

const suspension = {
  toolset: 'cards',
  core: true,
  effect: 'study',
  idempotent: true,
  input: param.cardSelection,
} as const;

const suspend = declareTool({
  name: 'suspend',
  description: 'Keep cards out of study.',
  ...suspension,
  output: { ...suspensionCounts, alreadySuspended: out.number },
});

const unsuspend = declareTool({
  name: 'unsuspend',
  description: 'Bring suspended cards back.',
  ...suspension,
  output: { ...suspensionCounts, alreadyUnsuspended: out.number },
});

const areSuspended = declareTool({
  name: 'areSuspended',
  description: 'Check if cards are suspended.',
  toolset: 'cards',
  effect: 'read',
  input: areSuspendedInput,
  output: areSuspendedOutput,
  lists: ['cards'],
});

const changeDeck = declareTool({
  name: 'changeDeck',
  description: 'Move cards to a deck.',
  toolset: 'cards',
  effect: 'write',
  idempotent: true,
  input: changeDeckInput,
  output: changeDeckOutput,
});

const buryCards = declareTool({
  name: 'buryCards',
  description: 'Hide cards until tomorrow, or with bury false bring them back.',
  toolset: 'cards',
  effect: 'write',
  idempotent: true,
  input: buryCardsInput,
  output: cardsChangedOutput,
});

const flagCards = declareTool({
  name: 'flagCards',
  description: "Set or clear cards' coloured flag.",
  toolset: 'cards',
  effect: 'write',
  idempotent: true,
  input: flagCardsInput,
  output: cardsChangedOutput,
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
