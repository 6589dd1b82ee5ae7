/** JSON values under keys, which may expire. Several processes may share one store. */
export interface Store {
  /** If the store is on a network: this machine's address there. */
  readonly localAddress?: string;
  get<T>(key: string): Promise<T | undefined>;
  set(key: string, value: unknown, seconds?: number): Promise<void>;
  /** Sets the key only if it is free, and tells whether it was. */
  add(key: string, value: unknown, seconds?: number): Promise<boolean>;
  /** Adds to a number, which expires `seconds` after its first use, and gives the sum. */
  count(key: string, step: number, seconds: number): Promise<number>;
  delete(key: string): Promise<void>;
  list<T>(keyPrefix: string): Promise<T[]>;
  close(): void;
}
