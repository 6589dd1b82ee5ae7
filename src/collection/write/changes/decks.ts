import type { Filter, Options, OwnSettings } from '@/anki/actions/decks';

export interface DeckSnapshot {
  name: string;
  presetId?: number;
  /** Only the engine tells them. */
  own?: OwnSettings;
  /** Over AnkiConnect, its description and own limits, if they could be read. No action sets them. */
  unsettable?: Record<string, string | number | undefined>;
}

export interface DeckChange {
  kind: 'deck';
  before: null;
  after: DeckSnapshot;
  /** Known afterwards. */
  deckId?: number;
}

/** Of a deck that is empty by then. */
export interface DeckRemoval {
  kind: 'deckRemoval';
  before: DeckSnapshot;
  after: null;
}

export interface DeckRenaming {
  kind: 'deckName';
  deckId: number;
  before: string;
  after: string;
}

export interface FilterChange {
  kind: 'filter';
  deck: string;
  before: Filter | null;
  after: Filter | null;
}

/** Which preset some decks use. Afterwards a copy's name gives way to its id. */
export interface PresetChoice {
  kind: 'preset';
  decks: string[];
  before: number;
  after: number | { copyNamed: string };
}

export interface OptionsChange {
  kind: 'options';
  deck: string;
  /** Where the values lie. An untouched copy keeps them in an undo, which moves the deck off it. */
  scope: 'deck' | 'preset' | 'copy';
  before: Partial<Options>;
  after: Partial<Options>;
  /** The preset that took the values, and a digest of all that it then held. Known afterwards. */
  presetId?: number;
  presetDigest?: string;
}
