import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import type { Options } from '@/anki/actions/decks';
import { Capabilities } from '@/anki/capabilities';
import { AnkiClient } from '@/anki/client';
import type { DeckConfig } from '@/anki/replies';
import { fold, suggest } from '@/content/names';
import { Failure, invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { unique } from '@/core/lists';
import { CollectionFile } from '../packages/collection-file';
import { deckTexts, ShownTexts } from '../shown-texts';
import { Calendar } from '../study/calendar';
import type { Change, OptionsChange } from '../write/change';
import { WriteRoad } from '../write/write-road';
import type { Limits, Overrides } from './deck-overrides';
import { DeckReader } from './deck-reader';
import { DeckSettings, differing, tidy } from './deck-settings';
import { type Deck, type DeckTree, isWithin, lineageOf } from './deck-tree';

type Flat = Omit<Options, 'fsrs' | 'desiredRetention' | 'params'>;
type Fsrs = { enabled: boolean } & Pick<Options, 'desiredRetention' | 'params'>;

interface Shown extends Flat {
  preset: string;
  sharedWith: string[];
  fsrs: Fsrs;
  todayOnly?: Limits;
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
  /** The other decks with this preset. Their reviews are in the fit, and saving changes them too. */
  sharedWith?: string[];
  hint?: string;
}

const LIMITS = ['newPerDay', 'reviewsPerDay'] as const;

const BLIND_SPOTS =
  "This deck's description, and any limit that is set for it alone, cannot be seen while Anki is on another computer.";

@Injectable()
export class DeckOptions {
  constructor(
    private readonly anki: AnkiClient,
    private readonly capabilities: Capabilities,
    private readonly decks: DeckReader,
    private readonly settings: DeckSettings,
    private readonly file: CollectionFile,
    private readonly calendar: Calendar,
    private readonly shown: ShownTexts,
    private readonly road: WriteRoad,
  ) {}

  async show(name: string): Promise<Shown> {
    const tree = await this.decks.tree();
    const deck = tree.get(name);
    const [{ options, preset, complete }, presets, overrides] = await Promise.all([
      this.settings.options(deck),
      this.presets(tree),
      this.overrides().then((all) => all?.get(deck.id)),
    ]);
    const { description = options.description, todayOnly = {} } = overrides ?? {};
    const {
      fsrs: enabled,
      desiredRetention,
      params,
      ...flat
    } = { ...options, ...overrides?.options, description };
    this.shown.remember(deckTexts(deck.name, description));
    const sharedWith = usersOf(preset, presets).filter((other) => other !== deck.name);
    return {
      preset: preset.name,
      sharedWith,
      ...flat,
      fsrs: { enabled, desiredRetention: tidy(desiredRetention), params },
      todayOnly: Object.keys(todayOnly).length > 0 ? todayOnly : undefined,
      hint: complete || overrides ? undefined : BLIND_SPOTS,
    };
  }

  async update(request: Update): Promise<Updated> {
    const { result } = await this.road.runWhole(() => this.planUpdate(request), request);
    if (request.description !== undefined && !request.dryRun)
      this.shown.remember(deckTexts(result.deck, request.description.trim()));
    return result;
  }

  async optimize(request: { deck: string; save?: boolean; dryRun?: boolean }): Promise<Optimized> {
    await this.capabilities.require('engine.optimizeFsrs', 'optimise FSRS');
    const tree = await this.decks.tree();
    const { name } = tree.get(request.deck);
    const [fitted, presets] = await Promise.all([
      this.anki.call('engine.optimizeFsrs', { deck: name }),
      this.presets(tree),
    ]);
    const others = usersOf(presets.get(name) as DeckConfig, presets).filter(
      (other) => other !== name,
    );
    const found = { ...fitted, sharedWith: others.length > 0 ? others : undefined };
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
    const mayBeOverridden = [...LIMITS, 'desiredRetention'].some((key) => key in wanted);
    const overrides = mayBeOverridden || request.preset ? await this.overrides() : undefined;
    const inForce = { ...options, ...overrides?.get(deck.id)?.options };
    const after = differing(wanted, inForce);
    if (!complete) refuseOverridden(deck, after, overrides?.get(deck.id));
    await this.settings.requireSettable(after);
    const conflict =
      'description' in after &&
      this.shown.conflictOver(deckTexts(deck.name, options.description), request.dryRun);
    if (conflict) throw conflict;
    if ('fsrs' in after)
      currentJob().warn(`This turns FSRS ${after.fsrs ? 'on' : 'off'} for the whole collection.`);
    if (!complete && mayBeOverridden && !overrides?.has(deck.id))
      currentJob().warn(`${BLIND_SPOTS} Such a limit still holds.`);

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

    if (!complete && options.fsrs && !isDeepStrictEqual(paramsOf(chosen), paramsOf(preset))) {
      currentJob().warn(
        "The cards keep the FSRS memory that the old preset's parameters gave them. Choosing the preset in Anki's own deck options works it out again.",
      );
    }
    const alsoSet = (key: string): string[] => (!copies && inPreset.includes(key) ? others : []);
    for (const key of LIMITS) {
      const limit = wanted[key];
      if (limit === undefined) continue;
      warnOfOtherLimits(deck, key, limit, { tree, presets, overrides, alsoSet: alsoSet(key) });
    }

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

  /** By deck id. `undefined` if Anki is on another computer. */
  async overrides(): Promise<Map<number, Overrides> | undefined> {
    const [{ readOverrides }, { date }] = await Promise.all([
      import('./deck-overrides.js'),
      this.calendar.today(),
    ]);
    return this.file.read((collection) => readOverrides(collection, date));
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

/** AnkiConnect can only change the preset, which would have no effect on this deck. */
function refuseOverridden(deck: Deck, after: Partial<Options>, overrides?: Overrides): void {
  const [key, value] =
    Object.entries<number>({ ...overrides?.options }).find(([name]) => name in after) ?? [];
  if (value === undefined) return;
  throw new Failure(
    'unsupported',
    `"${deck.name}" has its own ${key} of ${tidy(value)}, which overrides its preset. AnkiConnect cannot change that.`,
    'The user can change it under "This deck" in the deck\'s options in Anki, or run "anki-mcp install-addon".',
  );
}

interface Surroundings {
  tree: DeckTree;
  presets: Map<string, DeckConfig>;
  overrides?: Map<number, Overrides>;
  /** The other decks whose preset gets the new limit. */
  alsoSet: string[];
}

/** Names the limits that will keep a deck from giving what its new one says. */
function warnOfOtherLimits(
  deck: Deck,
  key: keyof Limits,
  limit: number,
  { tree, presets, overrides, alsoSet }: Surroundings,
): void {
  const todayOnly = overrides?.get(deck.id)?.todayOnly[key];
  if (todayOnly !== undefined)
    currentJob().warn(
      `The user has set ${key} to ${todayOnly} for today only, and that still holds.`,
    );
  for (const parent of lineageOf(deck.name).slice(0, -1)) {
    const ofPreset = alsoSet.includes(parent)
      ? limit
      : presets.get(parent)?.[key === 'newPerDay' ? 'new' : 'rev'].perDay;
    const cap = overrides?.get(tree.get(parent).id)?.options[key] ?? ofPreset ?? limit;
    if (cap < limit)
      currentJob().warn(
        `When the user studies "${parent}", its ${key} of ${cap} also limits this deck.`,
      );
  }
}

function paramsOf({ fsrsParams6, fsrsParams5, fsrsWeights }: DeckConfig): unknown[] {
  return [fsrsParams6, fsrsParams5, fsrsWeights];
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
