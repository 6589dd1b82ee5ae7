import { McpController } from '@rekog/mcp-nest';
import { z } from 'zod';
import { AddWindow } from '@/collection/window/add-window';
import { Browser } from '@/collection/window/browser';
import { AnkiTool, declareTool, type Input, out, type Output, param } from '../../kit';

const ids = z.array(z.number());

const guiBrowse = declareTool({
  name: 'guiBrowse',
  description: "Show a search in Anki's browser window.",
  toolset: 'gui',
  effect: 'study',
  idempotent: true,
  input: {
    query: z.string(),
    reorderCards: z
      .object({
        columnId: param.name.describe('e.g. noteFld, cardDue'),
        order: z.enum(['ascending', 'descending']),
      })
      .optional(),
  },
  output: { cardIds: ids, cardCount: z.number(), hasMore: z.boolean() },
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
  output: { noteIds: ids, noteCount: z.number() },
  lists: ['noteIds'],
});

const guiAddCards = declareTool({
  name: 'guiAddCards',
  description: "Put a draft in Anki's Add window. Only the user can save it.",
  toolset: 'gui',
  effect: 'write',
  idempotent: true,
  input: {
    note: z.object({
      deckName: param.name,
      modelName: param.name,
      fields: param.fields,
      tags: param.tags.optional(),
    }),
    format: param.format,
  },
  output: { deckName: z.string(), modelName: z.string(), converted: out.converted },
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
  browse({ query, reorderCards }: Input<typeof guiBrowse>): Output<typeof guiBrowse> {
    return this.browser.search(query, reorderCards);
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
  draft({ note, format }: Input<typeof guiAddCards>): Output<typeof guiAddCards> {
    return this.addWindow.fill(note, format);
  }

  @AnkiTool(guiEditNote)
  edit({ note }: Input<typeof guiEditNote>): Output<typeof guiEditNote> {
    return this.browser.editNote(note);
  }
}
