import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import type { Filter, Options } from '@/anki/actions/decks';
import { Capabilities } from '@/anki/capabilities';
import { AnkiClient } from '@/anki/client';
import type { DeckConfig } from '@/anki/replies';
import { inDecks } from '@/content/search';
import { invalid } from '@/core/failure';
import { keyFor } from '@/core/files';
import { CardReader } from '../cards/card-reader';
import type { DeckSnapshot } from '../write/change';
import { DeckReader } from './deck-reader';
import type { Deck } from './deck-tree';

type Named = Pick<Deck, 'name'>;

const USUAL_RETENTION = 0.9;

/** AnkiConnect would save the parameters, but leave each card's memory as the old ones made it. */
const ENGINE_ONLY: [keyof Options, string][] = [
  ['fsrs', 'turn FSRS on or off'],
  ['params', 'change FSRS parameters'],
  ['description', "change a deck's description"],
];

interface Settings {
  options: Options;
  preset: DeckConfig;
  /** The options that the deck or the collection holds, and not the preset. */
  own: string[];
  /** False over AnkiConnect, which cannot see a deck's description or its own limits. */
  complete: boolean;
}

/** A deck's options, and a filtered deck's searches. */
@Injectable()
export class DeckSettings {
  constructor(
    private readonly anki: AnkiClient,
    private readonly capabilities: Capabilities,
    private readonly decks: DeckReader,
    private readonly cards: CardReader,
  ) {}

  async options(deck: Named): Promise<Settings> {
    const preset = await this.decks.config(deck);
    if (preset.dyn) {
      throw invalid(
        `"${deck.name}" is a filtered deck, which has no options.`,
        'Its cards follow their home decks.',
      );
    }
    const complete = await this.capabilities.has('engine.getDeckOptions');
    const { own, ...options } = complete
      ? await this.anki.call('engine.getDeckOptions', { deck: deck.name })
      : { ...optionsIn(preset), fsrs: await this.hasMemories(), own: [] };
    options.desiredRetention = tidy(options.desiredRetention);
    for (const key of ['params', 'learningSteps'] as const) options[key] = options[key].map(tidy);
    return { options, preset, own, complete };
  }

  /** Whether FSRS is at work. AnkiConnect cannot read the switch itself. */
  async hasMemories(): Promise<boolean> {
    return (await this.cards.find('prop:s>0')).length > 0;
  }

  async setPreset(decks: string[], presetId: number): Promise<unknown> {
    return (await this.capabilities.has('engine.setPreset'))
      ? this.anki.call('engine.setPreset', { decks, presetId })
      : this.anki.call('setDeckConfigId', { decks, configId: presetId });
  }

  async requireSettable(options: Partial<Options>): Promise<void> {
    for (const [key, what] of ENGINE_ONLY) {
      if (key in options) await this.capabilities.require('engine.setDeckOptions', what);
    }
  }

  async setOptions(deck: Named, options: Partial<Options>): Promise<unknown> {
    if (await this.capabilities.has('engine.setDeckOptions')) {
      return this.anki.call('engine.setDeckOptions', { deck: deck.name, options });
    }
    const preset = await this.decks.config(deck);
    const all = { ...optionsIn(preset), ...options };
    const config = {
      ...preset,
      new: { ...preset.new, perDay: all.newPerDay, delays: all.learningSteps },
      rev: { ...preset.rev, perDay: all.reviewsPerDay, maxIvl: all.maxInterval },
      desiredRetention: all.desiredRetention,
    };
    return this.anki.call('saveDeckConfig', { config });
  }

  /** `null` for a normal deck. */
  async filter(deck: Deck): Promise<Required<Filter> | null> {
    const [{ dyn, terms = [], resched: reschedule = true }, cardIds] = await Promise.all([
      this.decks.config(deck),
      this.cards.find(inDecks([deck])),
    ]);
    return dyn ? { terms, reschedule, cardIds } : null;
  }

  async snapshot({ name }: Named): Promise<DeckSnapshot> {
    const { dyn, id } = await this.decks.config({ name });
    if (dyn) return { name };
    const tells = await this.capabilities.has('engine.getDeckSettings');
    const own = tells ? await this.anki.call('engine.getDeckSettings', { deck: name }) : undefined;
    return { name, presetId: id, own };
  }
}

function optionsIn(preset: DeckConfig): Omit<Options, 'fsrs'> {
  return {
    newPerDay: preset.new.perDay,
    reviewsPerDay: preset.rev.perDay,
    learningSteps: preset.new.delays,
    maxInterval: preset.rev.maxIvl,
    desiredRetention: preset.desiredRetention || USUAL_RETENTION,
    params:
      [preset.fsrsParams6, preset.fsrsParams5, preset.fsrsWeights].find((all) => all?.length) ?? [],
    description: '',
  };
}

/** Which cards a filtered deck holds changes as they are studied. */
export function sameSearch(a: Filter | null, b: Filter | null): boolean {
  return isDeepStrictEqual([a?.terms, a?.reschedule], [b?.terms, b?.reschedule]);
}

/** Changes with any of a preset's options, also those that no tool shows. */
export function digestOf(preset: DeckConfig): string {
  return keyFor(JSON.stringify({ ...preset, mod: 0, usn: 0 }));
}

/** Anki keeps fractions in 32 bits, so 0.9 comes back as 0.8999999761581421. */
export function tidy(value: number): number {
  return Number(Math.fround(value).toPrecision(7));
}

/** The values of `wanted` for which `held` has another. */
export function differing(wanted: Partial<Options>, held: Partial<Options>): Partial<Options> {
  const entries = Object.entries(wanted).filter(([key, value]) => {
    const other = held[key as keyof Options];
    return value !== undefined && other !== undefined && !isClose(value, other);
  });
  return Object.fromEntries(entries);
}

function isClose(a: unknown, b: unknown): boolean {
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((item, index) => isClose(item, b[index]));
  }
  return typeof a === 'number' && typeof b === 'number'
    ? Math.abs(a - b) <= Math.abs(a) * 1e-6
    : a === b;
}
