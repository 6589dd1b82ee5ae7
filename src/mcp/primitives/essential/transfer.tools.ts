import { McpController } from '@rekog/mcp-nest';
import { z } from 'zod';
import { FILE_TYPES } from '@/collection/transfer/import-request';
import { NoteExport } from '@/collection/transfer/note-export';
import { NoteImport } from '@/collection/transfer/note-import';
import { AnkiTool, declareTool, type Input, out, type Output, param } from '../../kit';

const byLine = z.array(z.object({ line: out.number, reason: out.text }));

const importNotes = declareTool({
  name: 'importNotes',
  description:
    'Import a CSV, .xlsx, Markdown, JSON or .apkg file by path, or text as content. columns: field names, tags, deck or skip.',
  toolset: 'notes',
  core: true,
  effect: 'write',
  destructive: true,
  input: {
    path: param.name.optional(),
    content: z.string().min(1).optional(),
    type: z.enum(FILE_TYPES).optional(),
    deckName: param.name.optional(),
    modelName: param.name.optional(),
    columns: z.array(z.string()).optional(),
    header: param.flag,
    separator: z.string().min(1).optional(),
    encoding: param.name.optional(),
    sheet: param.name.optional(),
    tags: param.tags.optional(),
    onDuplicate: z.enum(['skip', 'update', 'add']).optional(),
    format: param.format,
    createDeck: param.flag,
    dryRun: param.flag,
  },
  output: {
    summary: out.summary,
    created: out.number,
    updated: out.number,
    skipped: out.number,
    failed: out.number,
    problems: byLine,
    failedLines: out.text.optional(),
    differing: byLine.optional(),
    differingLines: out.text.optional(),
    detected: z.record(z.string(), z.unknown()),
    samples: z.array(
      z.object({
        deck: out.text.optional(),
        modelName: out.text.optional(),
        fields: z.record(z.string(), out.text),
        tags: out.names,
      }),
    ),
    converted: out.converted,
  },
  lists: ['differing', 'problems'],
});

const exportNotes = declareTool({
  name: 'exportNotes',
  description: 'Save a deck or a search as an .apkg or .csv file.',
  toolset: 'notes',
  effect: 'write',
  destructive: true,
  idempotent: true,
  input: {
    path: param.name,
    deck: param.name.optional(),
    query: z.string().optional(),
    withScheduling: param.flag,
    overwrite: param.flag,
  },
  output: { path: out.text, count: out.number, bytes: out.number },
});

@McpController()
export class TransferTools {
  constructor(
    private readonly importing: NoteImport,
    private readonly exporting: NoteExport,
  ) {}

  @AnkiTool(importNotes)
  import(input: Input<typeof importNotes>): Output<typeof importNotes> {
    return this.importing.import(input);
  }

  @AnkiTool(exportNotes)
  export(input: Input<typeof exportNotes>): Output<typeof exportNotes> {
    return this.exporting.export(input);
  }
}
