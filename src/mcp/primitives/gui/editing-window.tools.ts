import { McpController } from '@rekog/mcp-nest';
import { z } from 'zod';
import { out, param } from '@/features/schemas';
import { AddWindow, addWindowInput, addWindowOutput } from '@/features/window/add-window';
import { browseInput, browseOutput, Browser } from '@/features/window/browser';
import { AnkiTool, declareTool, type Input, type Output } from '../../kit';

const guiBrowse = declareTool({
  name: 'guiBrowse',
  description: "Show a search in Anki's browser window.",
  toolset: 'gui',
  effect: 'study',
  idempotent: true,
  input: browseInput,
  output: browseOutput,
});

const guiSelectCard = declareTool({
  name: 'guiSelectCard',
  description: "Select a card in Anki's browser.",
  toolset: 'gui',
  effect: 'study',
  idempotent: true,
  input: { card: param.id },
  output: { cardId: z.number(), browserOpen: z.boolean() },
});

const guiSelectedNotes = declareTool({
  name: 'guiSelectedNotes',
  description: "Get the notes selected in Anki's browser.",
  toolset: 'gui',
  effect: 'read',
  input: {},
  output: { noteIds: out.ids, noteCount: z.number() },
  lists: ['noteIds'],
});

const guiAddCards = declareTool({
  name: 'guiAddCards',
  description: "Put a draft in Anki's Add window. Only the user can save it.",
  toolset: 'gui',
  effect: 'write',
  idempotent: true,
  input: addWindowInput,
  output: addWindowOutput,
});

const guiEditNote = declareTool({
  name: 'guiEditNote',
  description: 'Open a note in Anki for the user to edit.',
  toolset: 'gui',
  effect: 'write',
  idempotent: true,
  input: { note: param.id },
  output: { noteId: z.number() },
});

@McpController()
export class EditingWindowTools {
  constructor(
    private readonly browser: Browser,
    private readonly addWindow: AddWindow,
  ) {}

  @AnkiTool(guiBrowse)
  browse(input: Input<typeof guiBrowse>): Output<typeof guiBrowse> {
    return this.browser.search(input);
  }

  @AnkiTool(guiSelectCard)
  select({ card }: Input<typeof guiSelectCard>): Output<typeof guiSelectCard> {
    return this.browser.selectCard(card);
  }

  @AnkiTool(guiSelectedNotes)
  selected(): Output<typeof guiSelectedNotes> {
    return this.browser.selectedNotes();
  }

  @AnkiTool(guiAddCards)
  draft(input: Input<typeof guiAddCards>): Output<typeof guiAddCards> {
    return this.addWindow.fill(input);
  }

  @AnkiTool(guiEditNote)
  edit({ note }: Input<typeof guiEditNote>): Output<typeof guiEditNote> {
    return this.browser.editNote(note);
  }
}
