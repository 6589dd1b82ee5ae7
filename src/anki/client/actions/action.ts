import { z } from 'zod';
import type { Effect } from '@/core/effect';

export interface Action<Params, Result> {
  effect: Effect;
  result: z.ZodType<Result>;
  /** It cannot be cut into chunks, and may take minutes. */
  slow?: boolean;
  /** It changes what an open editor or the reviewer shows, so they must reload afterwards. */
  reloads?: boolean;
  /** Never set: it carries the type. */
  params?: Params;
}

export function takes<Params = void>(): <Result>(
  effect: Effect,
  result: z.ZodType<Result>,
) => Action<Params, Result> {
  return (effect, result) => ({ effect, result });
}

export function slow<Params, Result>(action: Action<Params, Result>): Action<Params, Result> {
  return { ...action, slow: true };
}

export function reloading<Params, Result>(action: Action<Params, Result>): Action<Params, Result> {
  return { ...action, reloads: true };
}

export const ids = z.array(z.number());
/** For a search's hits, which can be a whole collection's. It is a cheaper check than `ids`. */
export const hits = z.custom<number[]>(
  (list) => Array.isArray(list) && list.every(Number.isFinite),
);
export const names = z.array(z.string());
export const ignored = z.unknown();
export const v1Id = z.string().transform(Number);
