import type {
  CompleteRequest,
  CompleteResult,
  McpServer,
  Tool,
} from '@modelcontextprotocol/server';
import { type McpSessionSeed, McpStrategy, type McpTransport } from '@rekog/mcp-nest';
import type { Config } from '@/config/config';
import { VERSION } from '@/core/package';
import { refusalOf } from './availability';
import { callerOf, clientNameOf, provideCaller } from './caller';
import type { ToolDeclaration } from './declaration';
import { ICON } from './icon';
import { instructionsFor } from './instructions';
import { listedFor } from './result';
import { listingOf } from './schemas';
import { VIEWS_EXTENSION } from './views';

/** Every tool's listing as JSON. The build sets it, since converting the schemas takes an eighth of the start time. */
declare const BUILT_LISTINGS: string | undefined;

/** Lists only the tools that are on. The others stay callable, so that they can say why they are off. */
export class AnkiStrategy extends McpStrategy {
  /** Set by the provider that can ask Anki. */
  complete!: (argument: CompleteRequest['params']['argument']) => Promise<CompleteResult>;
  /** Each adds its request handlers or middleware to every new MCP server. */
  readonly extensions: ((server: McpServer) => void)[] = [];
  private readonly available: ToolDeclaration[];
  private listing?: Tool[];

  constructor(
    config: Config,
    readonly declarations: ToolDeclaration[],
    transport: McpTransport,
  ) {
    const available = declarations.filter((tool) => !refusalOf(tool, config));
    super({
      name: 'anki-mcp',
      title: 'Anki',
      version: VERSION,
      icons: [ICON],
      capabilities: { completions: {}, resources: {}, extensions: VIEWS_EXTENSION },
      instructions: instructionsFor(available),
      transports: [transport],
    });
    this.available = available;
  }

  override bindRequestHandlers(mcp: McpServer, session: McpSessionSeed, request?: unknown): void {
    super.bindRequestHandlers(mcp, session, request);
    provideCaller(mcp, (context) => callerOf(mcp, context, session.transport !== 'stdio'));
    mcp.server.setRequestHandler('tools/list', (_request, context) => ({
      tools: listedFor(clientNameOf(mcp, context), (this.listing ??= listingsOf(this.available))),
    }));
    mcp.server.setRequestHandler('completion/complete', ({ params }) =>
      this.complete(params.argument),
    );
    for (const extend of this.extensions) extend(mcp);
  }

  announceTools(): void {
    for (const transport of this.options.transports) transport.notifyListChanged?.('tools');
  }
}

function listingsOf(tools: ToolDeclaration[]): Tool[] {
  if (typeof BUILT_LISTINGS === 'undefined') return tools.map(listingOf);
  const names = new Set(tools.map(({ name }) => name));
  return (JSON.parse(BUILT_LISTINGS) as Tool[]).filter(({ name }) => names.has(name));
}
