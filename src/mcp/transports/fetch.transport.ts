import {
  createMcpHandler,
  isLegacyRequest,
  type McpHttpHandler,
  type McpServer,
} from '@modelcontextprotocol/server';
import type { McpTransport, McpTransportContext } from '@rekog/mcp-nest';
import { log } from '@/core/log';
import { MAX_REQUEST_BYTES } from './limits';
import { Sessions } from './sessions';

/**
 * Streamable HTTP in both protocol eras, as a function from request to response, so that both HTTP
 * and the tunnel can use it. mcp-nest's own transport needs Express and never ends a session.
 */
export class FetchTransport implements McpTransport {
  readonly kind = 'streamable-http';
  private handlers?: { stateless: McpHttpHandler; sessions: Sessions };

  constructor(private readonly sessionIdleSeconds: number) {}

  start(context: McpTransportContext): void {
    const server = (era: 'modern' | 'legacy', stateless: boolean): McpServer =>
      context.createBoundServer({ transport: this.kind, stateless, era });
    this.handlers = {
      stateless: createMcpHandler(({ era }) => server(era, true), {
        maxRequestBodySize: MAX_REQUEST_BYTES,
        onerror: (error) => log.debug(`HTTP: ${error.message}`),
      }),
      sessions: new Sessions(() => server('legacy', false), this.sessionIdleSeconds * 1000),
    };
  }

  async fetch(request: Request): Promise<Response> {
    if (!this.handlers) return new Response(null, { status: 503 });
    const { stateless, sessions } = this.handlers;
    // What is not JSON is left to the SDK to refuse.
    const parsedBody: unknown = await request
      .clone()
      .json()
      .catch(() => undefined);
    return (await isLegacyRequest(request, parsedBody, { maxRequestBodySize: MAX_REQUEST_BYTES }))
      ? sessions.fetch(request, parsedBody)
      : stateless.fetch(request, { parsedBody });
  }

  /** For a relay that cannot keep a 2025 client's session. */
  async fetchStateless(request: Request): Promise<Response> {
    return (await this.handlers?.stateless.fetch(request)) ?? new Response(null, { status: 503 });
  }

  /** Only the tools ever change. */
  notifyListChanged(): void {
    this.handlers?.stateless.notify.toolsChanged();
    this.handlers?.sessions.announceTools();
  }

  async close(): Promise<void> {
    await Promise.all([this.handlers?.stateless.close(), this.handlers?.sessions.close()]);
  }
}
