import { Module } from '@nestjs/common';
import { FilesModule } from '@/features/files/files.module';
import { PicturesModule } from '@/features/pictures/pictures.module';
import { DocumentPictures } from './document-pictures';
import { DocumentReading } from './document-reading';
import { Documents } from './documents';

const SERVICES = [Documents, DocumentPictures, DocumentReading];

@Module({ imports: [FilesModule, PicturesModule], providers: SERVICES, exports: SERVICES })
export class DocumentsModule {}
