import { z } from 'zod';
import { TOOLSETS } from '@/config/config';
import { DECLARATIONS } from '@/mcp/catalog';
import type { ToolDeclaration } from '@/mcp/kit/declaration';
import { inputSchemasOf, type JsonSchema } from '@/mcp/kit/schemas';

const INTRODUCTION = `# Tools

<!-- Made from the declarations by \`npm run generate\`. -->

\`?\` marks what is optional, \`=\` a default and \`[]\` a list. Every result also has \`success\`, and may have \`hint\` and \`warnings\`.
[Behaviour](behaviour.md) has the rules that all tools share. Each heading is a name for \`--toolsets\`.`;

const EFFECTS = { read: 'Reads', study: 'Studies (allowed under `--read-only`)', write: 'Writes' };

export function toolReference(): string {
  const sections = TOOLSETS.flatMap((toolset) => {
    const tools = DECLARATIONS.filter((tool) => tool.toolset === toolset);
    return tools.length === 0 ? [] : [`## ${toolset}`, ...tools.map(entryOf)];
  });
  return `${[INTRODUCTION, ...sections].join('\n\n')}\n`;
}

function entryOf(tool: ToolDeclaration): string {
  const traits = [
    EFFECTS[tool.effect],
    tool.destructive && 'can delete or overwrite',
    tool.core && 'in `core`',
    tool.view && `shows the [${tool.view} view](views.md)`,
    tool.appOnly && 'only for [views](views.md)',
    tool.optIn && `off until \`--enable ${tool.name}\``,
  ];
  const line = (label: string, schema: JsonSchema): string =>
    `- ${label}: ${
      membersOf(schema)
        .map((member) => `\`${member}\``)
        .join(', ') || 'none'
    }`;
  return [
    `### ${tool.name}`,
    '',
    tool.description,
    '',
    `- ${traits.filter(Boolean).join('; ')}`,
    line('Input', inputSchemasOf(tool).json),
    line('Result', z.toJSONSchema(z.object(tool.output)) as JsonSchema),
  ].join('\n');
}

function membersOf({ properties = {}, required = [] }: JsonSchema): string[] {
  return Object.entries(properties).map(([name, schema]) => {
    const fallback = 'default' in schema ? `=${JSON.stringify(schema.default)}` : '?';
    return name + shapeOf(schema) + (required.includes(name) ? '' : fallback);
  });
}

function shapeOf(schema: JsonSchema): string {
  const { type, items, maxItems, maximum, anyOf } = schema;
  if (Array.isArray(anyOf)) return shapeOf(anyOf[0] as JsonSchema);
  if (schema.enum) return `(${schema.enum.join('|')})`;
  if (type === 'object') return `{${membersOf(schema).join(', ')}}`;
  if (type === 'array') {
    const item = items?.type === 'object' ? shapeOf(items) : '';
    return `[${item}]${typeof maxItems === 'number' ? `(≤${maxItems})` : ''}`;
  }
  return typeof maximum === 'number' && maximum < Number.MAX_SAFE_INTEGER ? `(≤${maximum})` : '';
}
