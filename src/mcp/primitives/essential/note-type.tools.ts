import { McpController } from '@rekog/mcp-nest';
import { NoteTypePort } from '@/anki/ports/note-types';
import {
  modelNamesInput,
  modelNamesOutput,
  modelTemplatesInput,
  modelTemplatesOutput,
  NoteTypeViewer,
} from '@/features/note-types/note-type-viewer';
import { out, param } from '@/features/schemas';
import { AnkiTool, declareTool, type Input, type Output } from '../../kit';

const modelNames = declareTool({
  name: 'modelNames',
  description: 'List note types (models) with their fields.',
  toolset: 'noteTypes',
  core: true,
  effect: 'read',
  input: modelNamesInput,
  output: modelNamesOutput,
  lists: ['fields', 'modelNames'],
});

const modelFieldNames = declareTool({
  name: 'modelFieldNames',
  description: "List a note type's fields.",
  toolset: 'noteTypes',
  effect: 'read',
  input: { modelName: param.name },
  output: { modelName: out.text, fieldNames: out.names, total: out.number },
});

const modelStyling = declareTool({
  name: 'modelStyling',
  description: "Read a note type's CSS.",
  toolset: 'noteTypes',
  effect: 'read',
  input: { modelName: param.name, from: param.from },
  output: { modelName: out.text, css: out.text },
});

const modelTemplates = declareTool({
  name: 'modelTemplates',
  description: "Read a note type's card templates.",
  toolset: 'noteTypes',
  effect: 'read',
  input: modelTemplatesInput,
  output: modelTemplatesOutput,
  lists: ['templates'],
});

@McpController()
export class NoteTypeTools {
  constructor(
    private readonly types: NoteTypePort,
    private readonly viewer: NoteTypeViewer,
  ) {}

  @AnkiTool(modelNames)
  list(input: Input<typeof modelNames>): Output<typeof modelNames> {
    return this.viewer.list(input);
  }

  @AnkiTool(modelFieldNames)
  async fields({ modelName }: Input<typeof modelFieldNames>): Output<typeof modelFieldNames> {
    const { name, fields } = await this.types.get(modelName);
    return { modelName: name, fieldNames: fields, total: fields.length };
  }

  @AnkiTool(modelStyling)
  styling({ modelName, from }: Input<typeof modelStyling>): Output<typeof modelStyling> {
    return this.viewer.styling(modelName, from);
  }

  @AnkiTool(modelTemplates)
  templates(input: Input<typeof modelTemplates>): Output<typeof modelTemplates> {
    return this.viewer.templates(input);
  }
}
