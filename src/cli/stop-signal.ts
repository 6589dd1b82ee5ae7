import type { Config } from '@/config/config';

const PARENT_POLL_MS = 500;

/** Settles when the process is asked to end. A second request ends it at once. */
export function stopRequested({ environment }: Config): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => resolve());
    // npm sends a signal to the shell that started us, which exits without passing it on.
    if (environment.npm_lifecycle_event) {
      const parent = process.ppid;
      setInterval(() => process.ppid !== parent && resolve(), PARENT_POLL_MS).unref();
    }
  });
}
