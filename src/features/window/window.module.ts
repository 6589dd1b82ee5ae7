import { Module } from '@nestjs/common';
import { AnkiModule } from '@/anki/anki.module';
import { StudyModule } from '@/features/study/study.module';
import { AddWindow } from './add-window';
import { Browser } from './browser';
import { MainWindow } from './main-window';
import { Reviewer } from './reviewer';
import { UndoMenu } from './undo-menu';

const SERVICES = [AddWindow, Browser, MainWindow, Reviewer, UndoMenu];

@Module({ imports: [AnkiModule, StudyModule], providers: SERVICES, exports: SERVICES })
export class WindowModule {}
