import { z } from 'zod';
import { sum } from '@/core/lists';
import { names } from '../client/actions/action';
import { ownSettings } from '../client/actions/decks';
import { review } from '../client/actions/replies';

// Anki's things as plain data. The journal stores these shapes, so they can only gain optional keys.

const number = z.number();

export const fieldTextsByName = z.record(z.string(), z.string());
export type FieldTexts = z.output<typeof fieldTextsByName>;

/** A card's scheduling, as it is outside any filtered deck. */
export const cardSchedule = z.object({
  ...{ type: number, queue: number, due: number, interval: number },
  ...{ factor: number, reps: number, lapses: number, left: number },
  /** FSRS memory and the like, in Anki's own form. Absent if it is not known. */
  data: z.string().optional(),
});
export type Schedule = z.output<typeof cardSchedule>;

/** Marks a card that is in a filtered deck. */
export const borrowedMark = z.literal(true).optional();

export const cardSnapshot = z.object({
  cardId: number,
  ord: number,
  /** Its home, if it is in a filtered deck. */
  deck: z.string(),
  flags: number,
  /** When it was last changed, in seconds. */
  mod: number.optional(),
  borrowed: borrowedMark,
  schedule: cardSchedule,
  reviews: z.array(review),
});
export type CardSnapshot = z.output<typeof cardSnapshot>;

/** The answers in these cards' logs. A manual reschedule is not one. */
export function reviewsOf(cards: readonly CardSnapshot[]): number {
  return sum(cards.map(({ reviews }) => reviews.filter(({ ease }) => ease > 0).length));
}

const noteText = z.object({ noteType: z.string(), fields: fieldTextsByName, tags: names });
export type NoteText = z.output<typeof noteText>;

/** A note to be added. It has a guid if it comes from a file that has them. */
export const noteContent = noteText.extend({ deck: z.string(), guid: z.string().optional() });
export type NoteContent = z.output<typeof noteContent>;

/** All that is needed to bring a note, or some of its cards, back. */
export const noteSnapshot = noteText.extend({
  guid: z.string().optional(),
  /** When it was last edited, in seconds. A sync keeps the later of two edits. */
  mod: number.optional(),
  cards: z.array(cardSnapshot),
});
export type NoteSnapshot = z.output<typeof noteSnapshot>;

export const deckSnapshot = z.object({
  name: z.string(),
  presetId: number.optional(),
  /** Only the engine tells them. */
  own: ownSettings.optional(),
  /** Over AnkiConnect, its description and own limits, if they could be read. No action sets them. */
  unsettable: z.record(z.string(), z.union([z.string(), number]).optional()).optional(),
});
export type DeckSnapshot = z.output<typeof deckSnapshot>;
