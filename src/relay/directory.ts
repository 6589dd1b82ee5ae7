import { randomUUID } from 'node:crypto';
import type { Store } from '@/auth/store/store';
import { messageOf } from '@/core/failure';
import { log } from '@/core/log';

interface Holder {
  node: string;
  tunnel: string;
}

/** Which tunnel is an account's latest, and at which node. */
export class Directory {
  private readonly node = randomUUID();
  private timer?: NodeJS.Timeout;

  constructor(private readonly store: Store) {}

  /** Tells other nodes where this one is, for as long as it lives. */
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
    return this.store.set(`holder:${accountId}`, { node: this.node, tunnel } satisfies Holder);
  }

  holderOf(accountId: string): Promise<Holder | undefined> {
    return this.store.get(`holder:${accountId}`);
  }

  /** Undefined for this node, and for one that has gone. */
  async urlOf({ node }: Holder): Promise<string | undefined> {
    return node === this.node ? undefined : this.store.get(`node:${node}`);
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    await this.store.delete(`node:${this.node}`).catch(() => undefined);
  }
}
