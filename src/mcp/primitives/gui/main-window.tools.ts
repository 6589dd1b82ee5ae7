import { McpController } from '@rekog/mcp-nest';
import { z } from 'zod';
import { param } from '@/features/schemas';
import { MainWindow } from '@/features/window/main-window';
import { currentCardOutput, Reviewer } from '@/features/window/reviewer';
import { UndoMenu } from '@/features/window/undo-menu';
import { AnkiTool, declareTool, type Input, type Output } from '../../kit';

const navigation = { toolset: 'gui', effect: 'study', idempotent: true } as const;
const inReview = z.boolean();

const guiDeckOverview = declareTool({
  ...navigation,
  name: 'guiDeckOverview',
  description: "Show a deck's overview in Anki.",
  input: { name: param.name },
  output: { deckName: z.string() },
});

const guiDeckBrowser = declareTool({
  ...navigation,
  name: 'guiDeckBrowser',
  description: "Show Anki's deck list.",
  input: {},
  output: {},
});

const guiCurrentCard = declareTool({
  name: 'guiCurrentCard',
  description: "Get the card under review in Anki's window.",
  toolset: 'gui',
  effect: 'read',
  input: { show_answer: z.boolean().default(false) },
  output: currentCardOutput,
});

const guiShowQuestion = declareTool({
  ...navigation,
  name: 'guiShowQuestion',
  description: "Show the question in Anki's window.",
  input: {},
  output: { inReview },
});

const guiShowAnswer = declareTool({
  ...navigation,
  name: 'guiShowAnswer',
  description: "Show the answer in Anki's window.",
  input: {},
  output: { inReview },
});

const guiUndo = declareTool({
  name: 'guiUndo',
  description: "Undo Anki's latest step, which may be the user's own.",
  toolset: 'gui',
  effect: 'write',
  destructive: true,
  input: {},
  output: { undone: z.boolean().nullable(), step: z.string().optional() },
});

const guiDeckReview = declareTool({
  ...navigation,
  name: 'guiDeckReview',
  description: "Start reviewing a deck in Anki's window.",
  optIn: true,
  input: { name: param.name },
  output: { inReview },
});

const guiAnswerCard = declareTool({
  name: 'guiAnswerCard',
  description: "Rate the card whose answer Anki's window shows: 1 Again to 4 Easy.",
  toolset: 'gui',
  optIn: true,
  effect: 'study',
  input: { rating: z.int().min(1).max(4) },
  output: { cardId: z.number() },
});

@McpController()
export class MainWindowTools {
  constructor(
    private readonly window: MainWindow,
    private readonly reviewer: Reviewer,
    private readonly undoMenu: UndoMenu,
  ) {}

  @AnkiTool(guiDeckOverview)
  overview({ name }: Input<typeof guiDeckOverview>): Output<typeof guiDeckOverview> {
    return this.window.showOverview(name);
  }

  @AnkiTool(guiDeckBrowser)
  deckList(): Promise<object> {
    return this.window.showDeckList();
  }

  @AnkiTool(guiCurrentCard)
  current({ show_answer }: Input<typeof guiCurrentCard>): Output<typeof guiCurrentCard> {
    return this.reviewer.currentCard(show_answer);
  }

  @AnkiTool(guiShowQuestion)
  showQuestion(): Output<typeof guiShowQuestion> {
    return this.reviewer.showSide('guiShowQuestion');
  }

  @AnkiTool(guiShowAnswer)
  showAnswer(): Output<typeof guiShowAnswer> {
    return this.reviewer.showSide('guiShowAnswer');
  }

  @AnkiTool(guiUndo)
  undo(): Output<typeof guiUndo> {
    return this.undoMenu.undo();
  }

  @AnkiTool(guiDeckReview)
  review({ name }: Input<typeof guiDeckReview>): Output<typeof guiDeckReview> {
    return this.window.startReview(name);
  }

  @AnkiTool(guiAnswerCard)
  answer({ rating }: Input<typeof guiAnswerCard>): Output<typeof guiAnswerCard> {
    return this.reviewer.answer(rating);
  }
}
