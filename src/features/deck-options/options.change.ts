import { z } from 'zod';
import { deckOptions } from '@/anki/client/actions/decks';
import type { DeckConfig } from '@/anki/client/actions/replies';
import { callForEach } from '@/anki/ports/batch';
import type { ChangeKind } from '@/changes/change';
import { keyFor } from '@/core/files';
import { CHANGES_A_DECK, checkingDecks, currentDeck } from '@/features/decks/deck-changes';
import { changedOptions, deckTexts, requireSettable } from './option-values';

const schema = z.object({
  kind: z.literal('options'),
  deck: z.string(),
  /** What holds the values. For a new copy of the preset, an undo only gives the deck its old preset back. */
  scope: z.enum(['deck', 'preset', 'copy']),
  before: deckOptions.partial(),
  after: deckOptions.partial(),
  /** The preset that took the values, and a digest of all that it then held. Known afterwards. */
  presetId: z.number().optional(),
  presetDigest: z.string().optional(),
});

export type OptionsChange = z.output<typeof schema>;

export const optionsChange: ChangeKind<OptionsChange, { presetId: number; presetDigest: string }> =
  {
    schema,
    ...CHANGES_A_DECK,
    nameOf: ({ deck }) => deck,
    texts: ({ deck, before, after }) =>
      after.description === undefined
        ? undefined
        : [deckTexts(deck, before.description), deckTexts(deck, after.description)],

    check: checkingDecks(async ({ deck, before, after }, decks) => {
      const { options } = await decks.options({ name: deck });
      const overwritten = Object.keys(changedOptions(after, options));
      return overwritten.some((key) => key in changedOptions(before, options)) ? deck : undefined;
    }),

    apply: (changes, { decks }) =>
      callForEach(changes, ({ deck, after }) => decks.setOptions(deck, after)),

    async readBack(changes, { decks }, { replies }) {
      await replies;
      return Promise.all(
        changes.map(async ({ deck: name, after }) => {
          const { options, preset } = await decks.options({ name });
          const holds = Object.keys(changedOptions(after, options)).length === 0;
          return holds ? { presetId: preset.id, presetDigest: digestOf(preset) } : undefined;
        }),
      );
    },

    complete: (change, preset) => ({ ...change, ...preset }),

    async undo(changes, undo, { abilities, decks }) {
      for (const { scope, before, after, presetId, ...change } of changes) {
        // A copy comes with a change of preset, whose undo names the deck if it is gone.
        const deck =
          scope === 'copy'
            ? undo.tree.find(undo.deckName(change.deck))
            : currentDeck(change.deck, undo);
        if (!deck) continue;
        const { name } = deck;
        const { options: now, preset } = await decks.options(deck);
        if (scope === 'copy') {
          const isEdited = preset.id === presetId && digestOf(preset) !== change.presetDigest;
          if (
            undo.proceedOrSkip(
              { name },
              isEdited && 'Its copied preset was changed since, and stays in use.',
            )
          ) {
            if (preset.id === presetId)
              undo.differs(
                1,
                () =>
                  `The preset "${preset.name}" stays, unused, since removing one forces a full sync.`,
              );
            continue;
          }
          undo.keptPresets.add(preset.id);
        }
        if (scope === 'preset' && preset.id !== (presetId ?? preset.id)) {
          undo.skip({ name }, 'It has another preset now.');
          continue;
        }
        const back = changedOptions(before, now);
        const isChanged = Object.keys(back).some((key) => key in changedOptions(after, now));
        if (
          Object.keys(back).length > 0 &&
          undo.proceedOrSkip({ name }, isChanged && 'It was changed since.')
        ) {
          await requireSettable(back, abilities);
          undo.changes.push({
            kind: 'options',
            deck: name,
            scope: scope === 'copy' ? 'preset' : scope,
            before: changedOptions(now, back),
            after: back,
          });
        }
      }
    },
  };

/** Changes with any of a preset's options, also those that no tool shows. */
function digestOf(preset: DeckConfig): string {
  return keyFor(JSON.stringify({ ...preset, mod: 0, usn: 0 }));
}
