import { Module } from '@nestjs/common';
import { ChangesModule } from '@/changes/changes.module';
import { MediaModule } from '@/features/media/media.module';
import { NotesModule } from '@/features/notes/notes.module';
import { PicturesModule } from '@/features/pictures/pictures.module';
import { LabelFinder } from './label-finder';
import { MaskPlacing } from './mask-placing';
import { OccludedPictures } from './occluded-pictures';
import { OcclusionAdding } from './occlusion-adding';

@Module({
  imports: [ChangesModule, MediaModule, NotesModule, PicturesModule],
  providers: [OcclusionAdding, OccludedPictures, MaskPlacing, LabelFinder],
  exports: [OcclusionAdding],
})
export class OcclusionModule {}
