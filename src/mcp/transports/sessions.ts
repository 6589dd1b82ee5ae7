import { randomUUID } from 'node:crypto';
import {
  type McpServer,
  WebStandardStreamableHTTPServerTransport,
} from '@modelcontextprotocol/server';
import { MAX_REQUEST_BYTES } from './limits';

const MAX_SESSIONS = 1000;

/** One 2025 client's session. It ends when nothing has been open for the idle time. */
class Session {
  readonly id = randomUUID();
  readonly wire = new WebStandardStreamableHTTPServerTransport({
    sessionIdGenerator: () => this.id,
    maxRequestBodySize: MAX_REQUEST_BYTES,
  });
  private open = 0;
  private expiry?: NodeJS.Timeout;

  constructor(
    readonly mcp: McpServer,
    private readonly idleMs: number,
  ) {}

  async handle(request: Request, parsedBody: unknown): Promise<Response> {
    this.open += 1;
    clearTimeout(this.expiry);
    const response = await this.wire.handleRequest(request, { parsedBody });
    const { readable, writable } = new TransformStream<Uint8Array>();
    const sent = response.body?.pipeTo(writable, { signal: request.signal }) ?? Promise.resolve();
    void sent.catch(() => undefined).then(() => this.release());
    return response.body ? new Response(readable, response) : response;
  }

  private release(): void {
    this.open -= 1;
    if (this.open === 0)
      this.expiry = setTimeout(() => void this.wire.close(), this.idleMs).unref();
  }
}

/** Without a session, a 2025 client gets no progress, no cancellation and no confirmation prompt. */
export class Sessions {
  /** The least recently used comes first. */
  private readonly sessions = new Map<string, Session>();

  constructor(
    private readonly createServer: () => McpServer,
    private readonly idleMs: number,
  ) {}

  async fetch(request: Request, parsedBody: unknown): Promise<Response> {
    const id = request.headers.get('mcp-session-id');
    if (id === null) return this.begin(request, parsedBody);

    const session = this.sessions.get(id);
    if (!session) {
      const error = { code: -32001, message: 'Session not found: it has ended or expired' };
      return Response.json({ jsonrpc: '2.0', id: null, error }, { status: 404 });
    }
    this.sessions.delete(id);
    this.sessions.set(id, session);
    return session.handle(request, parsedBody);
  }

  announceTools(): void {
    for (const { mcp } of this.sessions.values()) {
      // Sending fails only if the client has disconnected.
      mcp.server.sendToolListChanged().catch(() => undefined);
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.sessions.values()].map(({ wire }) => wire.close()));
  }

  /** The SDK refuses anything but `initialize` here, and then no session is kept. */
  private async begin(request: Request, parsedBody: unknown): Promise<Response> {
    const session = new Session(this.createServer(), this.idleMs);
    session.wire.onclose = () => this.sessions.delete(session.id);
    await session.mcp.connect(session.wire);
    const response = await session.handle(request, parsedBody);
    if (session.wire.sessionId === undefined) return response;

    this.sessions.set(session.id, session);
    const [oldest] = this.sessions.values();
    if (this.sessions.size > MAX_SESSIONS) await oldest?.wire.close();
    return response;
  }
}
