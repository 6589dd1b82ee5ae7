import { pipeline } from 'node:stream';
import { INVALID_REQUEST, type McpServer, type RequestId } from '@modelcontextprotocol/server';
import {
  serveStdio,
  type StdioServerHandle,
  StdioServerTransport,
} from '@modelcontextprotocol/server/stdio';
import type { McpTransport, McpTransportContext } from '@rekog/mcp-nest';
import { log } from '@/core/log';
import { MAX_REQUEST_BYTES, REQUEST_TOO_LARGE } from './limits';
import { dropLongLines } from './long-lines';

/** MCP over stdin and stdout. Unlike mcp-nest's transport, it reports when the client disconnects. */
export class StdioTransport implements McpTransport {
  readonly kind = 'stdio';
  readonly ended: Promise<void>;
  /** The SDK would end the server at a request that is too large. */
  private readonly input = dropLongLines(MAX_REQUEST_BYTES, (id) => this.refuse(id));
  private readonly wire = new StdioServerTransport(this.input, process.stdout, {
    maxBufferSize: MAX_REQUEST_BYTES,
  });
  private handle?: StdioServerHandle;
  private server?: McpServer;

  constructor() {
    // The SDK takes `onclose` for itself, and closes on end of input or a broken pipe.
    const close = this.wire.close.bind(this.wire);
    this.ended = new Promise((resolve) => {
      this.wire.close = () => close().finally(resolve);
    });
  }

  start(context: McpTransportContext): void {
    pipeline(process.stdin, this.input, () => undefined);
    this.handle = serveStdio(
      ({ era }) =>
        (this.server = context.createBoundServer({ transport: this.kind, stateless: false, era })),
      { transport: this.wire, onerror: (error) => log.warn(`stdio: ${error.message}`) },
    );
  }

  /** Only the tools ever change. Sending fails only if the client has disconnected. */
  notifyListChanged(): void {
    this.server?.server.sendToolListChanged().catch(() => undefined);
  }

  async close(): Promise<void> {
    await this.handle?.close();
  }

  private refuse(id?: RequestId): void {
    log.warn(REQUEST_TOO_LARGE);
    const error = { code: INVALID_REQUEST, message: REQUEST_TOO_LARGE };
    // Sending fails only if the client has disconnected.
    this.wire.send({ jsonrpc: '2.0', id, error }).catch(() => undefined);
  }
}
