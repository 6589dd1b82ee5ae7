import { McpController } from '@rekog/mcp-nest';
import { z } from 'zod';
import { DuplicateSearch } from '@/collection/notes/duplicate-search';
import { NoteSearch } from '@/collection/notes/note-search';
import { AnkiTool, declareTool, type Input, out, type Output, param } from '../../kit';

const { ids, names } = out;
const onlyFields = z.array(param.name).optional();

const findNotes = declareTool({
  name: 'findNotes',
  description:
    'Search notes, with a short preview of each. query is an Anki search: word deck:X tag:Y',
  toolset: 'notes',
  core: true,
  effect: 'read',
  input: {
    query: z.string(),
    sort: z.enum(['created', 'modified', '-created', '-modified']).optional(),
    fields: onlyFields,
    limit: param.limit(25, 1000),
    offset: param.offset,
  },
  output: {
    noteIds: ids,
    count: out.number,
    hasMore: z.boolean(),
    notes: z.array(
      z.object({ noteId: out.number, deck: z.string(), text: z.string(), tags: names }),
    ),
  },
  lists: ['notes', 'noteIds'],
});

const notesInfo = declareTool({
  name: 'notesInfo',
  description: "Read notes' full fields, tags and card ids.",
  toolset: 'notes',
  core: true,
  effect: 'read',
  input: { notes: z.array(param.id).min(1).max(100), fields: onlyFields, from: param.offset },
  output: {
    notes: z.array(
      z.object({
        noteId: out.number,
        modelName: z.string(),
        tags: names,
        fields: z.record(z.string(), z.object({ value: z.string(), order: out.number })),
        cards: ids,
        mod: out.number.optional(),
      }),
    ),
    count: out.number,
    notFound: out.number,
    notFoundIds: ids.optional(),
  },
  lists: ['notes'],
});

const findDuplicates = declareTool({
  name: 'findDuplicates',
  description:
    'Group notes with the same first (or given) field. near also finds typos, where the answers agree.',
  toolset: 'notes',
  effect: 'read',
  input: {
    query: z.string().optional(),
    field: param.name.optional(),
    near: param.flag,
    limit: param.limit(50, 1000),
    offset: param.offset,
  },
  output: {
    groups: z.array(
      z.object({
        text: out.text,
        noteIds: ids,
        notes: z.array(
          z.object({
            noteId: out.number,
            front: out.text,
            back: out.text,
            deck: out.text,
            reviews: out.number,
          }),
        ),
      }),
    ),
    count: out.number,
    hasMore: out.flag,
  },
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
