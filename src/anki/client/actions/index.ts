import type { z } from 'zod';
import type { Effect } from '@/core/effect';
import type { Action } from './action';
import { AUDIT_ACTIONS } from './audit';
import { CARD_ACTIONS } from './cards';
import { DECK_ACTIONS } from './decks';
import { MEDIA_ACTIONS } from './media';
import { MEMORY_ACTIONS } from './memory';
import { NOTE_TYPE_ACTIONS } from './note-types';
import { NOTE_ACTIONS } from './notes';
import { SYNC_ACTIONS } from './sync';
import { SYSTEM_ACTIONS } from './system';
import { WINDOW_ACTIONS } from './window';

/**
 * All that we ask of Anki. Read-only mode and retries follow from the effect.
 * A name with a dot is a method of API v1; the others are classic actions.
 */
export const ACTIONS = {
  ...SYSTEM_ACTIONS,
  ...DECK_ACTIONS,
  ...NOTE_TYPE_ACTIONS,
  ...NOTE_ACTIONS,
  ...CARD_ACTIONS,
  ...MEDIA_ACTIONS,
  ...AUDIT_ACTIONS,
  ...MEMORY_ACTIONS,
  ...SYNC_ACTIONS,
  ...WINDOW_ACTIONS,
};

export type ActionName = keyof typeof ACTIONS;
export type ParamsOf<A extends ActionName> =
  (typeof ACTIONS)[A] extends Action<infer Params, unknown> ? Params : never;
export type ResultOf<A extends ActionName> = z.output<(typeof ACTIONS)[A]['result']>;

/** A method of API v1, whether or not the table has it. */
export type MethodName = `${string}.${string}`;

export interface Call {
  action: ActionName | MethodName;
  effect: Effect;
  slow?: boolean;
  reloads?: boolean;
  /** A larger answer is of no use to the caller, and need not be read. */
  maxReplyBytes?: number;
  params: unknown;
}

export function isV1(action: Call['action']): boolean {
  return action.includes('.');
}

export function isRead({ effect }: Call): boolean {
  return effect === 'read';
}
