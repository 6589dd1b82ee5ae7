import { McpController } from '@rekog/mcp-nest';
import { z } from 'zod';
import { Status } from '@/collection/status';
import { AnkiTool, declareTool, type Input, out, type Output } from '../../kit';
import { GUIDE_TOPICS, GUIDES } from './guides';

const text = z.string().optional();
const features = out.names.optional();

const ankiStatus = declareTool({
  name: 'ankiStatus',
  description: 'Check the connection to Anki and what it can do, or get a short guide.',
  toolset: 'system',
  core: true,
  effect: 'read',
  input: { help: z.enum(GUIDE_TOPICS).optional() },
  output: {
    connected: z.boolean().optional(),
    backend: text,
    location: text,
    mode: text,
    versions: z
      .object({ server: z.string(), anki: text, ankiConnectApi: out.number.optional() })
      .optional(),
    profile: text,
    can: features,
    cannot: features,
    problem: text,
    guide: text,
  },
});

@McpController()
export class SystemTools {
  constructor(private readonly status: Status) {}

  @AnkiTool(ankiStatus)
  async check({ help }: Input<typeof ankiStatus>): Output<typeof ankiStatus> {
    return help ? { guide: GUIDES[help] } : this.status.check();
  }
}
