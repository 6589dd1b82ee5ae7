import { McpController } from '@rekog/mcp-nest';
import { mergeNotesInput, mergeNotesOutput, NoteMerging } from '@/features/merging/note-merging';
import { AnkiTool, declareTool, type Input, type Output } from '../../kit';

const mergeNotes = declareTool({
  name: 'mergeNotes',
  description:
    'Merge each group of duplicates (as from findDuplicates) into one note. It keeps the most studied cards, joins tags and fills empty fields. A dry run lists text that would be lost.',
  toolset: 'notes',
  effect: 'write',
  destructive: true,
  input: mergeNotesInput,
  output: mergeNotesOutput,
  lists: ['merged'],
});

@McpController()
export class MergingTools {
  constructor(private readonly merging: NoteMerging) {}

  @AnkiTool(mergeNotes)
  merge(input: Input<typeof mergeNotes>): Output<typeof mergeNotes> {
    return this.merging.merge(input);
  }
}
