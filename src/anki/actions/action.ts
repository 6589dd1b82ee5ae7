import { z } from 'zod';
import type { Effect } from '@/core/effect';

export interface Action<Params, Result> {
  effect: Effect;
  result: z.ZodType<Result>;
  /** It cannot be cut into chunks, and may take minutes. */
  slow?: boolean;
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

export const ids = z.array(z.number());
export const names = z.array(z.string());
export const ignored = z.unknown();
export const v1Id = z.string().transform(Number);
