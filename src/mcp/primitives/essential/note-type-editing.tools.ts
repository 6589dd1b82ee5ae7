import { McpController } from '@rekog/mcp-nest';
import {
  createModelInput,
  createModelOutput,
  NoteTypeEditing,
  updateModelStylingInput,
  updateModelStylingOutput,
  updateModelTemplatesInput,
  updateModelTemplatesOutput,
} from '@/features/note-types/note-type-editing';
import { AnkiTool, declareTool, type Input, type Output } from '../../kit';

const createModel = declareTool({
  name: 'createModel',
  description: 'Create a note type.',
  toolset: 'noteTypes',
  effect: 'write',
  input: createModelInput,
  output: createModelOutput,
});

const updateModelStyling = declareTool({
  name: 'updateModelStyling',
  description: "Change a note type's CSS: whole, or by find and replace.",
  toolset: 'noteTypes',
  effect: 'write',
  destructive: true,
  input: updateModelStylingInput,
  output: updateModelStylingOutput,
});

const updateModelTemplates = declareTool({
  name: 'updateModelTemplates',
  description: 'Change card templates: {name: {Front, Back}}, or by find and replace.',
  toolset: 'noteTypes',
  effect: 'write',
  destructive: true,
  input: updateModelTemplatesInput,
  output: updateModelTemplatesOutput,
});

@McpController()
export class NoteTypeEditingTools {
  constructor(private readonly editing: NoteTypeEditing) {}

  @AnkiTool(createModel)
  create(input: Input<typeof createModel>): Output<typeof createModel> {
    return this.editing.create(input);
  }

  @AnkiTool(updateModelStyling)
  restyle(input: Input<typeof updateModelStyling>): Output<typeof updateModelStyling> {
    return this.editing.restyle(input);
  }

  @AnkiTool(updateModelTemplates)
  editTemplates(input: Input<typeof updateModelTemplates>): Output<typeof updateModelTemplates> {
    return this.editing.editTemplates(input);
  }
}
