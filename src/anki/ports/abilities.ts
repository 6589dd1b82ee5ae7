import { Injectable } from '@nestjs/common';
import { INSTALL_ADDON } from '@/core/advice';
import { Failure } from '@/core/failure';
import type { ActionName } from '../client/actions';
import { Capabilities } from '../client/capabilities';

/** What only some backends can do, in a user's words, and the action that tells. */
const ABILITIES = {
  'rename a deck': 'decks.update',
  'work with filtered decks': 'engine.setFilteredDeck',
  "change a note's type": 'engine.changeNoteType',
  "change a deck's description": 'engine.setDeckOptions',
  'turn FSRS on or off': 'engine.setDeckOptions',
  'change FSRS parameters': 'engine.setDeckOptions',
  'optimise FSRS': 'engine.optimizeFsrs',
  'undo a rating': 'engine.undoRating',
  'remove a row of the review log': 'engine.updateCards',
  "set a field's switches": 'engine.setFieldSettings',
  "set a template's options": 'engine.restoreTemplateSettings',
} satisfies Record<string, ActionName>;

export type Ability = keyof typeof ABILITIES;

export function unsupported(ability: Ability): Failure {
  return new Failure(
    'unsupported',
    `AnkiConnect has no safe way to ${ability}. Our add-on has.`,
    INSTALL_ADDON,
  );
}

/** Lets a plan fail before its dry run or its first write. */
@Injectable()
export class Abilities {
  constructor(private readonly capabilities: Capabilities) {}

  has(ability: Ability): Promise<boolean> {
    return this.capabilities.has(ABILITIES[ability]);
  }

  async require(ability: Ability): Promise<void> {
    if (!(await this.has(ability))) throw unsupported(ability);
  }
}
