import { Module } from '@nestjs/common';
import { ChangesModule } from '@/changes/changes.module';
import { DeckOptions } from './deck-options';
import { FsrsOptimizer } from './fsrs-optimizer';
import { optionsChange } from './options.change';
import { presetChoiceChange } from './preset-choice.change';

export const DECK_OPTIONS_KINDS = { preset: presetChoiceChange, options: optionsChange };

@Module({
  imports: [ChangesModule],
  providers: [DeckOptions, FsrsOptimizer],
  exports: [DeckOptions, FsrsOptimizer],
})
export class DeckOptionsModule {}
