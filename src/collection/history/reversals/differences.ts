import { Injectable } from '@nestjs/common';
import { Capabilities } from '@/anki/capabilities';
import { AnkiClient } from '@/anki/client';
import { CardType } from '@/anki/replies';
import { sum } from '@/core/lists';
import { counted } from '@/core/numbers';
import { DeckSettings } from '../../decks/deck-settings';
import type { CardSnapshot, Change, Schedule } from '../../write/change';
import { cardsOf } from '../../write/writer';
import type { Undo } from '../undo';

/** Works out what an undo cannot give back, for its result to say. */
@Injectable()
export class Differences {
  constructor(
    private readonly anki: AnkiClient,
    private readonly capabilities: Capabilities,
    private readonly settings: DeckSettings,
  ) {}

  async list(undone: Change[], undo: Undo): Promise<void> {
    const sentences = [
      ...(await this.ofRestorations(undo.changes)),
      await this.ofMemory(undo.changes),
      ofFilteredDecks(undone),
      ...((await this.capabilities.has('engine.setFieldSettings'))
        ? []
        : undo.changes.map(ofFieldSettings)),
      ...(undo.changes.length > 0 ? undone.map(ofDeckSettings) : []),
    ];
    for (const sentence of sentences) if (sentence) undo.differences.add(sentence);
  }

  private async ofRestorations(changes: Change[]): Promise<(string | false)[]> {
    const cards = changes.flatMap(returningCards);
    if (cards.length === 0) return [];
    const keepsIds = await this.capabilities.has('engine.restoreNotes');
    const synced = new Set(
      keepsIds
        ? await this.anki.call('engine.findSyncedDeletions', { cardIds: cardsOf(cards) })
        : [],
    );
    const renumbered = cards.filter(({ cardId }) => !keepsIds || synced.has(cardId));
    const reviews = sum(renumbered.map((card) => card.reviews.length));
    const withoutGuid = changes.filter(
      (change) => change.kind === 'restoration' && change.twins && !change.after.guid,
    ).length;
    const cause = keepsIds
      ? 'their deletion has been synced'
      : 'AnkiConnect cannot take a deletion back';
    return [
      renumbered.length > 0 &&
        `New ids, since ${cause}: ${counted(renumbered.length, 'card')}, and any restored notes of theirs.`,
      reviews > 0 &&
        `Anki's log also keeps the old rows of ${counted(reviews, 'review')}. Its statistics count those again for the whole collection, but not for a deck.`,
      withoutGuid > 0 &&
        `New guids, so a shared deck's updates will not find them: ${counted(withoutGuid, 'note')}.`,
    ];
  }

  private async ofMemory(changes: Change[]): Promise<string | false> {
    const schedules = changes.flatMap((change): Schedule[] => {
      if (change.kind !== 'schedule') return returningCards(change).map(({ schedule }) => schedule);
      return change.before.type === CardType.new ? [change.after] : [];
    });
    const lost = schedules.filter(
      ({ type, data }) => type !== CardType.new && data === undefined,
    ).length;
    return (
      lost > 0 &&
      (await this.settings.hasMemories()) &&
      `FSRS memory was not recorded, so Anki will estimate it again: ${counted(lost, 'card')}.`
    );
  }
}

function returningCards(change: Change): CardSnapshot[] {
  if (change.kind === 'restoration') return change.after.cards;
  if (change.kind !== 'typeChange') return [];
  const held = cardsOf(change.before.cards);
  return change.after.cards?.filter(({ cardId }) => !held.includes(cardId)) ?? [];
}

function ofFilteredDecks(undone: Change[]): string | false {
  const cards = undone.flatMap((change): { borrowed?: true }[] => {
    if (change.kind === 'noteRemoval' || change.kind === 'cardRemoval') return change.before.cards;
    return 'borrowed' in change ? [change] : [];
  });
  const count = cards.filter(({ borrowed }) => borrowed).length;
  return (
    count > 0 &&
    `At home, and not back in a filtered deck until that is rebuilt: ${counted(count, 'card')}.`
  );
}

function ofFieldSettings(change: Change): string | false {
  if (change.kind !== 'fieldList' || !change.after?.settings) return false;
  const { name, settings } = change.after;
  const lost = Object.entries(settings).flatMap(([setting, value]) =>
    value === true ? setting : [],
  );
  return (
    lost.length > 0 &&
    `The field ${name} lacks settings that AnkiConnect cannot set: ${lost.join(', ')}.`
  );
}

function ofDeckSettings(change: Change): string | false {
  if (change.kind !== 'deckRemoval' || change.before.own) return false;
  const { name, unsettable } = change.before;
  if (!unsettable)
    return 'If a restored deck had a description or limits of its own, it lacks them: AnkiConnect cannot set those.';
  return (
    Object.keys(unsettable).length > 0 &&
    `AnkiConnect cannot give "${name}" back what the user can set in Anki: ${JSON.stringify(unsettable)}`
  );
}
