import { McpController } from '@rekog/mcp-nest';
import { NoteAdding } from '@/features/notes/note-adding';
import {
  addNoteInput,
  addNoteOutput,
  addNotesInput,
  addNotesOutput,
} from '@/features/notes/note-adding.schemas';
import { AnkiTool, declareTool, type Input, type Output } from '../../kit';

const addNote = declareTool({
  name: 'addNote',
  description: 'Add one note. For several, use addNotes.',
  toolset: 'notes',
  effect: 'write',
  openWorld: true,
  input: addNoteInput,
  output: addNoteOutput,
});

const addNotes = declareTool({
  name: 'addNotes',
  description: 'Make flashcards. Each note is created, skipped as a duplicate, or fails by itself.',
  toolset: 'notes',
  core: true,
  effect: 'write',
  openWorld: true,
  input: addNotesInput,
  output: addNotesOutput,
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
