import { Module } from '@nestjs/common';
import { ChangesModule } from '@/changes/changes.module';
import { DocumentsModule } from '@/features/documents/documents.module';
import { FilesModule } from '@/features/files/files.module';
import { PicturesModule } from '@/features/pictures/pictures.module';
import { MediaEditing } from './media-editing';
import { MediaIntake } from './media-intake';
import { MediaListing } from './media-listing';
import { MediaPlanner } from './media-planner';
import { mediaChange } from './media.change';

export const MEDIA_KINDS = { media: mediaChange };

const SERVICES = [MediaListing, MediaEditing, MediaIntake, MediaPlanner];

@Module({
  imports: [ChangesModule, FilesModule, DocumentsModule, PicturesModule],
  providers: SERVICES,
  exports: SERVICES,
})
export class MediaModule {}
