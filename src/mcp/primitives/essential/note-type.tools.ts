import { McpController } from '@rekog/mcp-nest';
import { z } from 'zod';
import { NoteTypeLooks } from '@/collection/note-types/note-type-looks';
import { NoteTypeReader } from '@/collection/note-types/note-type-reader';
import { AnkiTool, declareTool, type Input, out, type Output, param } from '../../kit';

const stockName = out.text.nullable();

const modelNames = declareTool({
  name: 'modelNames',
  description: 'List note types (models) with their fields.',
  toolset: 'noteTypes',
  core: true,
  effect: 'read',
  input: { limit: param.limit(100, 1000), offset: param.offset },
  output: {
    modelNames: out.names,
    total: out.number,
    hasMore: out.flag,
    commonTypes: z.object({ basic: stockName, basicReversed: stockName, cloze: stockName }),
    fields: z.record(out.text, out.names),
  },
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
  input: { modelName: param.name, from: param.offset },
  output: { modelName: out.text, css: out.text },
});

const modelTemplates = declareTool({
  name: 'modelTemplates',
  description: "Read a note type's card templates.",
  toolset: 'noteTypes',
  effect: 'read',
  input: { modelName: param.name, offset: param.offset, from: param.offset },
  output: {
    modelName: out.text,
    templates: z.record(out.text, z.object({ Front: out.text, Back: out.text })),
  },
  lists: ['templates'],
});

@McpController()
export class NoteTypeTools {
  constructor(
    private readonly types: NoteTypeReader,
    private readonly looks: NoteTypeLooks,
  ) {}

  @AnkiTool(modelNames)
  list(input: Input<typeof modelNames>): Output<typeof modelNames> {
    return this.types.list(input);
  }

  @AnkiTool(modelFieldNames)
  async fields({ modelName }: Input<typeof modelFieldNames>): Output<typeof modelFieldNames> {
    const { name, fields } = await this.types.get(modelName);
    return { modelName: name, fieldNames: fields, total: fields.length };
  }

  @AnkiTool(modelStyling)
  styling({ modelName, from }: Input<typeof modelStyling>): Output<typeof modelStyling> {
    return this.looks.styling(modelName, from);
  }

  @AnkiTool(modelTemplates)
  templates({ modelName, ...part }: Input<typeof modelTemplates>): Output<typeof modelTemplates> {
    return this.looks.templates(modelName, part);
  }
}
