import { McpController } from '@rekog/mcp-nest';
import { OcclusionAdding } from '@/features/occlusion/occlusion-adding';
import {
  addImageOcclusionInput,
  addImageOcclusionOutput,
} from '@/features/occlusion/occlusion.schemas';
import { AnkiTool, declareTool, type Input, type Output } from '../../kit';

const addImageOcclusion = declareTool({
  name: 'addImageOcclusion',
  description:
    'Hide parts of a picture, a card for each. Give labels or allLabels (found for you), and masks for the rest. Check the picture returned; dryRun first if unsure.',
  toolset: 'media',
  effect: 'write',
  openWorld: true,
  input: addImageOcclusionInput,
  output: addImageOcclusionOutput,
  lists: ['notHidden', 'masks'],
});

@McpController()
export class OcclusionTools {
  constructor(private readonly adding: OcclusionAdding) {}

  @AnkiTool(addImageOcclusion)
  add(input: Input<typeof addImageOcclusion>): Output<typeof addImageOcclusion> {
    return this.adding.add(input);
  }
}
