import { Module } from '@nestjs/common';
import { ChangesModule } from '@/changes/changes.module';
import { NotesModule } from '@/features/notes/notes.module';
import { RenderingModule } from '@/features/rendering/rendering.module';
import { SelectionModule } from '@/features/selection/selection.module';
import { NoteMerging } from './note-merging';

@Module({
  imports: [ChangesModule, NotesModule, RenderingModule, SelectionModule],
  providers: [NoteMerging],
  exports: [NoteMerging],
})
export class MergingModule {}
