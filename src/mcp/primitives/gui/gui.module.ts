import { Module } from '@nestjs/common';
import { WindowModule } from '@/features/window/window.module';
import { EditingWindowTools } from './editing-window.tools';
import { MainWindowTools } from './main-window.tools';

export const GUI_CONTROLLERS = [EditingWindowTools, MainWindowTools];

@Module({ imports: [WindowModule], controllers: GUI_CONTROLLERS })
export class GuiModule {}
