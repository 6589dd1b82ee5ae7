import { setTimeout as sleep } from 'node:timers/promises';
import { type Config, ConfigError } from '@/config/config';
import { messageOf } from '@/core/failure';
import { log } from '@/core/log';
import { Link } from './link';
import { type RelayAccount, RelayUnreachable } from './relay-account';
import type { Responder } from './responder';
import { CLOSE } from './wire';

const FIRST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 30_000;
/** After a link that lasted this long, the reconnect delay starts again from its first value. */
const STABLE_MS = 10_000;
/** A refresh token lapses when it is not used, and a link may last for months. */
const RENEWAL_MS = 86_400_000;

const SIGNED_OUT = 'This computer is no longer signed in at the relay. Sign in with --login.';
const FINAL: Record<number, string> = {
  [CLOSE.revoked]: SIGNED_OUT,
  [CLOSE.accountRemoved]: 'This account has been removed from the relay.',
  [CLOSE.replaced]: 'Another tunnel has connected with this account, and has taken over.',
};

export interface TunnelEvents {
  /** Called if this computer is not signed in at the first connection. */
  signIn(): Promise<void>;
  up(address: string): void;
  down(reason: string, waitMs: number): void;
}

/** Exponential backoff with jitter, so that tunnels do not all reconnect at once after a relay restarts. */
export function waitAfter(failures: number): number {
  return Math.min(LONGEST_WAIT_MS, FIRST_WAIT_MS * 2 ** failures) * (0.5 + Math.random() / 2);
}

/** Keeps a link to the relay. */
export class Tunnel {
  private wasUp = false;

  constructor(
    private readonly config: Config,
    private readonly responder: Responder,
  ) {}

  /** Runs until the signal, or throws the reason why trying again would not help. */
  async run(account: RelayAccount, events: TunnelEvents, signal: AbortSignal): Promise<void> {
    let failures = 0;
    let refused = false;
    while (!signal.aborted) {
      const { code, reason, stable } = await this.connect(account, events, signal, refused);
      if (signal.aborted) return;
      if (FINAL[code]) throw new ConfigError(FINAL[code]);
      if (stable) [failures, refused] = [0, false];
      if (code === CLOSE.signInFailed || code === CLOSE.signInRefused) {
        // A new token gets one try.
        if (refused) throw new ConfigError(SIGNED_OUT);
        refused = true;
        continue;
      }
      refused = false;
      const waitMs = waitAfter(failures++);
      events.down(reason, waitMs);
      await sleep(waitMs, undefined, { signal }).catch(() => undefined);
    }
  }

  private async connect(
    account: RelayAccount,
    events: TunnelEvents,
    signal: AbortSignal,
    renew: boolean,
  ): Promise<{ code: number; reason: string; stable?: boolean }> {
    let token;
    try {
      token = await account.accessToken({ renew });
    } catch (error) {
      if (!(error instanceof RelayUnreachable)) throw error;
      return { code: CLOSE.unavailable, reason: error.message };
    }
    if (!token && !this.wasUp) token = await events.signIn().then(() => account.accessToken());
    if (!token) throw new ConfigError(SIGNED_OUT);
    signal.throwIfAborted();

    let upSince = Infinity;
    const link = new Link({
      relay: account.relay,
      token,
      heartbeatSeconds: this.config.heartbeatSeconds,
      responder: this.responder,
      onEstablished: (address) => {
        this.wasUp = true;
        upSince = Date.now();
        events.up(address);
      },
    });
    const cut = (): void => link.cut();
    signal.addEventListener('abort', cut);
    const renewal = setInterval(
      () => void account.accessToken().catch((error) => log.warn(messageOf(error))),
      RENEWAL_MS,
    );
    const end = await link.ended;
    clearInterval(renewal);
    signal.removeEventListener('abort', cut);
    return { ...end, stable: Date.now() - upSince > STABLE_MS };
  }
}
