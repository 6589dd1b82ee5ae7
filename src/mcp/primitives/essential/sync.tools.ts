import { McpController } from '@rekog/mcp-nest';
import { z } from 'zod';
import { Syncing } from '@/collection/sync/syncing';
import { AnkiTool, declareTool, out, type Output } from '../../kit';

const { number } = out;
const moved = z
  .object({ notes: number, cards: number, reviews: number, deletions: number })
  .optional();

const sync = declareTool({
  name: 'sync',
  description: 'Sync with AnkiWeb.',
  toolset: 'study',
  core: true,
  effect: 'study',
  idempotent: true,
  openWorld: true,
  input: {},
  output: {
    timestamp: out.text,
    message: out.text,
    sent: moved,
    received: moved,
    mediaSynced: out.flag.optional(),
  },
});

@McpController()
export class SyncTools {
  constructor(private readonly syncing: Syncing) {}

  @AnkiTool(sync)
  sync(): Output<typeof sync> {
    return this.syncing.sync();
  }
}
