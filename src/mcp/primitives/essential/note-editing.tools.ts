import { McpController } from '@rekog/mcp-nest';
import { deleteNotesInput, deleteNotesOutput, NoteDeleting } from '@/features/notes/note-deleting';
import {
  NoteEditing,
  updateNoteFieldsInput,
  updateNoteFieldsOutput,
  updateNotesInput,
  updateNotesOutput,
} from '@/features/notes/note-editing';
import {
  NoteReplacing,
  replaceInNotesInput,
  replaceInNotesOutput,
} from '@/features/notes/note-replacing';
import {
  changeNoteTypeInput,
  changeNoteTypeOutput,
  TypeChanging,
} from '@/features/notes/type-changing';
import { AnkiTool, declareTool, type Input, type Output } from '../../kit';

const updateNoteFields = declareTool({
  name: 'updateNoteFields',
  description: 'Replace the given fields of one note.',
  toolset: 'notes',
  effect: 'write',
  destructive: true,
  idempotent: true,
  openWorld: true,
  input: updateNoteFieldsInput,
  output: updateNoteFieldsOutput,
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
  input: updateNotesInput,
  output: updateNotesOutput,
  lists: ['results'],
});

const replaceInNotes = declareTool({
  name: 'replaceInNotes',
  description: 'Find and replace text in any number of notes. Markup stays, unless inHtml.',
  toolset: 'notes',
  core: true,
  effect: 'write',
  destructive: true,
  input: replaceInNotesInput,
  output: replaceInNotesOutput,
});

const changeNoteType = declareTool({
  name: 'changeNoteType',
  description:
    'Give notes another type. Previews until confirm. Maps are {old name: new name}; "" drops one. Needs the anki-mcp add-on.',
  toolset: 'notes',
  optIn: true,
  effect: 'write',
  destructive: true,
  input: changeNoteTypeInput,
  output: changeNoteTypeOutput,
});

const deleteNotes = declareTool({
  name: 'deleteNotes',
  description: 'Delete notes with all their cards.',
  toolset: 'notes',
  core: true,
  effect: 'write',
  destructive: true,
  idempotent: true,
  input: deleteNotesInput,
  output: deleteNotesOutput,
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
