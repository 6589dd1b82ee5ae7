import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { type WebSocket, WebSocketServer } from 'ws';
import { bearerToken } from '@/auth/bearer';
import type { Access, OAuthServer } from '@/auth/oauth-server';
import type { Site } from '@/auth/site';
import { messageOf } from '@/core/failure';
import { log } from '@/core/log';
import { keepAlive } from '@/tunnel/heartbeat';
import { CLOSE, MAX_MESSAGE_BYTES } from '@/tunnel/wire';
import type { Directory } from './directory';
import type { Exchange } from './exchange';
import { forward, FORWARDED_HEADER } from './forward';
import { HeldTunnel } from './held-tunnel';
import { OFFLINE } from './problems';

const GOODBYE_MS = 1000;
const REPLACED = [CLOSE.replaced, 'another tunnel took over'] as const;
const UNAVAILABLE = [CLOSE.unavailable, 'the relay is unavailable'] as const;

const warn = (error: unknown): void => log.warn(`Tunnel: ${messageOf(error)}`);

/** Holds this node's tunnels, and takes each request to its account's, wherever that is. */
export class Switchboard {
  private readonly tunnels = new Map<string, HeldTunnel>();
  private readonly admitted = new WebSocketServer({
    noServer: true,
    maxPayload: MAX_MESSAGE_BYTES,
  });
  /** The format tells of a failed sign-in by a close code, so a stranger gets a socket too. */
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
    (access ? this.admitted : this.refused).handleUpgrade(request, socket, head, (link) => {
      link.on('error', (error) => log.debug(`Tunnel: ${error.message}`));
      if (access) void this.hold(link, request, access);
      else if (access === null) link.close(...UNAVAILABLE);
      else link.close(CLOSE.signInFailed, 'the token is not valid');
    });
  }

  async deliver(accountId: string, exchange: Exchange): Promise<void> {
    const holder = await this.directory.holderOf(accountId);
    const tunnel = this.tunnels.get(accountId);
    if (tunnel && tunnel.id === holder?.tunnel) return tunnel.carry(exchange);
    const isFirstHop = !exchange.request.headers[FORWARDED_HEADER];
    const node = holder && isFirstHop ? await this.directory.urlOf(holder) : undefined;
    if (!node || exchange.isOver) return exchange.fail(OFFLINE);
    forward(exchange, new URL(new URL(this.site.addressOf(accountId)).pathname, node));
  }

  async close(): Promise<void> {
    const links = [...this.admitted.clients, ...this.refused.clients];
    const signal = AbortSignal.timeout(GOODBYE_MS);
    const allClosed = once(this.admitted, 'close', { signal }).catch(() => undefined);
    this.admitted.close();
    for (const tunnel of this.tunnels.values()) {
      tunnel.close(CLOSE.shuttingDown, 'the relay is shutting down');
    }
    await allClosed;
    for (const link of links) link.terminate();
  }

  private async hold(link: WebSocket, request: IncomingMessage, access: Access): Promise<void> {
    const { accountId } = access;
    const tunnel = new HeldTunnel(link, request);
    this.tunnels.get(accountId)?.close(...REPLACED);
    this.tunnels.set(accountId, tunnel);
    link.on('close', (code) => {
      if (this.tunnels.get(accountId) === tunnel) this.tunnels.delete(accountId);
      log.info({ accountId, code }, 'A tunnel closed');
    });
    keepAlive(link, request.socket, this.site.config.heartbeatSeconds, () => {
      tunnel.ping();
      this.review(tunnel, access).catch(warn);
    });
    // Before any request can follow the claim, so that the tunnel knows whether to stream.
    const claimed = this.directory.claim(accountId, tunnel.id);
    tunnel.establish(this.site.addressOf(accountId));
    log.info({ accountId }, 'A tunnel opened');
    await claimed.catch(() => tunnel.close(...UNAVAILABLE));
  }

  /** Another node or a command may have changed the store. */
  private async review(tunnel: HeldTunnel, access: Access): Promise<void> {
    const [standing, holder] = await Promise.all([
      this.oauth.standing(access),
      this.directory.holderOf(access.accountId),
    ]);
    if (standing === 'removed') tunnel.close(CLOSE.accountRemoved, 'the account was removed');
    else if (standing === 'revoked') tunnel.close(CLOSE.revoked, 'the sign-in was revoked');
    else if (!holder) tunnel.close(...UNAVAILABLE);
    else if (holder.tunnel !== tunnel.id) tunnel.close(...REPLACED);
  }
}
