import { ignoring } from '@/core/failure';
import type { FieldName, FieldSettings } from '../client/actions/note-types';
import { NoteTypePort } from '../ports/note-types';

export class ClassicNoteTypes extends NoteTypePort {
  setFieldSettings(field: FieldName, { font, size, description }: FieldSettings): Promise<unknown> {
    return Promise.all([
      this.anki.call('modelFieldSetFont', { ...field, font }),
      this.anki.call('modelFieldSetFontSize', { ...field, fontSize: size }),
      this.anki.call('modelFieldSetDescription', { ...field, description }),
    ]).catch(ignoring('unsupported'));
  }

  /** AnkiConnect has no action for any of them. */
  async restoreTemplateSettings(): Promise<void> {}
}
