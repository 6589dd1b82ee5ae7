import { z } from 'zod';
import type { Method } from '@/anki/api/description';
import { effectOf } from '@/anki/api/method-caller';
import { abbreviate } from '@/text/clip';
import type { ToolDeclaration } from '../../kit/declaration';
import type { JsonSchema } from '../../kit/schemas';
import { flattened } from './flatten';
import { failureKeys } from './outcome';

/** Some clients cut a description here. */
const MAX_DESCRIPTION_LENGTH = 1024;

/** The description has no such flag. A write that we have never heard of counts as destructive. */
const HARMLESS_VERB =
  /\.(create|add|answer|move|setSuspended|setFlags|export|switch|cancel|exit)(Many)?$/;
const HARMLESS_EFFECTS = ['read', 'gui', 'refresh', 'permission'];
const OPEN_WORLD = ['collection.sync', 'media.store', 'api.execute'];

const WAITING = {
  waitForCompletion: z.boolean().default(true),
  timeoutSeconds: z
    .number()
    .min(0)
    .default(300)
    .describe('Then the pending operation is returned, and goes on'),
};

export interface MethodTool {
  method: Method;
  flat: JsonSchema;
  declaration: ToolDeclaration;
}

export const toolNameOf = (method: string): string => method.replaceAll('.', '_');

export function toolFor(method: Method): MethodTool {
  const { name, summary, notes, effect, completion } = method;
  const flat = flattened(method.params);
  if (!flat.properties) throw new Error('its parameters have no names');

  // The kit lists and reads these by their flat schema. `validate` then applies Anki's full schema.
  const input = Object.entries(flat.properties).map(([key, member]) => {
    const value = z.unknown().meta(member);
    return [key, flat.required?.includes(key) ? value : value.optional()] as const;
  });
  const isHarmless = HARMLESS_EFFECTS.includes(effect)
    ? !name.includes('.update')
    : HARMLESS_VERB.test(name);
  const declaration: ToolDeclaration = {
    name: toolNameOf(name),
    method: name,
    description: abbreviate(
      [summary, flat.description, notes].filter(Boolean).join(' '),
      MAX_DESCRIPTION_LENGTH,
    ),
    toolset: 'api',
    effect: effectOf(method),
    destructive: effect !== 'read' && !isHarmless,
    openWorld: OPEN_WORLD.includes(name),
    input: { ...Object.fromEntries(input), ...(completion === 'operation' && WAITING) },
    output: {},
    lists: ['schema', 'result', 'ids', 'items'],
    failureKeys,
  };
  return { method, flat, declaration };
}
