import { McpController } from '@rekog/mcp-nest';
import { z } from 'zod';
import { NoteAdding } from '@/collection/notes/note-adding';
import { AnkiTool, declareTool, type Input, out, type Output, param } from '../../kit';

const target = { deckName: param.name, modelName: param.name };
const options = {
  tags: param.tags.optional(),
  allowDuplicate: param.flag,
  duplicateScope: z.enum(['deck', 'collection']).optional(),
  format: param.format,
  createDeck: param.flag,
  dryRun: param.flag,
};
const storedTarget = {
  deckName: z.string(),
  modelName: z.string(),
  converted: out.converted,
  cardsAdded: out.number,
  samples: out.samples,
};

const addNote = declareTool({
  name: 'addNote',
  description: 'Add one note. For several, use addNotes.',
  toolset: 'notes',
  effect: 'write',
  openWorld: true,
  input: {
    ...target,
    fields: param.fields,
    media: param.media,
    ...options,
    duplicateScopeOptions: z
      .object({ deckName: param.name, checkChildren: param.flag, checkAllModels: param.flag })
      .partial()
      .optional(),
  },
  output: { noteId: out.number.nullable(), cardIds: out.ids, ...storedTarget },
});

const addNotes = declareTool({
  name: 'addNotes',
  description: 'Make flashcards. Each note is created, skipped as a duplicate, or fails by itself.',
  toolset: 'notes',
  core: true,
  effect: 'write',
  openWorld: true,
  input: {
    ...target,
    notes: z
      .array(
        z.object({
          fields: param.fields,
          tags: param.tags.optional(),
          deckName: param.name.optional(),
          modelName: param.name.optional(),
          media: param.media,
        }),
      )
      .min(1)
      .max(1000),
    ...options,
  },
  output: {
    summary: out.summary,
    ...storedTarget,
    totalRequested: out.number,
    created: out.number,
    skipped: out.number,
    failed: out.number,
    results: z.array(
      z.object({
        index: out.number,
        status: z.enum(['created', 'skipped', 'failed']),
        noteId: out.number.optional(),
        reason: z.string().optional(),
        duplicateOf: out.number.optional(),
        error: z.string().optional(),
      }),
    ),
    noteIds: out.ids.optional(),
  },
  lists: ['results'],
});

@McpController()
export class NoteAddingTools {
  constructor(private readonly adding: NoteAdding) {}

  @AnkiTool(addNote)
  addOne(input: Input<typeof addNote>): Output<typeof addNote> {
    return this.adding.addOne(input);
  }

  @AnkiTool(addNotes)
  addMany(input: Input<typeof addNotes>): Output<typeof addNotes> {
    return this.adding.addMany(input);
  }
}
