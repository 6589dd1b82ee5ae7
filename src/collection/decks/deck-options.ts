import { Injectable } from '@nestjs/common';
import type { Options } from '@/anki/actions/decks';
import { Capabilities } from '@/anki/capabilities';
import { AnkiClient } from '@/anki/client';
import type { DeckConfig } from '@/anki/replies';
import { fold, suggest } from '@/content/names';
import { Failure, invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { unique } from '@/core/lists';
import type { Change, OptionsChange } from '../write/change';
import { WriteRoad } from '../write/write-road';
import { DeckReader } from './deck-reader';
import { DeckSettings, differing, tidy } from './deck-settings';
import { type Deck, type DeckTree, isWithin } from './deck-tree';

type Flat = Omit<Options, 'fsrs' | 'desiredRetention' | 'params'>;
type Fsrs = { enabled: boolean } & Pick<Options, 'desiredRetention' | 'params'>;

interface Shown extends Flat {
  preset: string;
  sharedWith: string[];
  fsrs: Fsrs;
  hint?: string;
}

interface Update extends Partial<Flat> {
  deck: string;
  preset?: string;
  desiredRetention?: number;
  fsrs?: Partial<Fsrs>;
  ownPreset: boolean;
  dryRun?: boolean;
}

interface Updated {
  deck: string;
  preset: string;
  copiedPreset?: boolean;
  changed: Record<string, { before: unknown; after: unknown }>;
  alsoAffects?: string[];
}

type Fit = { logLoss: number; rmse: number } | null;

interface Optimized {
  params: number[];
  reviews: number;
  before: Fit;
  after: Fit;
  saved: boolean;
  hint?: string;
}

const BLIND_SPOTS =
  "AnkiConnect shows neither a deck's description nor limits that are set for this deck alone.";

@Injectable()
export class DeckOptions {
  constructor(
    private readonly anki: AnkiClient,
    private readonly capabilities: Capabilities,
    private readonly decks: DeckReader,
    private readonly settings: DeckSettings,
    private readonly road: WriteRoad,
  ) {}

  async show(name: string): Promise<Shown> {
    const tree = await this.decks.tree();
    const deck = tree.get(name);
    const [{ options, preset, complete }, presets] = await Promise.all([
      this.settings.options(deck),
      this.presets(tree),
    ]);
    const { fsrs: enabled, desiredRetention, params, ...flat } = options;
    const sharedWith = usersOf(preset, presets).filter((other) => other !== deck.name);
    return {
      preset: preset.name,
      sharedWith,
      ...flat,
      fsrs: { enabled, desiredRetention, params },
      hint: complete ? undefined : BLIND_SPOTS,
    };
  }

  async update(request: Update): Promise<Updated> {
    const { result } = await this.road.runWhole(() => this.planUpdate(request), request);
    return result;
  }

  async optimize(request: { deck: string; save?: boolean; dryRun?: boolean }): Promise<Optimized> {
    await this.capabilities.require('engine.optimizeFsrs', 'optimise FSRS');
    const { name } = (await this.decks.tree()).get(request.deck);
    const found = await this.anki.call('engine.optimizeFsrs', { deck: name });
    const params = found.params.map(tidy);
    if (found.reviews === 0 || params.length === 0) {
      const hint = "This deck's preset has too few reviews to improve on its parameters.";
      return { ...found, params, saved: false, hint };
    }
    if (!request.save) return { ...found, params, saved: false };

    // They were fitted to the reviews of the whole preset, so the preset gets them.
    const { changed } = await this.update({
      deck: name,
      fsrs: { params },
      ownPreset: false,
      dryRun: request.dryRun,
    });
    return {
      ...found,
      params,
      saved: true,
      hint: 'params' in changed ? undefined : 'The preset has these parameters already.',
    };
  }

  private async planUpdate(
    request: Update,
  ): Promise<{ summary: string; changes: Change[]; result: Updated }> {
    const wanted = optionsIn(request);
    if (Object.keys(wanted).length === 0 && !request.preset) throw invalid('No option is given.');
    const tree = await this.decks.tree();
    const deck = tree.get(request.deck);
    const [{ options, preset, own, complete }, presets] = await Promise.all([
      this.settings.options(deck),
      this.presets(tree),
    ]);
    const after = differing(wanted, options);
    await this.settings.requireSettable(after);
    if ('fsrs' in after)
      currentJob().warn(`This turns FSRS ${after.fsrs ? 'on' : 'off'} for the whole collection.`);
    if (!complete && ('newPerDay' in after || 'reviewsPerDay' in after)) {
      currentJob().warn(
        'If the user has set a limit for this deck alone, that one still holds. AnkiConnect cannot see it.',
      );
    }

    const users = usersOf(preset, presets);
    const family = users.filter((name) => isWithin(name, deck.name));
    const others = users.filter((name) => !family.includes(name));
    const part = (scope: OptionsChange['scope'], keys: string[]): OptionsChange[] => {
      const values = Object.fromEntries(
        Object.entries(after).filter(([key]) => keys.includes(key)),
      );
      return keys.length > 0
        ? [
            {
              kind: 'options',
              deck: deck.name,
              scope,
              before: differing(options, values),
              after: values,
            },
          ]
        : [];
    };
    const inPreset = Object.keys(after).filter((key) => !own.includes(key));
    const copies = inPreset.length > 0 && request.ownPreset && others.length > 0;
    const chosen = request.preset === undefined ? preset : presetNamed(request.preset, presets);
    if (chosen.id !== preset.id && Object.keys(wanted).some((key) => !own.includes(key))) {
      throw invalid('Choose a preset and change its values in two calls.');
    }
    const target = copies ? { copyNamed: freeName(deck, presets) } : chosen.id;
    const changes: Change[] = [
      ...part(
        'deck',
        Object.keys(after).filter((key) => own.includes(key)),
      ),
      ...(target === preset.id
        ? []
        : [{ kind: 'preset', decks: family, before: preset.id, after: target } as const]),
      ...part(copies ? 'copy' : 'preset', inPreset),
    ];

    const name = typeof target === 'number' ? chosen.name : target.copyNamed;
    const changed: Updated['changed'] = Object.fromEntries(
      Object.entries(after).map(([key, value]) => [
        key,
        { before: options[key as keyof Options], after: value },
      ]),
    );
    if (chosen.id !== preset.id) changed.preset = { before: preset.name, after: name };
    const alsoAffects = inPreset.length > 0 && !copies && others.length > 0 ? others : undefined;
    return {
      summary: `Set ${Object.keys(changed).join(', ')} of the deck ${deck.name}`,
      changes,
      result: {
        deck: deck.name,
        preset: name,
        copiedPreset: copies || undefined,
        changed,
        alsoAffects,
      },
    };
  }

  /** The preset of each normal deck. */
  private async presets({ all }: DeckTree): Promise<Map<string, DeckConfig>> {
    const configs = await Promise.all(
      all.map(async (deck) => [deck.name, await this.decks.config(deck)] as const),
    );
    return new Map(configs.filter(([, { dyn }]) => !dyn));
  }
}

/** An empty value never gets here, so `[0]` clears the steps and a space the description. */
function optionsIn({
  newPerDay,
  reviewsPerDay,
  learningSteps,
  maxInterval,
  description,
  ...request
}: Update): Partial<Options> {
  const { enabled: fsrs, params, desiredRetention = request.desiredRetention } = request.fsrs ?? {};
  const all = {
    newPerDay,
    reviewsPerDay,
    learningSteps: learningSteps?.filter(Boolean),
    maxInterval,
    description: description?.trim(),
    fsrs,
    params,
    desiredRetention,
  };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined));
}

function usersOf({ id }: DeckConfig, presets: Map<string, DeckConfig>): string[] {
  return [...presets].filter(([, preset]) => preset.id === id).map(([name]) => name);
}

function presetNamed(name: string, presets: Map<string, DeckConfig>): DeckConfig {
  const all = [...presets.values()];
  const preset = all.find((one) => fold(one.name) === fold(name));
  if (preset) return preset;
  throw new Failure(
    'notFound',
    `No deck uses a preset "${name}".`,
    suggest(name, unique(all.map((one) => one.name))),
  );
}

function freeName({ name }: Deck, presets: Map<string, DeckConfig>): string {
  const taken = new Set([...presets.values()].map((preset) => fold(preset.name)));
  let free = name;
  for (let number = 2; taken.has(fold(free)); number++) free = `${name} ${number}`;
  return free;
}
