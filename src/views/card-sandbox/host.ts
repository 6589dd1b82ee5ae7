import type { Host } from '@/features/rendering/sandbox-api';

const { callHost } = globalThis as unknown as { callHost: (request: string) => string };
Reflect.deleteProperty(globalThis, 'callHost');

/** The only way out of the sandbox. Nothing but JSON passes. */
export function ask<M extends keyof Host>(
  method: M,
  ...args: Parameters<Host[M]>
): ReturnType<Host[M]> {
  return (JSON.parse(callHost(JSON.stringify([method, args]))) as [ReturnType<Host[M]>])[0];
}

/** Runs a card's callback. As in a browser, its error stops nothing else. */
export function guarded(callback: () => unknown): unknown {
  const report = (error: unknown): void => ask('report', String(error));
  try {
    const result = callback();
    return result instanceof Promise ? result.catch(report) : result;
  } catch (error) {
    return report(error);
  }
}

/** Adds or replaces members, getters and setters included. */
export function extend<T extends object>(target: T, members: object & ThisType<T>): void {
  Object.defineProperties(target, Object.getOwnPropertyDescriptors(members));
}

export const nothing = (): void => undefined;
