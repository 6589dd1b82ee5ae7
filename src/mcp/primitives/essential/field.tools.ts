import { McpController } from '@rekog/mcp-nest';
import { z } from 'zod';
import { FieldEditing } from '@/collection/note-types/field-editing';
import { AnkiTool, declareTool, type Input, out, type Output, param } from '../../kit';

const index = z.int().min(0);
const field = { modelName: param.name, fieldName: param.name };
const edited = { modelName: out.text };

const addModelField = declareTool({
  name: 'addModelField',
  description: 'Add a field to a note type.',
  toolset: 'noteTypes',
  effect: 'write',
  input: { ...field, index: index.optional(), dryRun: param.flag },
  output: { ...edited, fieldName: out.text, index: out.number },
});

const removeModelField = declareTool({
  name: 'removeModelField',
  description: 'Delete a field, and its text in all notes.',
  toolset: 'noteTypes',
  effect: 'write',
  destructive: true,
  input: { ...field, confirmDeletion: param.flag, dryRun: param.flag },
  output: { ...edited, fieldName: out.text, notesWithText: out.number, ...out.cardEffects },
});

const renameModelField = declareTool({
  name: 'renameModelField',
  description: 'Rename a field; templates follow.',
  toolset: 'noteTypes',
  effect: 'write',
  input: {
    modelName: param.name,
    oldFieldName: param.name,
    newFieldName: param.name,
    dryRun: param.flag,
  },
  output: { ...edited, oldFieldName: out.text, newFieldName: out.text },
});

const repositionModelField = declareTool({
  name: 'repositionModelField',
  description: 'Move a field; 0 is first.',
  toolset: 'noteTypes',
  effect: 'write',
  idempotent: true,
  input: { ...field, index, dryRun: param.flag },
  output: { ...edited, fieldName: out.text, newIndex: out.number },
});

@McpController()
export class FieldTools {
  constructor(private readonly fields: FieldEditing) {}

  @AnkiTool(addModelField)
  add(input: Input<typeof addModelField>): Output<typeof addModelField> {
    return this.fields.add(input);
  }

  @AnkiTool(removeModelField)
  remove(input: Input<typeof removeModelField>): Output<typeof removeModelField> {
    return this.fields.remove(input);
  }

  @AnkiTool(renameModelField)
  rename(input: Input<typeof renameModelField>): Output<typeof renameModelField> {
    return this.fields.rename(input);
  }

  @AnkiTool(repositionModelField)
  move(input: Input<typeof repositionModelField>): Output<typeof repositionModelField> {
    return this.fields.move(input);
  }
}
