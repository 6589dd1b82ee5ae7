import { Module } from '@nestjs/common';
import { UserFiles } from './user-files';

@Module({ providers: [UserFiles], exports: [UserFiles] })
export class FilesModule {}
