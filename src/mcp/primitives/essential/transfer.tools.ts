import { McpController } from '@rekog/mcp-nest';
import { exportNotesInput, exportNotesOutput, NoteExport } from '@/features/transfer/note-export';
import { NoteImport } from '@/features/transfer/note-import';
import { importNotesInput, importNotesOutput } from '@/features/transfer/note-import.schemas';
import { AnkiTool, declareTool, type Input, type Output } from '../../kit';

const importNotes = declareTool({
  name: 'importNotes',
  description:
    'Import a CSV, TSV, .xlsx, Markdown, JSON or .apkg file by path, or text as content. A folder of Markdown keeps its deck in step on each call.',
  toolset: 'notes',
  core: true,
  effect: 'write',
  destructive: true,
  input: importNotesInput,
  output: importNotesOutput,
  lists: ['differing', 'problems', 'missing'],
});

const exportNotes = declareTool({
  name: 'exportNotes',
  description: 'Save a deck or a search as an .apkg or .csv file.',
  toolset: 'notes',
  effect: 'write',
  destructive: true,
  idempotent: true,
  input: exportNotesInput,
  output: exportNotesOutput,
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
