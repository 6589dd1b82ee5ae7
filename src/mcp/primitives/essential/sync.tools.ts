import { McpController } from '@rekog/mcp-nest';
import { Syncing, syncOutput } from '@/features/sync/syncing';
import { AnkiTool, declareTool, type Output } from '../../kit';

const sync = declareTool({
  name: 'sync',
  description: 'Sync with AnkiWeb.',
  toolset: 'study',
  core: true,
  effect: 'study',
  idempotent: true,
  openWorld: true,
  input: {},
  output: syncOutput,
});

@McpController()
export class SyncTools {
  constructor(private readonly syncing: Syncing) {}

  @AnkiTool(sync)
  sync(): Output<typeof sync> {
    return this.syncing.sync();
  }
}
