import type { IncomingMessage, ServerResponse } from 'node:http';
import { z } from 'zod';
import type { Failure } from '@/core/failure';
import { failureResult } from '@/mcp/kit/result';
import { isEventStream } from '@/remote/tunnel/wire';
import { BUSY } from './failures';

const call = z.object({ id: z.union([z.string(), z.number()]), method: z.string() });

/** An answer for a request that has no id, or that could not be read. */
export function refuse(response: ServerResponse, status: number, message: string): void {
  response.writeHead(status, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ jsonrpc: '2.0', id: null, error: { code: -32000, message } }));
}

/** One request of a chat app, and the answer that goes back to it. */
export class Exchange {
  private readonly call?: z.output<typeof call>;
  private isStream = false;

  /** Throws if the body is not JSON. */
  constructor(
    readonly request: IncomingMessage,
    readonly body: string | undefined,
    readonly response: ServerResponse,
  ) {
    if (body !== undefined) this.call = call.safeParse(JSON.parse(body)).data;
  }

  get hasEnded(): boolean {
    return this.response.writableEnded || this.response.destroyed;
  }

  start(status: number, headers: Record<string, string>): void {
    if (this.hasEnded || this.response.headersSent) return;
    this.isStream = isEventStream(headers);
    this.response.writeHead(status, {
      ...headers,
      'cache-control': 'no-store, no-transform',
      'content-security-policy': 'sandbox',
      'x-accel-buffering': 'no',
    });
    if (this.isStream) this.response.flushHeaders();
  }

  write(chunk: string): void {
    if (!this.hasEnded) this.response.write(chunk);
  }

  end(last?: string): void {
    if (!this.hasEnded) this.response.end(last);
  }

  /** A tool call fails with a tool result, since hosts seldom show JSON-RPC errors to the model. */
  fail(failure: Failure): void {
    const isToolCall = this.call?.method === 'tools/call';
    const outcome = isToolCall
      ? { result: { ...failureResult(failure), resultType: 'complete' } }
      : { error: { code: -32000, message: failure.explanation } };
    const answer = JSON.stringify({ jsonrpc: '2.0', id: this.call?.id ?? null, ...outcome });
    if (!this.response.headersSent) {
      const status = isToolCall ? 200 : failure === BUSY ? 429 : 503;
      this.start(status, { 'content-type': 'application/json' });
      this.end(answer);
    } else if (this.isStream) {
      // The blank line ends an event that was cut off.
      this.end(this.call && `\n\nevent: message\ndata: ${answer}\n\n`);
    } else if (!this.hasEnded) {
      this.response.destroy();
    }
  }
}
