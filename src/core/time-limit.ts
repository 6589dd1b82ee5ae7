import { createContext, Script } from 'node:vm';

/** Gives `undefined` if the time runs out. Only a script's timeout can stop a regular expression. */
export function withinTime<T>(limitMs: number, work: () => T): T | undefined {
  try {
    const timeout = Math.max(Math.ceil(limitMs), 1);
    return new Script('work()').runInContext(createContext({ work }), { timeout }) as T;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return undefined;
    throw error;
  }
}
