import type { Tool } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { conflictSchema } from '@/core/job';
import { viewMetaOf } from './views';
import type { ToolDeclaration } from './declaration';

export interface JsonSchema {
  type?: string;
  properties?: Record<string, JsonSchema>;
  additionalProperties?: JsonSchema | boolean;
  items?: JsonSchema;
  required?: string[];
  enum?: unknown[];
  /** Ours: one string given for this list is split at white space. */
  words?: boolean;
  /** Ours: the members for which null is a value. One that is `implied` is null if left out. */
  nulls?: Record<string, 'allowed' | 'implied'>;
  /** Ours: members that a result has, and that mean nothing when it is passed back. */
  ignores?: string[];
  /** Ours: `{ notes: 'noteIds' }` drops a result's partial list `notes` when it is passed back with the full `noteIds`. */
  samples?: Record<string, string>;
  [keyword: string]: unknown;
}

interface InputSchemas {
  zod: z.ZodObject;
  json: JsonSchema;
}

/** Some clients refuse a tool for these. */
const UNPORTABLE = new Set([
  '$schema',
  'additionalProperties',
  'propertyNames',
  'words',
  'nulls',
  'ignores',
  'samples',
]);

/** Bounds that are checked, but would only cost tokens in the listing. */
const isObvious = (keyword: string, value: unknown): boolean =>
  (/^min(imum|Items|Length)$/.test(keyword) && Number(value) <= 1) ||
  (keyword === 'maximum' && value === Number.MAX_SAFE_INTEGER) ||
  (keyword === 'default' && (value === false || value === 0));

const WRITE_FACTS = {
  changeId: z.string().optional(),
  undoable: z.boolean().optional(),
  fullSyncRequired: z.boolean().optional(),
  conflicts: z.array(conflictSchema).optional(),
  conflictCount: z.number().optional(),
};

const inputSchemas = new WeakMap<ToolDeclaration, InputSchemas>();

export function inputSchemasOf(tool: ToolDeclaration): InputSchemas {
  let schemas = inputSchemas.get(tool);
  if (!schemas) {
    const zod = z.object(tool.input);
    schemas = { zod, json: z.toJSONSchema(zod, { io: 'input' }) as JsonSchema };
    inputSchemas.set(tool, schemas);
  }
  return schemas;
}

/** A tool's result when it does not fail. */
export function outputSchemaOf(tool: ToolDeclaration): z.ZodObject {
  return z.object({
    success: z.boolean(),
    ...('dryRun' in tool.input && { dryRun: z.boolean().optional() }),
    hasMore: z.boolean().optional(),
    ...('offset' in tool.input && { nextOffset: z.number().optional() }),
    ...tool.output,
    ...(tool.effect !== 'read' && !['gui', 'api'].includes(tool.toolset) && WRITE_FACTS),
    hint: z.string().optional(),
    warnings: z.array(z.string()).optional(),
  });
}

/** A tool as `tools/list` shows it. */
export function listingOf(tool: ToolDeclaration): Tool {
  const isRead = tool.effect === 'read';
  const output = portable(z.toJSONSchema(outputSchemaOf(tool)) as JsonSchema);
  return {
    name: tool.name,
    description: tool.description,
    inputSchema: portable(inputSchemasOf(tool).json) as Tool['inputSchema'],
    // Some clients check failures against this schema too, and those have `success` alone in common.
    outputSchema: { ...output, required: ['success'] },
    annotations: {
      readOnlyHint: isRead,
      destructiveHint: tool.destructive ?? false,
      idempotentHint: tool.idempotent ?? isRead,
      openWorldHint: tool.openWorld ?? false,
    },
    _meta: viewMetaOf(tool),
  };
}

function portable({ properties, items, ...keywords }: JsonSchema): JsonSchema {
  const kept = Object.entries(keywords).filter(
    ([keyword, value]) => !UNPORTABLE.has(keyword) && !isObvious(keyword, value),
  );
  const members = Object.entries(properties ?? {}).map(([name, schema]) => [
    name,
    portable(schema),
  ]);
  return {
    ...Object.fromEntries(kept),
    ...(properties && { properties: Object.fromEntries(members) as JsonSchema['properties'] }),
    ...(items && { items: portable(items) }),
  };
}
