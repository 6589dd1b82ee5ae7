import { McpController } from '@rekog/mcp-nest';
import { z } from 'zod';
import { NoteDeleting } from '@/collection/notes/note-deleting';
import { NoteEditing } from '@/collection/notes/note-editing';
import { NoteReplacing } from '@/collection/notes/note-replacing';
import { TypeChanging } from '@/collection/notes/type-changing';
import { AnkiTool, declareTool, type Input, out, type Output, param } from '../../kit';

const nameMap = z.record(z.string(), z.string());
const byUrl = z
  .array(
    z.object({
      url: param.name,
      filename: param.name.optional(),
      fields: z.array(param.name).min(1),
    }),
  )
  .optional();

const updateNoteFields = declareTool({
  name: 'updateNoteFields',
  description: 'Replace the given fields of one note.',
  toolset: 'notes',
  effect: 'write',
  destructive: true,
  idempotent: true,
  openWorld: true,
  input: {
    note: z.object({ id: param.id, fields: param.fields.optional(), audio: byUrl, picture: byUrl }),
    media: param.media,
    format: param.format,
    confirmEmptyCards: param.confirmEmptyCards,
    dryRun: param.flag,
  },
  output: {
    noteId: out.number,
    updatedFields: out.names,
    fieldCount: out.number,
    modelName: z.string(),
    cardsAdded: out.number.optional(),
    converted: out.converted,
    samples: out.samples,
  },
});

const updateNotes = declareTool({
  name: 'updateNotes',
  description: 'Edit the fields and tags of many notes, each in its own way.',
  toolset: 'notes',
  core: true,
  effect: 'write',
  destructive: true,
  idempotent: true,
  openWorld: true,
  input: {
    notes: z
      .array(
        z.object({
          id: param.id,
          fields: param.fields.optional(),
          addTags: param.tags.optional(),
          removeTags: param.tags.optional(),
          media: param.media,
        }),
      )
      .min(1)
      .max(1000),
    format: param.format,
    confirmEmptyCards: param.confirmEmptyCards,
    dryRun: param.flag,
  },
  output: {
    summary: out.summary,
    updated: out.number,
    unchanged: out.number,
    failed: out.number,
    cardsAdded: out.number.optional(),
    results: z.array(
      z.object({ index: out.number, noteId: out.number, code: out.text, error: out.text }),
    ),
    converted: out.converted,
    samples: out.samples,
  },
  lists: ['results'],
});

const replaceInNotes = declareTool({
  name: 'replaceInNotes',
  description: 'Find and replace text in any number of notes. Markup stays, unless inHtml.',
  toolset: 'notes',
  core: true,
  effect: 'write',
  destructive: true,
  input: {
    find: z.string().min(1),
    replace: z.string(),
    ...param.noteSelection,
    fields: z.array(param.name).optional(),
    regex: param.flag,
    matchCase: z.boolean().default(true),
    inHtml: param.flag,
    confirmEmptyCards: param.confirmEmptyCards,
  },
  output: {
    matched: out.number,
    updated: out.number,
    replacements: out.number,
    cardsAdded: out.number.optional(),
    samples: z.array(
      z.object({ noteId: out.number, field: out.text, before: out.text, after: out.text }),
    ),
  },
});

const changeNoteType = declareTool({
  name: 'changeNoteType',
  description:
    'Give notes another type. Previews until confirm. Maps are {old name: new name}; "" drops one.',
  toolset: 'notes',
  optIn: true,
  effect: 'write',
  destructive: true,
  input: {
    modelName: param.name,
    ...param.noteSelection,
    fieldMap: nameMap.optional(),
    templateMap: nameMap.optional(),
    confirm: param.flag,
  },
  output: {
    preview: out.flag.optional(),
    fieldMap: z.record(z.string(), out.text.nullable()),
    templateMap: z.record(z.string(), out.text.nullable()),
    lostText: z.array(z.object({ field: out.text, notes: out.number, sample: out.text })),
    lostReviews: out.number,
    notesChanged: out.number,
    cardsAdded: out.number,
    cardsRemoved: out.number,
    cardsEmptied: out.number.optional(),
    samples: out.samples,
  },
});

const deleteNotes = declareTool({
  name: 'deleteNotes',
  description: 'Delete notes with all their cards.',
  toolset: 'notes',
  core: true,
  effect: 'write',
  destructive: true,
  idempotent: true,
  input: { ...param.noteSelection, confirmDeletion: param.flag },
  output: {
    deletedCount: out.number,
    deletedNoteIds: out.ids,
    cardsDeleted: out.number,
    notFoundCount: out.number,
  },
  lists: ['deletedNoteIds'],
});

@McpController()
export class NoteEditingTools {
  constructor(
    private readonly editing: NoteEditing,
    private readonly replacing: NoteReplacing,
    private readonly types: TypeChanging,
    private readonly deleting: NoteDeleting,
  ) {}

  @AnkiTool(updateNoteFields)
  updateOne(input: Input<typeof updateNoteFields>): Output<typeof updateNoteFields> {
    return this.editing.updateOne(input);
  }

  @AnkiTool(updateNotes)
  updateMany(input: Input<typeof updateNotes>): Output<typeof updateNotes> {
    return this.editing.updateMany(input);
  }

  @AnkiTool(replaceInNotes)
  replace(input: Input<typeof replaceInNotes>): Output<typeof replaceInNotes> {
    return this.replacing.replace(input);
  }

  @AnkiTool(changeNoteType)
  changeType(input: Input<typeof changeNoteType>): Output<typeof changeNoteType> {
    return this.types.change(input);
  }

  @AnkiTool(deleteNotes)
  delete(input: Input<typeof deleteNotes>): Output<typeof deleteNotes> {
    return this.deleting.delete(input);
  }
}
