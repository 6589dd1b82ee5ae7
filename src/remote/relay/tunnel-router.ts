import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { type WebSocket, WebSocketServer } from 'ws';
import { bearerToken } from '@/remote/auth/bearer';
import type { Access, OAuthServer } from '@/remote/auth/oauth-server';
import type { Site } from '@/remote/auth/site';
import { messageOf } from '@/core/failure';
import { log } from '@/core/log';
import { keepAlive } from '@/remote/tunnel/heartbeat';
import { CLOSE, MAX_MESSAGE_BYTES } from '@/remote/tunnel/wire';
import type { Directory } from './directory';
import type { Exchange } from './exchange';
import { forward, FORWARDED_HEADER } from './forward';
import { TunnelConnection } from './tunnel-connection';
import { OFFLINE } from './failures';

const CLOSE_WAIT_MS = 1000;
const REPLACED = [CLOSE.replaced, 'another tunnel took over'] as const;
const UNAVAILABLE = [CLOSE.unavailable, 'the relay is unavailable'] as const;

const warn = (error: unknown): void => log.warn(`Tunnel: ${messageOf(error)}`);

/** Accepts this node's tunnels, and routes each request to its account's tunnel, here or on another node. */
export class TunnelRouter {
  private readonly tunnels = new Map<string, TunnelConnection>();
  private readonly accepted = new WebSocketServer({
    noServer: true,
    maxPayload: MAX_MESSAGE_BYTES,
  });
  /** The protocol reports a failed sign-in with a close code, so a refused client gets a socket too. */
  private readonly refused = new WebSocketServer({ noServer: true, maxPayload: 1 });

  constructor(
    private readonly site: Site,
    private readonly oauth: OAuthServer,
    private readonly directory: Directory,
  ) {}

  async upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    socket.on('error', () => socket.destroy());
    const access = await this.oauth.tunnelAccess(bearerToken(request)).catch((error) => {
      warn(error);
      return null;
    });
    (access ? this.accepted : this.refused).handleUpgrade(request, socket, head, (link) => {
      link.on('error', (error) => log.debug(`Tunnel: ${error.message}`));
      if (access) void this.register(link, request, access);
      else if (access === null) link.close(...UNAVAILABLE);
      else link.close(CLOSE.signInFailed, 'the token is not valid');
    });
  }

  async deliver(accountId: string, exchange: Exchange): Promise<void> {
    const location = await this.directory.locate(accountId);
    const tunnel = this.tunnels.get(accountId);
    if (tunnel && tunnel.id === location?.tunnel) return tunnel.relay(exchange);
    const isFirstHop = !exchange.request.headers[FORWARDED_HEADER];
    const node = location && isFirstHop ? await this.directory.urlOf(location) : undefined;
    if (!node || exchange.hasEnded) return exchange.fail(OFFLINE);
    forward(exchange, new URL(new URL(this.site.addressOf(accountId)).pathname, node));
  }

  async close(): Promise<void> {
    const links = [...this.accepted.clients, ...this.refused.clients];
    const signal = AbortSignal.timeout(CLOSE_WAIT_MS);
    const allClosed = once(this.accepted, 'close', { signal }).catch(() => undefined);
    this.accepted.close();
    for (const tunnel of this.tunnels.values()) {
      tunnel.close(CLOSE.shuttingDown, 'the relay is shutting down');
    }
    await allClosed;
    for (const link of links) link.terminate();
  }

  private async register(link: WebSocket, request: IncomingMessage, access: Access): Promise<void> {
    const { accountId } = access;
    const tunnel = new TunnelConnection(link, request);
    this.tunnels.get(accountId)?.close(...REPLACED);
    this.tunnels.set(accountId, tunnel);
    link.on('close', (code) => {
      if (this.tunnels.get(accountId) === tunnel) this.tunnels.delete(accountId);
      log.info({ accountId, code }, 'A tunnel closed');
    });
    keepAlive(link, request.socket, this.site.config.heartbeatSeconds, () => {
      tunnel.ping();
      this.recheck(tunnel, access).catch(warn);
    });
    // Before any request can follow the claim, so that the tunnel knows whether to stream.
    const claimed = this.directory.claim(accountId, tunnel.id);
    tunnel.establish(this.site.addressOf(accountId));
    log.info({ accountId }, 'A tunnel opened');
    await claimed.catch(() => tunnel.close(...UNAVAILABLE));
  }

  /** Closes the tunnel if another node or a command has since revoked or replaced it. */
  private async recheck(tunnel: TunnelConnection, access: Access): Promise<void> {
    const [status, location] = await Promise.all([
      this.oauth.accessStatus(access),
      this.directory.locate(access.accountId),
    ]);
    if (status === 'removed') tunnel.close(CLOSE.accountRemoved, 'the account was removed');
    else if (status === 'revoked') tunnel.close(CLOSE.revoked, 'the sign-in was revoked');
    else if (!location) tunnel.close(...UNAVAILABLE);
    else if (location.tunnel !== tunnel.id) tunnel.close(...REPLACED);
  }
}
