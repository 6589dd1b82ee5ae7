import { z } from 'zod';

// The parts that result schemas are made of.

export const number = z.number();
export const text = z.string();
export const flag = z.boolean();
export const ids = z.array(number);
export const names = z.array(text);
export const converted = names.optional();
/** Of a batch in which some items failed. */
export const summary = text.optional();
export const dueCounts = z.object({ new: number, learning: number, review: number });
export const dayCount = z.object({ date: text, count: number });
/** Some cards as plain text, as they look after a write. */
export const samples = z.array(z.object({ front: text, back: text })).optional();
export const cardEffects = {
  cardsAdded: number.optional(),
  cardsEmptied: number.optional(),
  answersEmptied: number.optional(),
  samples,
};
export const memory = {
  stability: number.optional(),
  difficulty: number.optional(),
  retrievability: number.optional(),
};
