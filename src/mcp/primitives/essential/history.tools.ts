import { McpController } from '@rekog/mcp-nest';
import { z } from 'zod';
import { History } from '@/collection/history/history';
import { AnkiTool, declareTool, type Input, out, type Output, param } from '../../kit';

const listChanges = declareTool({
  name: 'listChanges',
  description: 'List the changes made through these tools, newest first.',
  toolset: 'history',
  effect: 'read',
  input: { limit: param.limit(10, 100), offset: param.offset },
  output: {
    changes: z.array(
      z.object({
        changeId: out.text,
        at: out.text,
        tool: out.text,
        summary: out.text,
        undoable: out.flag,
        undone: out.flag.optional(),
        interrupted: out.flag.optional(),
      }),
    ),
    total: out.number,
    hasMore: out.flag,
  },
  lists: ['changes'],
});

export const undoChange = declareTool({
  name: 'undoChange',
  description:
    'Undo a whole call, by default your latest. What was edited or studied since stays, unless force.',
  toolset: 'history',
  core: true,
  effect: 'write',
  destructive: true,
  input: { changeId: param.name.optional(), force: param.flag, dryRun: param.flag },
  output: {
    summary: out.text,
    restored: out.number,
    conflictCount: out.number.optional(),
    conflicts: z.array(
      z.object({
        noteId: out.number.optional(),
        cardId: out.number.optional(),
        name: out.text.optional(),
        reason: out.text,
      }),
    ),
    differs: z.array(out.text).optional(),
  },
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
