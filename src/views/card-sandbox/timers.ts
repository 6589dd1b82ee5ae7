// Time passes only when the host says so, and so no card is waited for.
import { extend, guarded } from './host';

interface Timer {
  due: number;
  run: () => unknown;
  interval?: number;
}

const FRAME_MS = 16;
const SHORTEST_INTERVAL_MS = 4;
/** Reading the clock moves it on, so that a loop that waits for it ends. */
const READING_MS = 0.01;

const timers = new Map<number, Timer>();
let lastId = 0;
let startedAt = 0;
let elapsed = 0;
let waitsUntil = 0;

export function setClock(now: number): void {
  startedAt = now;
}

export function wait(ms: number): void {
  waitsUntil = elapsed + ms;
}

export const hasTimers = (): boolean => timers.size > 0;

/** Runs the next timer that is due within the wait. False if there is none. */
export function runTimer(): boolean {
  let next: [number, Timer] | undefined;
  for (const entry of timers) if (!next || entry[1].due < next[1].due) next = entry;
  if (!next || next[1].due > waitsUntil) {
    elapsed = Math.max(elapsed, waitsUntil);
    return false;
  }
  const [id, timer] = next;
  elapsed = Math.max(elapsed, timer.due);
  if (timer.interval) timer.due = elapsed + timer.interval;
  else timers.delete(id);
  guarded(timer.run);
  return true;
}

type Handler = string | ((...args: unknown[]) => unknown);

function schedule(handler: Handler, ms: unknown, args: unknown[], repeats = false): number {
  const delay = Math.max(Number(ms) || 0, repeats ? SHORTEST_INTERVAL_MS : 1);
  const run = (): unknown =>
    typeof handler === 'function' ? handler(...args) : (0, eval)(String(handler));
  timers.set(++lastId, { due: elapsed + delay, run, interval: repeats ? delay : undefined });
  return lastId;
}

export const later = (run: () => unknown): number => schedule(run, 0, []);

const cancel = (id: number): void => void timers.delete(id);
const sinceStart = (): number => (elapsed += READING_MS);
const now = (): number => Math.floor(startedAt + sinceStart());

Date.now = now;
extend(globalThis, {
  Date: new Proxy(Date, {
    construct: (target, args, subclass) =>
      Reflect.construct(target, args.length > 0 ? args : [now()], subclass) as Date,
  }),
  performance: { now: sinceStart },
  setTimeout: (handler: Handler, ms: unknown, ...args: unknown[]) => schedule(handler, ms, args),
  setInterval: (handler: Handler, ms: unknown, ...args: unknown[]) =>
    schedule(handler, ms, args, true),
  requestAnimationFrame: (handler: Handler) => schedule(handler, FRAME_MS, [elapsed + FRAME_MS]),
  requestIdleCallback: (handler: Handler) => schedule(handler, 0, [{ timeRemaining: () => 50 }]),
  queueMicrotask: (run: () => unknown) => void Promise.resolve().then(() => guarded(run)),
  clearTimeout: cancel,
  clearInterval: cancel,
  cancelAnimationFrame: cancel,
  cancelIdleCallback: cancel,
});
