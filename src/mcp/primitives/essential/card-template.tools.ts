import { McpController } from '@rekog/mcp-nest';
import {
  addCardTemplateInput,
  addCardTemplateOutput,
  removeCardTemplateInput,
  removeCardTemplateOutput,
  TemplateListEditing,
} from '@/features/note-types/template-list-editing';
import { AnkiTool, declareTool, type Input, type Output } from '../../kit';

const addCardTemplate = declareTool({
  name: 'addCardTemplate',
  description:
    "Give a note type's notes one more card, such as a reverse or listening card. Other cards keep their progress. It forces a one-way sync: show the user a dry run first.",
  toolset: 'noteTypes',
  effect: 'write',
  input: addCardTemplateInput,
  output: addCardTemplateOutput,
});

const removeCardTemplate = declareTool({
  name: 'removeCardTemplate',
  description: 'Delete a card template, and its cards in all notes. It forces a one-way sync.',
  toolset: 'noteTypes',
  optIn: true,
  effect: 'write',
  destructive: true,
  input: removeCardTemplateInput,
  output: removeCardTemplateOutput,
});

@McpController()
export class CardTemplateTools {
  constructor(private readonly templates: TemplateListEditing) {}

  @AnkiTool(addCardTemplate)
  add(input: Input<typeof addCardTemplate>): Output<typeof addCardTemplate> {
    return this.templates.add(input);
  }

  @AnkiTool(removeCardTemplate)
  remove(input: Input<typeof removeCardTemplate>): Output<typeof removeCardTemplate> {
    return this.templates.remove(input);
  }
}
