import { Module } from '@nestjs/common';
import { CollectionModule } from '../collection.module';
import { AddWindow } from './add-window';
import { Browser } from './browser';
import { Desktop } from './desktop';
import { MainWindow } from './main-window';
import { Reviewer } from './reviewer';
import { UndoMenu } from './undo-menu';

const SERVICES = [AddWindow, Browser, MainWindow, Reviewer, UndoMenu];

@Module({ imports: [CollectionModule], providers: [Desktop, ...SERVICES], exports: SERVICES })
export class WindowModule {}
