import type { DeckConfig } from '@/anki/client/actions/replies';
import type { Deck, DeckTree } from '@/anki/ports/deck-tree';
import type { DeckPort } from '@/anki/ports/decks';
import { Failure } from '@/core/failure';
import { unique } from '@/core/lists';
import { foldCase, suggest } from '@/text/names';

/** The preset of each normal deck, by the deck's name. */
export async function presetsOf(
  { all }: DeckTree,
  decks: DeckPort,
): Promise<Map<string, DeckConfig>> {
  const configs = await Promise.all(
    all.map(async (deck) => [deck.name, await decks.config(deck)] as const),
  );
  return new Map(configs.filter(([, { dyn }]) => !dyn));
}

export function paramsOf({ fsrsParams6, fsrsParams5, fsrsWeights }: DeckConfig): unknown[] {
  return [fsrsParams6, fsrsParams5, fsrsWeights];
}

export function decksUsing({ id }: DeckConfig, presets: Map<string, DeckConfig>): string[] {
  return [...presets].filter(([, preset]) => preset.id === id).map(([name]) => name);
}

export function findPreset(name: string, presets: Map<string, DeckConfig>): DeckConfig {
  const all = [...presets.values()];
  const preset = all.find((one) => foldCase(one.name) === foldCase(name));
  if (preset) return preset;
  throw new Failure(
    'notFound',
    `No deck uses a preset "${name}".`,
    suggest(name, unique(all.map((one) => one.name))),
  );
}

export function unusedPresetName({ name }: Deck, presets: Map<string, DeckConfig>): string {
  const taken = new Set([...presets.values()].map((preset) => foldCase(preset.name)));
  let free = name;
  for (let number = 2; taken.has(foldCase(free)); number++) free = `${name} ${number}`;
  return free;
}
