import type { Capabilities } from '../client/capabilities';
import type { AnkiClient } from '../client/client';
import type { Abilities } from './abilities';
import type { AuditPort } from './audit';
import type { CardPort } from './cards';
import type { DeckPort } from './decks';
import type { MediaPort } from './media';
import type { MemoryPort } from './memory';
import type { NoteTypePort } from './note-types';
import type { NotePort } from './notes';
import type { StatsPort } from './stats';
import type { StudyPort } from './study';
import type { SyncPort } from './sync';
import type { WindowPort } from './window';

/** All that a feature may ask of Anki. */
export interface Ports {
  cards: CardPort;
  notes: NotePort;
  decks: DeckPort;
  noteTypes: NoteTypePort;
  study: StudyPort;
  stats: StatsPort;
  audit: AuditPort;
  memory: MemoryPort;
  window: WindowPort;
  media: MediaPort;
  sync: SyncPort;
  abilities: Abilities;
  /** For a plain AnkiConnect action that every backend answers alike. */
  anki: AnkiClient;
  /** Whether a write with `atomic` in its chunk size is checked, made and confirmed in one step. */
  hasAtomicWrites: boolean;
}

/**
 * One subject of Anki. What both backends do alike is written in the port itself, and the rest is
 * abstract, for `classic/` and `engine/`.
 */
export abstract class Port {
  protected readonly anki: AnkiClient;

  constructor(
    protected readonly ports: Ports,
    protected readonly capabilities: Capabilities,
  ) {
    this.anki = ports.anki;
  }
}
