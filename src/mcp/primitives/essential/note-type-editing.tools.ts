import { McpController } from '@rekog/mcp-nest';
import { z } from 'zod';
import { NoteTypeEditing } from '@/collection/note-types/note-type-editing';
import { AnkiTool, declareTool, type Input, out, type Output, param } from '../../kit';

const sides = z.object({ Front: z.string(), Back: z.string() });
const replacement = {
  find: z.string().min(1).optional(),
  replace: z.string().optional(),
  dryRun: param.flag,
};

const createModel = declareTool({
  name: 'createModel',
  description: 'Create a note type.',
  toolset: 'noteTypes',
  effect: 'write',
  input: {
    modelName: param.name,
    inOrderFields: z.array(param.name).min(1),
    cardTemplates: z.array(z.object({ Name: param.name, ...sides.shape })).min(1),
    css: z.string().min(1).optional(),
    isCloze: param.flag,
    dryRun: param.flag,
  },
  output: {
    modelName: out.text,
    modelId: out.number.nullable(),
    fields: out.names,
    templateCount: out.number,
    isCloze: out.flag,
    samples: out.samples,
  },
});

const updateModelStyling = declareTool({
  name: 'updateModelStyling',
  description: "Change a note type's CSS: whole, or by find and replace.",
  toolset: 'noteTypes',
  effect: 'write',
  destructive: true,
  input: { modelName: param.name, css: z.string().min(1).optional(), ...replacement },
  output: { modelName: out.text, cssLength: out.number },
});

const updateModelTemplates = declareTool({
  name: 'updateModelTemplates',
  description: 'Change card templates: {name: {Front, Back}}, or by find and replace.',
  toolset: 'noteTypes',
  effect: 'write',
  destructive: true,
  input: {
    modelName: param.name,
    templates: z.record(z.string(), sides.partial()).optional(),
    ...replacement,
    confirmEmptyCards: param.confirmEmptyCards,
  },
  output: { modelName: out.text, templateCount: out.number, ...out.cardEffects },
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
