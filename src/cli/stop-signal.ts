import type { Config } from '@/config/config';

const PARENT_POLL_MS = 500;

/** Settles when the process is asked to end. A second request ends it at once. */
export function stopRequested({ environment }: Config): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => resolve());
    // npm passes a signal to the shell between us, which dies of it and tells us nothing.
    if (environment.npm_lifecycle_event) {
      const parent = process.ppid;
      setInterval(() => process.ppid !== parent && resolve(), PARENT_POLL_MS).unref();
    }
  });
}
