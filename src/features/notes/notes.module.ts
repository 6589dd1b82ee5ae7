import { Module } from '@nestjs/common';
import { ChangesModule } from '@/changes/changes.module';
import { MatchingModule } from '@/features/matching/matching.module';
import { MediaModule } from '@/features/media/media.module';
import { RenderingModule } from '@/features/rendering/rendering.module';
import { SelectionModule } from '@/features/selection/selection.module';
import { AdditionPlanner } from './addition-planner';
import { ClozeSupport } from './cloze-support';
import { DuplicateSearch } from './duplicate-search';
import { DuplicateFinder } from './duplicate-finder';
import { fieldsChange } from './fields.change';
import { NoteAdding } from './note-adding';
import { noteAdditionChange } from './note-addition.change';
import { NoteDeleting } from './note-deleting';
import { NoteEditing } from './note-editing';
import { NoteReplacing } from './note-replacing';
import { NoteSearch } from './note-search';
import { cardRemovalChange, noteRemovalChange } from './removal.change';
import { restorationChange } from './restoration.change';
import { TypeChanging } from './type-changing';
import { typeChange } from './type.change';

export const NOTES_KINDS = {
  noteAddition: noteAdditionChange,
  fields: fieldsChange,
  noteRemoval: noteRemovalChange,
  cardRemoval: cardRemovalChange,
  restoration: restorationChange,
  typeChange,
};

const SERVICES = [
  ...[NoteSearch, DuplicateSearch, NoteAdding, NoteEditing, NoteReplacing, NoteDeleting],
  ...[TypeChanging, AdditionPlanner, ClozeSupport],
];

@Module({
  imports: [ChangesModule, SelectionModule, MediaModule, RenderingModule, MatchingModule],
  providers: [...SERVICES, DuplicateFinder],
  exports: SERVICES,
})
export class NotesModule {}
