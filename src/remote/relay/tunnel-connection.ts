import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import type { WebSocket } from 'ws';
import {
  decode,
  FEATURES_HEADER,
  type FromRelay,
  type FromTunnel,
  fromTunnel,
  mcpHeaders,
  STREAMING,
} from '@/remote/tunnel/wire';
import { type Exchange, refuse } from './exchange';
import { BUSY, LOST, MAX_BUFFERED_BYTES, OFFLINE } from './failures';

/** After this much silence a computer must show that it is awake before it is sent a request. */
const QUIET_MS = 1000;
const WAKE_MS = 4000;
/** A tunnel that cannot stream gives up after 25 seconds. */
const UNSTREAMED_TIMEOUT_MS = 30_000;

/** The relay's end of one tunnel. A request is sent once, and never again whatever happens. */
export class TunnelConnection {
  readonly id = randomUUID();
  private readonly open = new Map<string, Exchange>();
  /** Includes answers that are complete, but that their chat app has not read yet. */
  private readonly responses = new Set<ServerResponse>();
  private readonly socket: Socket;
  private readonly streaming: boolean;
  private lastDataAt = Date.now();
  private waking?: Promise<unknown>;

  constructor(
    private readonly link: WebSocket,
    upgrade: IncomingMessage,
  ) {
    this.socket = upgrade.socket.on('data', () => (this.lastDataAt = Date.now()));
    this.streaming = String(upgrade.headers[FEATURES_HEADER]).split(/, */).includes(STREAMING);
    link.on('message', (data) => this.receive(decode(fromTunnel, data)));
    link.on('close', () => this.failAll());
  }

  establish(url: string): void {
    this.send({ type: 'tunnel_established', url, features: this.streaming ? [STREAMING] : [] });
  }

  ping(): void {
    this.send({ type: 'ping', timestamp: Date.now() });
  }

  close(code: number, reason: string): void {
    this.link.close(code, reason);
    this.failAll();
  }

  async relay(exchange: Exchange): Promise<void> {
    const { request, response, body } = exchange;
    if (!this.streaming && request.method !== 'POST') {
      return refuse(response.setHeader('allow', 'POST'), 405, 'This tunnel takes POST alone.');
    }
    if (!(await this.isAwake())) return exchange.fail(OFFLINE);
    if (this.link.bufferedAmount > MAX_BUFFERED_BYTES) return exchange.fail(BUSY);
    if (exchange.hasEnded) return;

    const requestId = randomUUID();
    const timer = this.streaming
      ? undefined
      : setTimeout(() => exchange.fail(LOST), UNSTREAMED_TIMEOUT_MS);
    this.open.set(requestId, exchange);
    this.responses.add(response);
    response.once('close', () => {
      clearTimeout(timer);
      this.responses.delete(response);
      if (this.open.delete(requestId) && this.streaming) this.send({ type: 'cancel', requestId });
    });
    const { method = 'POST', headers } = request;
    this.send({
      type: 'request',
      requestId,
      method,
      path: '/',
      headers: mcpHeaders(headers),
      body,
    });
  }

  /** A sleeping computer leaves its link open, and would run a request when it woke. */
  private async isAwake(): Promise<boolean> {
    if (Date.now() - this.lastDataAt > QUIET_MS) {
      if (!this.waking) this.link.ping();
      this.waking ??= once(this.socket, 'data', { signal: AbortSignal.timeout(WAKE_MS) }).finally(
        () => (this.waking = undefined),
      );
      if (!(await this.waking.catch(() => false))) return false;
    }
    return this.link.readyState === this.link.OPEN;
  }

  private receive(message?: FromTunnel): void {
    if (!message || message.type === 'pong') return;
    const exchange = this.open.get(message.requestId);
    if (!exchange) return;
    if ('statusCode' in message) exchange.start(message.statusCode, message.headers);
    if ('body' in message && message.body) exchange.write(message.body);

    let unread = 0;
    for (const response of this.responses) unread += response.writableLength;
    if (unread > MAX_BUFFERED_BYTES) {
      exchange.response.destroy();
    } else if (message.type === 'response' || message.type === 'response_end') {
      this.open.delete(message.requestId);
      exchange.end();
    }
  }

  private failAll(): void {
    for (const exchange of this.open.values()) exchange.fail(LOST);
    this.open.clear();
  }

  private send(message: FromRelay): void {
    this.link.send(JSON.stringify(message));
  }
}
