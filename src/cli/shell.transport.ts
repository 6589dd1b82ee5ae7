import {
  type CallToolResult,
  InMemoryTransport,
  type JSONRPCMessage,
} from '@modelcontextprotocol/server';
import type { McpTransport, McpTransportContext } from '@rekog/mcp-nest';
import { type Caller, provideCaller } from '@/mcp/kit/caller';

/** Sends a command's tool call to the server in the same process. */
export class ShellTransport implements McpTransport {
  readonly kind = 'stdio';
  private context!: McpTransportContext;

  start(context: McpTransportContext): void {
    this.context = context;
  }

  close(): void {}

  async call(name: string, args: object, caller: Caller): Promise<CallToolResult> {
    const server = this.context.createBoundServer({ transport: this.kind, stateless: false });
    provideCaller(server, () => caller);
    const [clientEnd, serverEnd] = InMemoryTransport.createLinkedPair();
    const replied = new Promise<JSONRPCMessage>((resolve) => (clientEnd.onmessage = resolve));
    await server.connect(serverEnd);
    const params = { name, arguments: args };
    await clientEnd.send({ jsonrpc: '2.0', id: 1, method: 'tools/call', params });
    const reply = await replied;
    if ('result' in reply) return reply.result as CallToolResult;
    throw new Error(`${name} gave no result: ${JSON.stringify(reply)}`);
  }
}
