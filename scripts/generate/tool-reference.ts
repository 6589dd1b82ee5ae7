import { z } from 'zod';
import { TOOLSETS } from '@/config/config';
import { DECLARATIONS } from '@/mcp/catalog';
import type { ToolDeclaration } from '@/mcp/kit/declaration';
import { inputSchemasOf, type JsonSchema } from '@/mcp/kit/schemas';

const INTRODUCTION = `# Tools

<!-- Made from the declarations by \`npm run generate\`. -->

\`?\` marks what is optional, \`=\` a default and \`[]\` a list. Every result also has \`success\`, and may have \`hint\` and \`warnings\`.
[Behaviour](behaviour.md) has the rules that all tools share. Each heading, and \`core\`, is a name for \`--toolsets\`. \`--read-only\` allows the tools that read or study.`;

const EFFECTS = { read: 'reads', study: 'studies', write: 'writes' };

export function toolReference(): string {
  const sections = TOOLSETS.flatMap((toolset) => {
    const tools = DECLARATIONS.filter((tool) => tool.toolset === toolset && !tool.appOnly);
    return tools.length === 0 ? [] : [`## ${toolset}`, ...tools.map(entryOf)];
  });
  return `${[INTRODUCTION, ...sections].join('\n\n')}\n`;
}

function entryOf(tool: ToolDeclaration): string {
  const traits = [
    EFFECTS[tool.effect],
    tool.destructive && 'destructive',
    tool.core && 'core',
    tool.view && 'has a [view](views.md)',
    tool.optIn && 'needs `--enable`',
  ];
  const input = membersOf(inputSchemasOf(tool).json).join(', ');
  const result = membersOf(z.toJSONSchema(z.object(tool.output)) as JsonSchema).join(', ');
  const said = traits.filter(Boolean).join('; ');
  return `**${tool.name}** (${said}). ${tool.description}\\\n\`(${input})\` → \`{${result}}\``;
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
