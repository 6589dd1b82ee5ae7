import { z } from 'zod';
import { isClipped } from '@/text/clip';
import { isJsonObject } from '@/text/json-values';
import { invalid } from '@/core/failure';
import type { ToolDeclaration } from './declaration';
import { coerce } from './coercion';
import { inputSchemasOf } from './schemas';
import { VIEW_KEY } from './views';

const ISSUES_NAMED = 5;

/** A call's arguments as the tool declares them, or a failure that names what is wrong. */
export function readInput(tool: ToolDeclaration, args: unknown): Record<string, unknown> {
  const { zod, json } = inputSchemasOf(tool);
  if (isJsonObject(args) && args.key === VIEW_KEY)
    return { ...readInput(tool, { ...args, key: undefined }), key: VIEW_KEY };
  const { data, error } = zod.safeParse(coerce(args ?? {}, json), {
    error: ({ input }) => (input === undefined ? 'required' : undefined),
  });
  if (error) {
    const issues = error.issues
      .slice(0, ISSUES_NAMED)
      .map(({ path, message }) => `${z.core.toDotPath(path) || 'arguments'}: ${message}`);
    throw invalid(`${issues.join('; ')}.`);
  }
  if (tool.effect !== 'read' && isClipped(JSON.stringify(data))) {
    throw invalid(
      'The text holds a "[cut at character …]" marker, so writing it would lose the rest.',
      'Read the rest with from, and send the whole text.',
    );
  }
  return data;
}
