import type { Sounds } from './sounds';

/** One side of a card, ready to be shown. */
export interface Side {
  readonly sounds: Sounds;
  /** What the user has typed as the answer. */
  typed: string;
  /** Returns a function that removes it again. `reveal` shows the answer. */
  showIn(stage: HTMLElement, isInUse: boolean, reveal: () => void): () => void;
  /** Takes a key for which the view has no use. */
  press?(event: KeyboardEvent): void;
}
