import { z } from 'zod';
import { callForEach } from '@/anki/ports/batch';
import { isWithin } from '@/anki/ports/deck-tree';
import { textOf } from '@/anki/ports/notes';
import { deckSnapshot } from '@/anki/ports/snapshots';
import type { Change, ChangeKind } from '@/changes/change';
import { counted } from '@/core/numbers';
import { inDeckNamed } from '@/text/search';
import { CHANGES_A_DECK, ensureDeck } from './deck-changes';

/** Of a deck that is empty by then. */
const schema = z.object({ kind: z.literal('deckRemoval'), before: deckSnapshot, after: z.null() });

export type DeckRemoval = z.output<typeof schema>;

export const deckRemovalChange: ChangeKind<DeckRemoval> = {
  schema,
  ...CHANGES_A_DECK,
  nameOf: ({ before }) => before.name,

  // Anki deletes a deck's cards and subdecks along with it, so it must still be empty.
  check: {
    canPutBack: true,
    async run(changes, { anki, decks }) {
      const queries = changes.map(({ before }) => inDeckNamed(before.name));
      const [tree, cards, notes] = await Promise.all([
        decks.tree(),
        Promise.all(queries.map((query) => anki.call('findCards', { query }))),
        Promise.all(queries.map((query) => anki.call('notesInfo', { query }))),
      ]);
      const going = new Set<string>();
      const rescued = new Set<number>();
      // Subdecks come before their parents.
      return changes.map(({ before }, index) => {
        const { name } = before;
        const held = new Set(cards[index]);
        const subdecks = tree.all.filter((deck) => deck.name !== name && isWithin(deck.name, name));
        const staying = subdecks.find((deck) => !going.has(deck.name));
        if (held.size === 0 && !staying) return void going.add(name);
        const back: Change[] = [{ kind: 'deck', before: null, after: before }];
        for (const note of notes[index] ?? []) {
          if (!note?.cards.every((id) => held.has(id)) || rescued.has(note.noteId)) continue;
          rescued.add(note.noteId);
          back.push({
            kind: 'noteAddition',
            before: null,
            after: { ...textOf(note), deck: name },
            twins: [],
          });
        }
        const content = staying ? `the deck "${staying.name}"` : counted(held.size, 'card');
        return {
          reason: `The deck "${name}" is not empty: it holds ${content}.`,
          putBack: { before, changes: () => back },
        };
      });
    },
  },

  apply: (changes, { decks }) => callForEach(changes, ({ before }) => decks.remove(before.name)),

  async readBack(changes, { decks }) {
    const tree = await decks.tree();
    return changes.map(({ before }) => !tree.find(before.name) || undefined);
  },

  undo(changes, undo) {
    for (const {
      before: { name, ...settings },
    } of changes) {
      if (undo.tree.find(ensureDeck(undo, name, settings)) || settings.own) continue;
      const { unsettable } = settings;
      undo.differs(unsettable ? Object.keys(unsettable).length : 1, () =>
        unsettable
          ? `AnkiConnect cannot give "${name}" back what the user can set in Anki: ${JSON.stringify(unsettable)}`
          : 'If a restored deck had a description or limits of its own, it lacks them: AnkiConnect cannot set those.',
      );
    }
  },
};
