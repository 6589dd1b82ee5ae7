import { Injectable } from '@nestjs/common';
import { failureAsValue } from '@/core/failure';
import { ClassicAudit } from './classic/audit';
import { ClassicCards } from './classic/cards';
import { ClassicDecks } from './classic/decks';
import { ClassicMemory } from './classic/memory';
import { ClassicNoteTypes } from './classic/note-types';
import { ClassicNotes } from './classic/notes';
import { ClassicStats } from './classic/stats';
import { ClassicStudy } from './classic/study';
import { ClassicWindow } from './classic/window';
import { Capabilities } from './client/capabilities';
import { AnkiClient } from './client/client';
import { EngineAudit } from './engine/audit';
import { EngineCards } from './engine/cards';
import { EngineDecks } from './engine/decks';
import { EngineMemory } from './engine/memory';
import { EngineNoteTypes } from './engine/note-types';
import { EngineNotes } from './engine/notes';
import { EngineStats } from './engine/stats';
import { EngineStudy } from './engine/study';
import { EngineWindow } from './engine/window';
import { Abilities } from './ports/abilities';
import { AuditPort } from './ports/audit';
import { CardPort } from './ports/cards';
import { DeckPort } from './ports/decks';
import { MediaPort } from './ports/media';
import { MemoryPort } from './ports/memory';
import { NoteTypePort } from './ports/note-types';
import { NotePort } from './ports/notes';
import type { Ports } from './ports/port';
import { StatsPort } from './ports/stats';
import { StudyPort } from './ports/study';
import { SyncPort } from './ports/sync';
import { WindowPort } from './ports/window';

/** Each port, then its classic and its engine implementation. A port's fields may use the ports above it. */
const PORTS = {
  cards: [CardPort, ClassicCards, EngineCards],
  notes: [NotePort, ClassicNotes, EngineNotes],
  decks: [DeckPort, ClassicDecks, EngineDecks],
  noteTypes: [NoteTypePort, ClassicNoteTypes, EngineNoteTypes],
  study: [StudyPort, ClassicStudy, EngineStudy],
  stats: [StatsPort, ClassicStats, EngineStats],
  audit: [AuditPort, ClassicAudit, EngineAudit],
  memory: [MemoryPort, ClassicMemory, EngineMemory],
  window: [WindowPort, ClassicWindow, EngineWindow],
} as const;

/** The add-on drops what its version of Anki cannot do. Without one of these, plain actions serve better. */
const ENGINE_WRITES = [
  'engine.addNotes',
  'engine.updateNotes',
  'engine.updateCards',
  'engine.answerCard',
] as const;

type PortName = keyof typeof PORTS;
type Methods = Record<string, (...args: unknown[]) => Promise<unknown>>;

const NAMES = Object.keys(PORTS) as PortName[];

/** The one place that chooses between AnkiConnect and our engine. Anki can restart with either. */
@Injectable()
export class PortChoice {
  /** For services. A method that differs between the backends first asks which one answers. */
  readonly switching: Ports;
  private readonly classic: Ports;
  private readonly engine: Ports;

  constructor(
    private readonly capabilities: Capabilities,
    anki: AnkiClient,
    abilities: Abilities,
    media: MediaPort,
    sync: SyncPort,
  ) {
    const build = (column: 0 | 1 | 2): Ports => {
      const ports = { anki, abilities, media, sync, hasAtomicWrites: column === 2 } as Ports;
      for (const name of NAMES)
        Reflect.set(ports, name, Reflect.construct(PORTS[name][column], [ports, capabilities]));
      return ports;
    };
    [this.switching, this.classic, this.engine] = [build(0), build(1), build(2)];
    for (const name of NAMES) this.forwardAbstractMethods(name);
  }

  /** For a write, whose calls must go out at once and in order. */
  async current(): Promise<Ports> {
    const { capabilities } = this;
    const has = await Promise.all([
      capabilities.hasEngine(),
      ...ENGINE_WRITES.map((write) => capabilities.has(write)),
    ]);
    return has.every(Boolean) ? this.engine : this.classic;
  }

  private forwardAbstractMethods(name: PortName): void {
    const port = this.switching[name] as unknown as Methods;
    for (const method of Object.getOwnPropertyNames(PORTS[name][2].prototype)) {
      port[method] ??= async (...args) => {
        const callOn = async (ports: Ports): Promise<unknown> =>
          (ports[name] as unknown as Methods)[method]?.(...args);
        const ports = await this.current();
        return callOn(ports).catch((error: unknown) => {
          // Plain actions may still do what the add-on has dropped.
          if (ports === this.classic || failureAsValue(error).code !== 'unsupported') throw error;
          return callOn(this.classic);
        });
      };
    }
  }
}

/** Lets a service inject a port by its abstract class. */
export const PORT_PROVIDERS = NAMES.map((name) => ({
  provide: PORTS[name][0],
  inject: [PortChoice],
  useFactory: ({ switching }: PortChoice) => switching[name],
}));
