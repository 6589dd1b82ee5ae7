import { randomUUID } from 'node:crypto';
import type { Store } from '@/remote/auth/store/store';
import { messageOf } from '@/core/failure';
import { log } from '@/core/log';

interface TunnelLocation {
  node: string;
  tunnel: string;
}

/** Records each account's latest tunnel, and the node that it is connected to. */
export class Directory {
  private readonly node = randomUUID();
  private timer?: NodeJS.Timeout;

  constructor(private readonly store: Store) {}

  /** Publishes this node's URL to the other nodes, and renews it until `close`. */
  async announce(url: string, heartbeatSeconds: number): Promise<void> {
    const renew = (): Promise<void> =>
      this.store.set(`node:${this.node}`, url, 3 * heartbeatSeconds);
    await renew();
    this.timer = setInterval(
      () => void renew().catch((error) => log.warn(`Directory: ${messageOf(error)}`)),
      heartbeatSeconds * 1000,
    );
  }

  claim(accountId: string, tunnel: string): Promise<void> {
    return this.store.set(`holder:${accountId}`, {
      node: this.node,
      tunnel,
    } satisfies TunnelLocation);
  }

  locate(accountId: string): Promise<TunnelLocation | undefined> {
    return this.store.get(`holder:${accountId}`);
  }

  /** Undefined for this node, and for one that has stopped. */
  async urlOf({ node }: TunnelLocation): Promise<string | undefined> {
    return node === this.node ? undefined : this.store.get(`node:${node}`);
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    await this.store.delete(`node:${this.node}`).catch(() => undefined);
  }
}
