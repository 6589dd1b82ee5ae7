import { Module } from '@nestjs/common';
import { ChangesModule } from '@/changes/changes.module';
import { SelectionModule } from '@/features/selection/selection.module';
import { deckCreationChange } from './deck-creation.change';
import { DeckEditing } from './deck-editing';
import { deckRemovalChange } from './deck-removal.change';
import { deckRenamingChange } from './deck-renaming.change';
import { Decks } from './decks';
import { filterChange } from './filter.change';
import { FilteredDecks } from './filtered-decks';

export const DECKS_KINDS = {
  deck: deckCreationChange,
  deckRemoval: deckRemovalChange,
  deckName: deckRenamingChange,
  filter: filterChange,
};

const SERVICES = [Decks, DeckEditing, FilteredDecks];

@Module({ imports: [ChangesModule, SelectionModule], providers: SERVICES, exports: SERVICES })
export class DecksModule {}
