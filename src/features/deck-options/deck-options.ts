import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import type { Options, Overrides } from '@/anki/client/actions/decks';
import { Abilities } from '@/anki/ports/abilities';
import { type Deck, isWithin } from '@/anki/ports/deck-tree';
import { DeckPort, roundFloat32 } from '@/anki/ports/decks';
import type { Change } from '@/changes/change';
import { ShownTexts } from '@/changes/shown-texts';
import { WriteRunner } from '@/changes/write-runner';
import { INSTALL_ADDON } from '@/core/advice';
import { Failure, invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import type { InputOf, OutputOf } from '@/features/schemas';
import type {
  deckOptionsOutput,
  updateDeckOptionsInput,
  updateDeckOptionsOutput,
} from './deck-options.schemas';
import { changedOptions, deckTexts, requireSettable } from './option-values';
import type { OptionsChange } from './options.change';
import { warnOfOtherLimits } from './other-limits';
import { decksUsing, findPreset, paramsOf, presetsOf, unusedPresetName } from './presets';

type Update = InputOf<typeof updateDeckOptionsInput>;
type Updated = OutputOf<typeof updateDeckOptionsOutput>;

const LIMITS = ['newPerDay', 'reviewsPerDay'] as const;

const REMOTE_CAVEAT =
  "This deck's description, and any limit that is set for it alone, cannot be seen while Anki is on another computer.";

@Injectable()
export class DeckOptions {
  constructor(
    private readonly abilities: Abilities,
    private readonly decks: DeckPort,
    private readonly shown: ShownTexts,
    private readonly runner: WriteRunner,
  ) {}

  async show(name: string): Promise<OutputOf<typeof deckOptionsOutput>> {
    const tree = await this.decks.tree();
    const deck = tree.get(name);
    const [{ options, preset, complete }, presets, overrides] = await Promise.all([
      this.decks.options(deck),
      presetsOf(tree, this.decks),
      this.decks.overrides().then((all) => all?.get(deck.id)),
    ]);
    const { description = options.description, todayOnly = {} } = overrides ?? {};
    const {
      fsrs: enabled,
      desiredRetention,
      params,
      ...flat
    } = { ...options, ...overrides?.options, description };
    this.shown.remember(deckTexts(deck.name, description));
    const sharedWith = decksUsing(preset, presets).filter((other) => other !== deck.name);
    return {
      preset: preset.name,
      sharedWith,
      ...flat,
      fsrs: { enabled, desiredRetention: roundFloat32(desiredRetention), params },
      todayOnly: Object.keys(todayOnly).length > 0 ? todayOnly : undefined,
      hint: complete || overrides ? undefined : REMOTE_CAVEAT,
    };
  }

  async update(request: Update): Promise<Updated> {
    const { result } = await this.runner.runOrThrow(() => this.planUpdate(request), request);
    if (request.description !== undefined && !request.dryRun)
      this.shown.remember(deckTexts(result.deck, request.description.trim()));
    return result;
  }

  private async planUpdate(
    request: Update,
  ): Promise<{ summary: string; changes: Change[]; result: Updated }> {
    const wanted = requestedOptions(request);
    if (Object.keys(wanted).length === 0 && !request.preset) throw invalid('No option is given.');
    const tree = await this.decks.tree();
    const deck = tree.get(request.deck);
    const [{ options, preset, own, complete }, presets] = await Promise.all([
      this.decks.options(deck),
      presetsOf(tree, this.decks),
    ]);
    const mayBeOverridden = [...LIMITS, 'desiredRetention'].some((key) => key in wanted);
    const overrides = mayBeOverridden || request.preset ? await this.decks.overrides() : undefined;
    const effective = { ...options, ...overrides?.get(deck.id)?.options };
    const after = changedOptions(wanted, effective);
    if (!complete) refuseOverridden(deck, after, overrides?.get(deck.id));
    await requireSettable(after, this.abilities);
    const conflict =
      'description' in after &&
      this.shown.conflictOver(deckTexts(deck.name, options.description), request.dryRun);
    if (conflict) throw conflict;
    if ('fsrs' in after)
      currentJob().warn(`This turns FSRS ${after.fsrs ? 'on' : 'off'} for the whole collection.`);
    if (!complete && mayBeOverridden && !overrides?.has(deck.id))
      currentJob().warn(`${REMOTE_CAVEAT} Such a limit still holds.`);

    const users = decksUsing(preset, presets);
    const family = users.filter((name) => isWithin(name, deck.name));
    const others = users.filter((name) => !family.includes(name));
    const changesFor = (scope: OptionsChange['scope'], keys: string[]): OptionsChange[] => {
      if (keys.length === 0) return [];
      const values = Object.fromEntries(
        Object.entries(after).filter(([key]) => keys.includes(key)),
      );
      const before = changedOptions(options, values);
      return [{ kind: 'options', deck: deck.name, scope, before, after: values }];
    };
    const inDeck = Object.keys(after).filter((key) => own.includes(key));
    const inPreset = Object.keys(after).filter((key) => !own.includes(key));
    const copies = inPreset.length > 0 && request.ownPreset && others.length > 0;
    const chosen = request.preset === undefined ? preset : findPreset(request.preset, presets);
    if (chosen.id !== preset.id && Object.keys(wanted).some((key) => !own.includes(key))) {
      throw invalid('Choose a preset and change its values in two calls.');
    }
    const target = copies ? { copyNamed: unusedPresetName(deck, presets) } : chosen.id;
    const changes: Change[] = [
      ...changesFor('deck', inDeck),
      ...(target === preset.id
        ? []
        : [{ kind: 'preset', decks: family, before: preset.id, after: target } as const]),
      ...changesFor(copies ? 'copy' : 'preset', inPreset),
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
}

/** The tool kit drops empty arguments, so `[0]` clears the steps and a space clears the description. */
function requestedOptions(request: Update): Partial<Options> {
  const { newPerDay, reviewsPerDay, learningSteps, maxInterval, description } = request;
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
    `"${deck.name}" has its own ${key} of ${roundFloat32(value)}, which overrides its preset. AnkiConnect cannot change that.`,
    `It is under "This deck" in the deck's options in Anki. Our add-on can change it too. ${INSTALL_ADDON}`,
  );
}
