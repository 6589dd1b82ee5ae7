import { McpController } from '@rekog/mcp-nest';
import { z } from 'zod';
import { Status, statusSchema } from '@/anki/status';
import { out } from '@/features/schemas';
import { AnkiTool, declareTool, type Input, type Output } from '../../kit';
import { GUIDE_TOPICS, GUIDES } from './guides';

const ankiStatus = declareTool({
  name: 'ankiStatus',
  description:
    'Check the connection to Anki, and whether it can do what needs the anki-mcp add-on. help gives a short guide instead.',
  toolset: 'system',
  core: true,
  effect: 'read',
  input: { help: z.enum(GUIDE_TOPICS).optional() },
  output: { ...statusSchema.partial().shape, guide: out.text.optional() },
});

@McpController()
export class SystemTools {
  constructor(private readonly status: Status) {}

  @AnkiTool(ankiStatus)
  async check({ help }: Input<typeof ankiStatus>): Output<typeof ankiStatus> {
    return help ? { guide: GUIDES[help] } : this.status.check();
  }
}
