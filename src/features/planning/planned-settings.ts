// The deck options that a plan needs, and the calls that set them.
import { isWithin } from '@/anki/ports/deck-tree';
import { sum } from '@/core/lists';
import { HIGHEST_LIMIT, type Settings, type StudyDeck } from './deck-limits';
import type { PlanRequest, Step } from './plan.schemas';
import type { Root } from './roots';

export type PlannedSettings = Map<StudyDeck, Settings>;

/** A review limit is set this far above the busiest day, and to a round number. */
const REVIEW_MARGIN = { factor: 1.25, multiple: 50 };

/** With `newPerDay`, the roots share that number, and no other limit stands in its way. */
export function plannedSettings(
  roots: Root[],
  { newPerDay, retention }: Pick<PlanRequest, 'newPerDay' | 'retention'>,
): PlannedSettings {
  const shares = shareOut(newPerDay ?? 0, roots);
  const planned: PlannedSettings = new Map();
  for (const [index, root] of roots.entries()) {
    for (const deck of root.family) {
      const isParent = !isWithin(deck.name, root.deck.name);
      if (isParent && root.sparesParents && newPerDay !== undefined) continue;
      const settings = { ...deck.settings };
      const share = shares[index] ?? 0;
      if (retention && !isParent) settings.desiredRetention = retention;
      if (newPerDay !== undefined) settings.reviewsPerDay = HIGHEST_LIMIT;
      if (newPerDay !== undefined && root.needed > 0)
        settings.newPerDay = follows(deck, root.deck) ? share : Math.max(share, settings.newPerDay);
      for (const key of keysOf(deck.locked)) settings[key] = deck.settings[key];
      planned.set(deck, settings);
    }
  }
  return planned;
}

/** Whether setting the root's limit on new cards sets this deck's too. */
function follows(deck: StudyDeck, root: StudyDeck): boolean {
  const sharesPreset = isWithin(deck.name, root.name) && deck.preset.id === root.preset.id;
  return deck === root || (sharesPreset && !('newPerDay' in { ...deck.own, ...root.own }));
}

/** Brings the lifted review limits down to what the busiest day takes. */
export function withReviewLimits(
  planned: PlannedSettings,
  roots: Root[],
  busiestDayOf: (deck: StudyDeck) => number,
): PlannedSettings {
  const { factor, multiple } = REVIEW_MARGIN;
  return new Map(
    roots.flatMap(({ family }) => {
      const busiest = Math.max(...family.map(busiestDayOf));
      const enough = Math.ceil((busiest * factor) / multiple) * multiple;
      return family.map((deck) => {
        const settings = planned.get(deck) ?? deck.settings;
        const present = deck.settings.reviewsPerDay;
        const wanted = present < busiestDayOf(deck) ? enough : present;
        return [deck, { ...settings, reviewsPerDay: Math.min(wanted, settings.reviewsPerDay) }];
      });
    }),
  );
}

/** Parents first. A call also changes the subdecks that share the deck's preset, which then need none. */
export function optionSteps(planned: PlannedSettings, why: string): Step[] {
  const current = new Map([...planned.keys()].map((deck) => [deck, { ...deck.settings }]));
  const steps: Step[] = [];
  for (const [deck, wanted] of planned) {
    const now = current.get(deck) as Settings;
    // A review limit that a parent's call has raised may stay so.
    const keys = keysOf(wanted).filter((key) =>
      key === 'reviewsPerDay' ? wanted[key] > now[key] : wanted[key] !== now[key],
    );
    if (keys.length === 0) continue;
    const values = Object.fromEntries(keys.map((key) => [key, wanted[key]]));
    steps.push({ tool: 'updateDeckOptions', arguments: { deck: deck.name, ...values }, why });
    for (const [other, settings] of current) {
      if (!isWithin(other.name, deck.name) || other.preset.id !== deck.preset.id) continue;
      for (const key of keys)
        if (!(key in deck.own) && !(key in other.own)) settings[key] = wanted[key];
    }
  }
  return steps;
}

/** In proportion to what each needs, so that the sum of the needs gives each its own. */
function shareOut(total: number, roots: Root[]): number[] {
  const shares = roots.map(() => 0);
  if (sum(roots.map(({ needed }) => needed)) === 0) return shares;
  for (let left = total; left > 0; left--) {
    const met = roots.map(({ needed }, index) =>
      needed ? (shares[index] ?? 0) / needed : Infinity,
    );
    const next = met.indexOf(Math.min(...met));
    shares[next] = (shares[next] ?? 0) + 1;
  }
  return shares;
}

function keysOf(settings: Partial<Settings>): (keyof Settings)[] {
  return Object.keys(settings) as (keyof Settings)[];
}
