import { Injectable } from '@nestjs/common';
import { type Change, type ChangeOf, type Kind, runsOf } from '../../write/change';
import type { Undo } from '../undo';
import { Burials } from './burials';
import { CardReversals } from './card-reversals';
import { DeckReversals } from './deck-reversals';
import { Differences } from './differences';
import { EditReversals } from './edit-reversals';
import { NoteReversals } from './note-reversals';
import { NoteTypeReversals } from './note-type-reversals';

type Reversal<K extends Kind> = (changes: ChangeOf<K>[], undo: Undo) => Promise<void> | void;

/** Which code plans the way back for each kind of change. */
@Injectable()
export class Reversals {
  /** `null` marks what cannot be undone. */
  private readonly byKind: { [K in Kind]: Reversal<K> | null };

  constructor(
    notes: NoteReversals,
    private readonly edits: EditReversals,
    cards: CardReversals,
    decks: DeckReversals,
    types: NoteTypeReversals,
    private readonly differences: Differences,
    private readonly burials: Burials,
  ) {
    this.byKind = {
      noteAddition: notes.additions.bind(notes),
      restoration: notes.additions.bind(notes),
      noteRemoval: notes.removals.bind(notes),
      cardRemoval: notes.removals.bind(notes),
      typeChange: notes.typeChanges.bind(notes),
      package: async (changes, undo) => this.reverse(await notes.guessImported(changes), undo),
      fields: edits.fields.bind(edits),
      tags: edits.tags.bind(edits),
      unusedTags: edits.unusedTags.bind(edits),
      media: edits.media.bind(edits),
      rating: cards.ratings.bind(cards),
      ratingRemoval: cards.ratingRemovals.bind(cards),
      suspension: cards.setAside.bind(cards),
      burial: cards.setAside.bind(cards),
      flag: cards.flags.bind(cards),
      move: cards.moves.bind(cards),
      rescheduling: cards.schedules.bind(cards),
      schedule: cards.schedules.bind(cards),
      deck: decks.creations.bind(decks),
      deckRemoval: decks.removals.bind(decks),
      deckName: decks.names.bind(decks),
      filter: decks.filters.bind(decks),
      preset: decks.presets.bind(decks),
      options: decks.options.bind(decks),
      look: types.looks.bind(types),
      fieldList: types.fieldLists.bind(types),
      noteType: null,
      sync: null,
    };
  }

  async plan(changes: Change[], undo: Undo): Promise<void> {
    const own = changes.filter((change) => !('isPutBack' in change));
    await this.reverse(own, undo);
    await this.burials.endLapsed(undo);
    await Promise.all([this.edits.warnOfMissingFiles(undo), this.differences.list(own, undo)]);
  }

  private async reverse(changes: Change[], undo: Undo): Promise<void> {
    for (const run of runsOf(changes.toReversed())) {
      await (this.byKind[run.kind] as Reversal<Kind> | null)?.(run.changes, undo);
    }
  }
}

export const REVERSALS = [
  Reversals,
  Burials,
  Differences,
  NoteReversals,
  EditReversals,
  CardReversals,
  DeckReversals,
  NoteTypeReversals,
];
