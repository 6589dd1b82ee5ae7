import { Module } from '@nestjs/common';
import { ChangesModule } from '@/changes/changes.module';
import { FilesModule } from '@/features/files/files.module';
import { MediaModule } from '@/features/media/media.module';
import { NotesModule } from '@/features/notes/notes.module';
import { SelectionModule } from '@/features/selection/selection.module';
import { CsvExport } from './csv-export';
import { CardPlanner } from './folder/card-planner';
import { FolderImporting } from './folder/folder-importing';
import { FolderPlanner } from './folder/folder-planner';
import { linkChange } from './folder/link.change';
import { NewCards } from './folder/new-cards';
import { ImportPlanner } from './import-planner';
import { NoteExport } from './note-export';
import { NoteImport } from './note-import';
import { PackageImporting } from './package-importing';
import { packageChange } from './package.change';
import { RowDrafts } from './row-drafts';
import { RowMatcher } from './row-matcher';
import { TextImporting } from './text-importing';

export const TRANSFER_KINDS = { package: packageChange, folderLink: linkChange };

@Module({
  imports: [ChangesModule, SelectionModule, FilesModule, MediaModule, NotesModule],
  providers: [
    NoteImport,
    NoteExport,
    ...[TextImporting, PackageImporting, ImportPlanner, RowDrafts, RowMatcher, CsvExport],
    ...[FolderImporting, FolderPlanner, CardPlanner, NewCards],
  ],
  exports: [NoteImport, NoteExport],
})
export class TransferModule {}
