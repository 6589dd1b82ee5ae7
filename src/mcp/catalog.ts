import type { Tool } from '@modelcontextprotocol/server';
import { toolsOf } from './kit/anki-tool.decorator';
import type { ToolDeclaration } from './kit/declaration';
import { listingOf } from './kit/schemas';
import { ESSENTIAL_CONTROLLERS } from './primitives/essential/essential.module';
import { GUI_CONTROLLERS } from './primitives/gui/gui.module';

/** Every tool's listing as JSON. The build sets it, since making the schemas takes an eighth of a start. */
declare const BUILT_LISTINGS: string | undefined;

/** Every tool of the server, whether it is on or off. */
export const TOOLS = toolsOf([...ESSENTIAL_CONTROLLERS, ...GUI_CONTROLLERS]);

export const DECLARATIONS = TOOLS.map(({ declaration }) => declaration);

export function listingsOf(tools: ToolDeclaration[]): Tool[] {
  if (typeof BUILT_LISTINGS === 'undefined') return tools.map(listingOf);
  const names = new Set(tools.map(({ name }) => name));
  return (JSON.parse(BUILT_LISTINGS) as Tool[]).filter(({ name }) => names.has(name));
}
