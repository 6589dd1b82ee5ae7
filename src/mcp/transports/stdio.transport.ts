import type { McpServer } from '@modelcontextprotocol/server';
import {
  serveStdio,
  type StdioServerHandle,
  StdioServerTransport,
} from '@modelcontextprotocol/server/stdio';
import type { McpTransport, McpTransportContext } from '@rekog/mcp-nest';
import { log } from '@/core/log';
import { MAX_REQUEST_BYTES } from './limits';

/** MCP over stdin and stdout. Unlike mcp-nest's own, it tells when the client has gone. */
export class StdioTransport implements McpTransport {
  readonly kind = 'stdio';
  readonly ended: Promise<void>;
  private readonly wire = new StdioServerTransport(process.stdin, process.stdout, {
    maxBufferSize: MAX_REQUEST_BYTES,
  });
  private handle?: StdioServerHandle;
  private server?: McpServer;

  constructor() {
    // The SDK takes `onclose` for itself, and closes on end of input, a broken pipe or an overflow.
    const close = this.wire.close.bind(this.wire);
    this.ended = new Promise((resolve) => {
      this.wire.close = () => close().finally(resolve);
    });
  }

  start(context: McpTransportContext): void {
    this.handle = serveStdio(
      ({ era }) =>
        (this.server = context.createBoundServer({ transport: this.kind, stateless: false, era })),
      { transport: this.wire, onerror: (error) => log.warn(`stdio: ${error.message}`) },
    );
  }

  /** Only the tools ever change. A client that has gone away misses nothing. */
  notifyListChanged(): void {
    this.server?.server.sendToolListChanged().catch(() => undefined);
  }

  async close(): Promise<void> {
    await this.handle?.close();
  }
}
