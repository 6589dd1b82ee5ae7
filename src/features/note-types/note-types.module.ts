import { Module } from '@nestjs/common';
import { ChangesModule } from '@/changes/changes.module';
import { RenderingModule } from '@/features/rendering/rendering.module';
import { FieldEditing } from './field-editing';
import { fieldListChange } from './field-list.change';
import { noteTypeCreationChange } from './note-type-creation.change';
import { NoteTypeEditing } from './note-type-editing';
import { NoteTypeViewer } from './note-type-viewer';
import { TemplateListEditing } from './template-list-editing';
import { templateListChange } from './template-list.change';
import { templateChange } from './template.change';

export const NOTE_TYPES_KINDS = {
  noteType: noteTypeCreationChange,
  look: templateChange,
  fieldList: fieldListChange,
  templateList: templateListChange,
};

const SERVICES = [NoteTypeViewer, NoteTypeEditing, FieldEditing, TemplateListEditing];

@Module({ imports: [ChangesModule, RenderingModule], providers: SERVICES, exports: SERVICES })
export class NoteTypesModule {}
