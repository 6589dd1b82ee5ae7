import { z } from 'zod';
import { isClipped } from '@/content/clip';
import { invalid } from '@/core/failure';
import type { ToolDeclaration } from './declaration';
import { plainMeaning } from './leniency';
import { inputSchemasOf } from './schemas';

const ISSUES_NAMED = 5;

/** A call's arguments as the tool declares them, or a failure that names what is wrong. */
export function readInput(tool: ToolDeclaration, args: unknown): Record<string, unknown> {
  const { zod, json } = inputSchemasOf(tool);
  const { data, error } = zod.safeParse(plainMeaning(args ?? {}, json), {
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
