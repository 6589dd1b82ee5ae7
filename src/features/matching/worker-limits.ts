import type { ResourceLimits } from 'node:worker_threads';

/** With a limit of 2 GB or more, V8 lets a heap grow fourfold before it collects the garbage. */
export const THRIFTY_HEAP: ResourceLimits = {
  maxYoungGenerationSizeMb: 6,
  maxOldGenerationSizeMb: 1200,
};
