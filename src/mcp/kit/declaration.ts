import type { z } from 'zod';
import type { MediaFile } from '@/anki/ports/media';
import type { Toolset } from '@/config/config';
import type { Effect } from '@/core/effect';
import type { Failure } from '@/core/failure';
import type { WriteFacts } from '@/core/job';
import type { View } from './views';

export interface ToolDeclaration<
  In extends z.ZodRawShape = z.ZodRawShape,
  Out extends z.ZodRawShape = z.ZodRawShape,
> {
  name: string;
  /** The method of API v1 that it stands for. Patterns match this name too. */
  method?: string;
  description: string;
  toolset: Toolset;
  /** Part of the `core` toolset. */
  core?: boolean;
  /** Off until it is named in `--enable`. */
  optIn?: boolean;
  effect: Effect;
  /** It deletes or overwrites the user's text, files or review history. */
  destructive?: boolean;
  /** Calling it twice does no more than calling it once. Reads always are. */
  idempotent?: boolean;
  /** It reaches beyond the user's Anki. */
  openWorld?: boolean;
  /** The page that a host with MCP Apps shows for a call. */
  view?: View;
  /** Only a view calls it. A host with MCP Apps hides it from the model. */
  appOnly?: boolean;
  input: In;
  /** The result's own keys. The kit adds `success`, `hint`, `warnings`, `dryRun` and, for a write, `WriteFacts`. */
  output: Out;
  /** The lists or maps that lose items when a result is too long, the first to go first. */
  lists?: readonly string[];
  /** Extra keys for the result of a failed call. */
  failureKeys?: (failure: Failure) => object;
}

export function declareTool<In extends z.ZodRawShape, Out extends z.ZodRawShape>(
  declaration: ToolDeclaration<In, Out> & { lists?: readonly (keyof Out)[] },
): ToolDeclaration<In, Out> {
  return declaration;
}

export type Input<T extends ToolDeclaration> = z.output<z.ZodObject<T['input']>>;

export interface CommonOutput extends WriteFacts {
  success?: boolean;
  hint?: string;
  /** Something was left out. */
  hasMore?: boolean;
  /** Sent as pictures and sounds beside the result. */
  attachments?: MediaFile[];
  /** Sent in the result's `_meta`, which the model does not see, or as text for `VIEW_KEY`. */
  forView?: object;
}

export type Output<T extends ToolDeclaration> = Promise<
  z.input<z.ZodObject<T['output']>> & CommonOutput
>;
