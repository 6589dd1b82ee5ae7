import type { Address } from './wire';

export interface Location extends Address {
  kind: 'desktop' | 'embedded' | 'sample';
  /** The collection file, when we run the engine on it. */
  file?: string;
}

export type ProgressListener = (message: string) => void;

/** Where requests go. What can be done there is a question for `Capabilities`. */
export abstract class Backend {
  /** Finds Anki, or starts it. The same object comes back until it has to be found anew. */
  abstract locate(onProgress: ProgressListener): Promise<Location>;

  /** A request failed on the way, so Anki may have moved or restarted. */
  abstract forget(): void;

  abstract stop(): Promise<void>;
}
