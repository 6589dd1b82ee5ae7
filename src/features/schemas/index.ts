import type { z } from 'zod';

export * as param from './parameters';
export * as out from './outputs';

/** What a service gets for a tool's input shape, with the defaults filled in. */
export type InputOf<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>>;

/** What a service gives for a tool's output shape. Any result may add a hint, or say that it was cut. */
export type OutputOf<Shape extends z.ZodRawShape> = z.input<z.ZodObject<Shape>> & {
  hint?: string;
  hasMore?: boolean;
};
