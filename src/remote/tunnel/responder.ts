import { createHash } from 'node:crypto';
import { messageOf } from '@/core/failure';
import { log } from '@/core/log';
import type { FetchTransport } from '@/mcp/transports/fetch.transport';
import { type FromTunnel, isEventStream, mcpHeaders, type RelayedRequest } from './wire';

const CHUNK_BYTES = 256 * 1024;
const REMEMBERED_CALLS = 1000;
/** A relay that cannot stream gives up after 30 seconds. */
const UNSTREAMED_TIMEOUT_MS = 25_000;

/** Where one request's reply goes. `send` settles when the message has been written. */
export interface ReplyChannel {
  streaming: boolean;
  signal: AbortSignal;
  send(message: FromTunnel): Promise<void>;
}

/** Gives relayed requests to the MCP server. It outlives a link, and so do clients' sessions. */
export class Responder {
  private readonly calls = new Set<string>();

  constructor(private readonly transport: FetchTransport) {}

  async answer(request: RelayedRequest, channel: ReplyChannel): Promise<void> {
    try {
      if (this.isRepeat(request))
        throw new Error('This call has come before, and is not run again');
      await (channel.streaming ? this.stream(request, channel) : this.sendAtOnce(request, channel));
    } catch (error) {
      if (channel.signal.aborted) return;
      log.warn(`Tunnel: ${messageOf(error)}`);
      const problem = { code: -32603, message: messageOf(error) };
      await channel.send({
        type: 'response',
        requestId: request.requestId,
        statusCode: 500,
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify({ jsonrpc: '2.0', id: null, error: problem }),
      });
    }
  }

  private async stream(request: RelayedRequest, channel: ReplyChannel): Promise<void> {
    const { requestId } = request;
    const response = await this.transport.fetch(asRequest(request, channel.signal));
    void channel.send({ type: 'response_start', requestId, ...headOf(response) });
    const decoder = new TextDecoder();
    const write = async (bytes: Uint8Array): Promise<void> => {
      for (let at = 0; at < bytes.length; at += CHUNK_BYTES) {
        const body = decoder.decode(bytes.subarray(at, at + CHUNK_BYTES), { stream: true });
        await channel.send({ type: 'response_chunk', requestId, body });
      }
    };
    await response.body?.pipeTo(new WritableStream({ write }), { signal: channel.signal });
    await channel.send({ type: 'response_end', requestId });
  }

  /** For a relay that cannot stream. It takes one JSON answer for each request, and may drop the session's header. */
  private async sendAtOnce(request: RelayedRequest, channel: ReplyChannel): Promise<void> {
    const signal = AbortSignal.any([channel.signal, AbortSignal.timeout(UNSTREAMED_TIMEOUT_MS)]);
    const headers = {
      ...request.headers,
      accept: 'application/json, text/event-stream',
      'content-type': 'application/json',
    };
    const response = await this.transport.fetchStateless(
      asRequest({ ...request, headers }, signal),
    );
    const head = headOf(response);
    let body = await response.text();
    signal.throwIfAborted();
    if (isEventStream(head.headers)) {
      head.headers['content-type'] = 'application/json';
      body = body.slice(body.lastIndexOf('\ndata: ') + 1).replace(/^data: (.*)[^]*/, '$1');
    }
    await channel.send({ type: 'response', requestId: request.requestId, ...head, body });
  }

  /** Our relay never sends a request again, but another one might, after a reconnect. */
  private isRepeat({ requestId, body }: RelayedRequest): boolean {
    if (!body?.includes('tools/call')) return false;
    const call = createHash('sha256').update(requestId).update(body).digest('base64');
    if (this.calls.has(call)) return true;
    const [oldest = ''] = this.calls.add(call);
    if (this.calls.size > REMEMBERED_CALLS) this.calls.delete(oldest);
    return false;
  }
}

function asRequest({ method, headers, body }: RelayedRequest, signal: AbortSignal): Request {
  return new Request('http://localhost/mcp', { method, headers, body: body || null, signal });
}

function headOf(response: Response): { statusCode: number; headers: Record<string, string> } {
  return { statusCode: response.status, headers: mcpHeaders(Object.fromEntries(response.headers)) };
}
