import {
  type CompleteRequest,
  type CompleteResult,
  type McpServer,
  type ReadResourceResult,
  ResourceNotFoundError,
  type Tool,
} from '@modelcontextprotocol/server';
import { type McpSessionSeed, McpStrategy, type McpTransport } from '@rekog/mcp-nest';
import type { Config } from '@/config/config';
import { VERSION } from '@/core/package';
import { listingsOf } from './catalog';
import { ICON } from './icon';
import { instructionsFor } from './instructions';
import { refusalOf } from './kit/availability';
import { clientNameOf, listedFor } from './kit/clients';
import type { ToolDeclaration } from './kit/declaration';
import {
  RESOURCE_TEMPLATES,
  resourcesFor,
  type TextResource,
} from './primitives/essential/resources';
import { readView, VIEWS_EXTENSION } from './views';

/** Lists only the tools that are on. The others stay callable, so that they can say why they are off. */
export class AnkiStrategy extends McpStrategy {
  /** Set by the provider that can ask Anki. */
  complete!: (argument: CompleteRequest['params']['argument']) => Promise<CompleteResult>;
  /** Set by the toolset whose tools are made at run time. */
  extend?: (server: McpServer, session: McpSessionSeed) => void;
  private readonly available: ToolDeclaration[];
  private readonly texts: TextResource[];
  private listing?: Tool[];

  constructor(config: Config, declared: ToolDeclaration[], transports: McpTransport[]) {
    const available = declared.filter((tool) => !refusalOf(tool, config));
    super({
      name: 'anki-mcp',
      title: 'Anki',
      version: VERSION,
      icons: [ICON],
      capabilities: { completions: {}, resources: {}, extensions: VIEWS_EXTENSION },
      instructions: instructionsFor(available),
      transports,
    });
    this.available = available;
    this.texts = resourcesFor(config);
  }

  override bindRequestHandlers(
    server: McpServer,
    session: McpSessionSeed,
    request?: unknown,
  ): void {
    super.bindRequestHandlers(server, session, request);
    const { server: protocol } = server;
    protocol.setRequestHandler('tools/list', (_request, context) => ({
      tools: listedFor(
        clientNameOf(server, context),
        (this.listing ??= listingsOf(this.available)),
      ),
    }));
    protocol.setRequestHandler('resources/list', () => ({
      resources: this.texts.map(({ listing }) => listing),
    }));
    protocol.setRequestHandler('resources/templates/list', () => ({
      resourceTemplates: RESOURCE_TEMPLATES,
    }));
    protocol.setRequestHandler(
      'resources/read',
      ({ params }) => readView(params.uri) ?? this.read(params.uri),
    );
    protocol.setRequestHandler('completion/complete', ({ params }) =>
      this.complete(params.argument),
    );
    this.extend?.(server, session);
  }

  announceTools(): void {
    for (const transport of this.options.transports) transport.notifyListChanged?.('tools');
  }

  /** mcp-nest's own reading ignores an address's scheme, and cannot say that a guide is not there. */
  private read(uri: string): ReadResourceResult {
    const resource = this.texts.find(({ listing }) => listing.uri === uri);
    if (!resource) throw new ResourceNotFoundError(uri);
    return { contents: [{ uri, mimeType: resource.listing.mimeType, text: resource.text }] };
  }
}
