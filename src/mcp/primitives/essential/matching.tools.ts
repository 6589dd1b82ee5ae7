import { McpController } from '@rekog/mcp-nest';
import { matchNotesInput, matchNotesOutput, NoteMatching } from '@/features/matching/note-matching';
import { shortenings } from '@/features/matching/shortening';
import { AnkiTool, declareTool, type Input, type Output } from '../../kit';
import { firstThatFits } from '../../kit/bounds';

const matchNotes = declareTool({
  name: 'matchNotes',
  description:
    'Find the notes that may cover each topic or slide, by words and meaning. Judge by text, not score.',
  toolset: 'notes',
  core: true,
  effect: 'read',
  input: matchNotesInput,
  output: matchNotesOutput,
  lists: ['topics'],
});

@McpController()
export class MatchingTools {
  constructor(private readonly matching: NoteMatching) {}

  @AnkiTool(matchNotes)
  async match(input: Input<typeof matchNotes>): Output<typeof matchNotes> {
    return firstThatFits(shortenings(await this.matching.match(input)));
  }
}
