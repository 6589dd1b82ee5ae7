import type { IncomingMessage, ServerResponse } from 'node:http';
import { MAX_REQUEST_BYTES, REQUEST_TOO_LARGE } from '@/mcp/transports/limits';
import { Exchange, refuse } from './exchange';
import { BUSY, MAX_BUFFERED_BYTES, MAX_OPEN_REQUESTS } from './failures';

/** Reads requests, and keeps each account within its share of this node's memory. */
export class RequestReader {
  private readonly loads = new Map<string, { requests: number; bytes: number }>();

  /** Undefined if the request has been refused. */
  async read(
    accountId: string,
    request: IncomingMessage,
    response: ServerResponse,
  ): Promise<Exchange | undefined> {
    if (response.destroyed) return undefined;
    const load = this.loads.get(accountId) ?? { requests: 0, bytes: 0 };
    this.loads.set(accountId, load);
    load.requests += 1;
    let size = 0;
    response.once('close', () => {
      load.bytes -= size;
      if (--load.requests === 0) this.loads.delete(accountId);
    });
    const reject = (status: number, message: string): undefined => {
      refuse(response, status, message);
      // A sender that is still writing would miss the answer if the connection closed now.
      request.resume();
    };

    if (Number(request.headers['content-length']) > MAX_REQUEST_BYTES) {
      return reject(413, REQUEST_TOO_LARGE);
    }
    const chunks: Buffer[] = [];
    let refusal: [status: number, message: string] | undefined;
    for await (const chunk of request.iterator({ destroyOnReturn: false })) {
      if (response.destroyed) return undefined;
      const { length } = chunk as Buffer;
      if (size + length > MAX_REQUEST_BYTES) refusal = [413, REQUEST_TOO_LARGE];
      else if (load.bytes + length > MAX_BUFFERED_BYTES) refusal = [429, BUSY.explanation];
      if (refusal) break;
      chunks.push(chunk as Buffer);
      size += length;
      load.bytes += length;
    }
    if (refusal) return reject(...refusal);

    let exchange;
    try {
      const body = new TextDecoder('utf-8', { fatal: true }).decode(Buffer.concat(chunks));
      exchange = new Exchange(request, request.method === 'POST' ? body : undefined, response);
    } catch {
      return reject(400, 'The request is not JSON.');
    }
    return load.requests > MAX_OPEN_REQUESTS ? void exchange.fail(BUSY) : exchange;
  }
}
