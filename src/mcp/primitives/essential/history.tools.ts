import { McpController } from '@rekog/mcp-nest';
import { History, listChangesOutput, undoChangeInput, undoChangeOutput } from '@/changes/history';
import { param } from '@/features/schemas';
import { AnkiTool, declareTool, type Input, type Output } from '../../kit';

const listChanges = declareTool({
  name: 'listChanges',
  description: 'List the changes made through these tools, newest first.',
  toolset: 'history',
  effect: 'read',
  input: { limit: param.limit(10, 100), offset: param.offset },
  output: listChangesOutput,
  lists: ['changes'],
});

export const undoChange = declareTool({
  name: 'undoChange',
  description:
    'Undo a whole call, by default your latest. What was edited or studied since stays, unless force. Undoing a rating needs the anki-mcp add-on.',
  toolset: 'history',
  core: true,
  effect: 'write',
  destructive: true,
  input: undoChangeInput,
  output: undoChangeOutput,
  lists: ['conflicts'],
});

@McpController()
export class HistoryTools {
  constructor(private readonly history: History) {}

  @AnkiTool(listChanges)
  list(input: Input<typeof listChanges>): Output<typeof listChanges> {
    return this.history.list(input);
  }

  @AnkiTool(undoChange)
  undo(input: Input<typeof undoChange>): Output<typeof undoChange> {
    return this.history.undo(input);
  }
}
