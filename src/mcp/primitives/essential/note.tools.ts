import { McpController } from '@rekog/mcp-nest';
import {
  DuplicateSearch,
  findDuplicatesInput,
  findDuplicatesOutput,
} from '@/features/notes/duplicate-search';
import {
  findNotesInput,
  findNotesOutput,
  NoteSearch,
  notesInfoInput,
  notesInfoOutput,
} from '@/features/notes/note-search';
import { AnkiTool, declareTool, type Input, type Output } from '../../kit';

const findNotes = declareTool({
  name: 'findNotes',
  description: 'Search notes: their count, and a page of ids with a short preview of each.',
  toolset: 'notes',
  core: true,
  effect: 'read',
  input: findNotesInput,
  output: findNotesOutput,
  lists: ['notes', 'noteIds'],
});

const notesInfo = declareTool({
  name: 'notesInfo',
  description: "Read notes' full fields, tags and card ids.",
  toolset: 'notes',
  core: true,
  effect: 'read',
  input: notesInfoInput,
  output: notesInfoOutput,
  lists: ['notes'],
});

const findDuplicates = declareTool({
  name: 'findDuplicates',
  description:
    'Group notes with the same first (or given) field. near also finds typos, where the answers agree.',
  toolset: 'notes',
  effect: 'read',
  input: findDuplicatesInput,
  output: findDuplicatesOutput,
  lists: ['groups'],
});

@McpController()
export class NoteTools {
  constructor(
    private readonly search: NoteSearch,
    private readonly duplicates: DuplicateSearch,
  ) {}

  @AnkiTool(findNotes)
  find(input: Input<typeof findNotes>): Output<typeof findNotes> {
    return this.search.find(input);
  }

  @AnkiTool(notesInfo)
  info(input: Input<typeof notesInfo>): Output<typeof notesInfo> {
    return this.search.info(input);
  }

  @AnkiTool(findDuplicates)
  findDuplicates(input: Input<typeof findDuplicates>): Output<typeof findDuplicates> {
    return this.duplicates.find(input);
  }
}
