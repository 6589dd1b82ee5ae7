import { z } from 'zod';
import { names } from '@/anki/client/actions/action';
import { callForEach } from '@/anki/ports/batch';
import type { ChangeKind } from '@/changes/change';
import { groupBy } from '@/core/lists';
import { CHANGES_A_DECK, checkingDecks, currentDeck } from '@/features/decks/deck-changes';

/** Which preset some decks use. Afterwards the journal holds a copy's id in place of its name. */
const schema = z.object({
  kind: z.literal('preset'),
  decks: names,
  before: z.number(),
  after: z.union([z.number(), z.object({ copyNamed: z.string() })]),
});

export type PresetChoice = z.output<typeof schema>;

export const presetChoiceChange: ChangeKind<PresetChoice, { presetId: number }> = {
  schema,
  ...CHANGES_A_DECK,
  nameOf: ({ decks }) => decks[0],

  check: checkingDecks(async ({ decks: names, before }, decks) => {
    const presets = await Promise.all(names.map((name) => decks.config({ name })));
    return names.find((_, index) => presets[index]?.id !== before);
  }),

  apply: (changes, ports) =>
    callForEach(changes, async ({ decks, before: cloneFrom, after }) => {
      const presetId =
        typeof after === 'number'
          ? after
          : await ports.anki.call('cloneDeckConfigId', { name: after.copyNamed, cloneFrom });
      return ports.decks.setPreset(decks, presetId);
    }),

  async readBack(changes, ports, { replies }) {
    await replies;
    return Promise.all(
      changes.map(async ({ decks, before, after }) => {
        const presets = await Promise.all(decks.map((name) => ports.decks.config({ name })));
        const presetId = typeof after === 'number' ? after : (presets[0]?.id ?? before);
        return presetId !== before && presets.every(({ id }) => id === presetId)
          ? { presetId }
          : undefined;
      }),
    );
  },

  complete: (change, { presetId }) => ({ ...change, after: presetId }),

  async undo(changes, undo, ports) {
    for (const { before, after, ...change } of changes) {
      const decks = change.decks.flatMap((name) => currentDeck(name, undo) ?? []);
      const using = await Promise.all(
        decks.map(async (deck) => ({ name: deck.name, preset: await ports.decks.config(deck) })),
      );
      const moved = using.filter(({ name, preset }) => {
        if (undo.keptPresets.has(preset.id) || preset.id === before) return false;
        const isOurs =
          typeof after === 'number' ? preset.id === after : preset.name === after.copyNamed;
        return undo.proceedOrSkip({ name }, !isOurs && 'It has another preset now.');
      });
      for (const [presetId, group] of groupBy(moved, ({ preset }) => preset.id))
        undo.changes.push({
          kind: 'preset',
          decks: group.map(({ name }) => name),
          before: presetId,
          after: before,
        });
    }
  },
};
