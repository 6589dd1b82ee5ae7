import type {
  FieldName,
  FieldSettings,
  TemplateName,
  TemplateSettings,
} from '../client/actions/note-types';
import { NoteTypePort } from '../ports/note-types';

export class EngineNoteTypes extends NoteTypePort {
  setFieldSettings(field: FieldName, settings: FieldSettings): Promise<unknown> {
    return this.anki.call('engine.setFieldSettings', { ...field, settings });
  }

  restoreTemplateSettings(template: TemplateName, settings: TemplateSettings): Promise<unknown> {
    return this.anki.call('engine.restoreTemplateSettings', { ...template, settings });
  }
}
