import { Inject } from '@nestjs/common';
import { McpController } from '@rekog/mcp-nest';
import { CONFIG, type Config } from '@/config/config';
import { param } from '@/features/schemas';
import { StudyHistory } from '@/features/stats/study-history';
import { parseVersion } from '@/features/study/card-version';
import { reviewInChatOutput, ViewedCards } from '@/features/study/viewed-cards';
import { AnkiTool, declareTool, type Input, type Output } from '../../kit';
import { refusalOf } from '../../kit/availability';
import { undoChange } from './history.tools';

type ForView = Promise<{ forView: object }>;

const deck = param.name.optional();
const helper = {
  description: 'Only for views; returns nothing to you.',
  core: true,
  appOnly: true,
  effect: 'read',
  output: {},
} as const;

const reviewInChat = declareTool({
  name: 'reviewInChat',
  description:
    "Show today's cards in a view where the user studies alone. If they see no view, quiz them from card.",
  toolset: 'study',
  core: true,
  view: 'review',
  effect: 'read',
  input: { deck },
  output: reviewInChatOutput,
});

const viewCard = declareTool({
  ...helper,
  name: 'viewCard',
  toolset: 'study',
  input: {
    deck,
    first: param.id.optional(),
    after: param.id.optional(),
    version: param.name.optional().describe('Of the card in after'),
  },
});

const viewMedia = declareTool({
  ...helper,
  name: 'viewMedia',
  toolset: 'study',
  input: { filename: param.name, part: param.offset },
});

const viewCharts = declareTool({
  ...helper,
  name: 'viewCharts',
  toolset: 'stats',
  input: { deck },
});

/** The review view rates with `rate_card` and undoes with `undoChange`, so those tools' rules apply to it. */
@McpController()
export class ViewTools {
  constructor(
    private readonly cards: ViewedCards,
    private readonly history: StudyHistory,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  @AnkiTool(reviewInChat)
  review({ deck }: Input<typeof reviewInChat>): Output<typeof reviewInChat> {
    return this.cards.firstQuestion(deck);
  }

  @AnkiTool(viewCard)
  async card({ deck, first, after, version }: Input<typeof viewCard>): ForView {
    const shown = version ? parseVersion(version) : undefined;
    if (after) return { forView: await this.cards.check(after, shown) };
    const start = await this.cards.start(deck, first);
    return { forView: refusalOf(undoChange, this.config) ? { ...start, undo: 'off' } : start };
  }

  @AnkiTool(viewMedia)
  async media({ filename, part }: Input<typeof viewMedia>): ForView {
    return { forView: await this.cards.file(filename, part) };
  }

  @AnkiTool(viewCharts)
  async charts({ deck }: Input<typeof viewCharts>): ForView {
    return { forView: await this.history.of(deck) };
  }
}
