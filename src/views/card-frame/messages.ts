// What the review view and a card's frame say to each other.

export interface Font {
  family: string;
  bytes: BufferSource;
  descriptors?: FontFaceDescriptors;
}

/** The card's files from the media folder, by name. */
export interface CardFiles {
  /** As `data:` addresses. */
  media: Map<string, string>;
  /** Scripts, style sheets and data. */
  texts: Map<string, string>;
}

export type ToFrame =
  | { kind: 'start'; styles: string; fonts: Font[]; files: CardFiles; bodyClass: string }
  | { kind: 'theme'; isDark: boolean; variables: string }
  | { kind: 'show'; html: string; seed: number; isInUse: boolean }
  | { kind: 'key'; type: string; init: KeyboardEventInit };

/** A card can forge any of these, so none may rate, call a tool or reach the model. */
export type FromFrame =
  | { kind: 'ready' | 'reveal' | 'releaseFocus' | 'failed' }
  | { kind: 'play'; tag: string }
  | { kind: 'typed'; text: string };

export function tellView(message: FromFrame): void {
  parent.postMessage(message, '*');
}
