import { McpController } from '@rekog/mcp-nest';
import {
  addModelFieldInput,
  addModelFieldOutput,
  FieldEditing,
  removeModelFieldInput,
  removeModelFieldOutput,
  renameModelFieldInput,
  renameModelFieldOutput,
  repositionModelFieldInput,
  repositionModelFieldOutput,
} from '@/features/note-types/field-editing';
import { AnkiTool, declareTool, type Input, type Output } from '../../kit';

const addModelField = declareTool({
  name: 'addModelField',
  description: 'Add a field to a note type.',
  toolset: 'noteTypes',
  effect: 'write',
  input: addModelFieldInput,
  output: addModelFieldOutput,
});

const removeModelField = declareTool({
  name: 'removeModelField',
  description: 'Delete a field, and its text in all notes.',
  toolset: 'noteTypes',
  effect: 'write',
  destructive: true,
  input: removeModelFieldInput,
  output: removeModelFieldOutput,
});

const renameModelField = declareTool({
  name: 'renameModelField',
  description: 'Rename a field; templates follow.',
  toolset: 'noteTypes',
  effect: 'write',
  input: renameModelFieldInput,
  output: renameModelFieldOutput,
});

const repositionModelField = declareTool({
  name: 'repositionModelField',
  description: 'Move a field; 0 is first.',
  toolset: 'noteTypes',
  effect: 'write',
  idempotent: true,
  input: repositionModelFieldInput,
  output: repositionModelFieldOutput,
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
