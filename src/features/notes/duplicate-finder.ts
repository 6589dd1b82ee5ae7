import { Injectable } from '@nestjs/common';
import { type DeckTree, isWithin } from '@/anki/ports/deck-tree';
import { NoteTypePort } from '@/anki/ports/note-types';
import { firstFieldOf, type NoteDraftOfType, NotePort } from '@/anki/ports/notes';
import { chunksOf } from '@/core/chunks';
import { duplicateKey } from '@/text/fields';
import { anyOf, duplicatesOf, inDecks } from '@/text/search';
import type { DuplicatePolicy } from './note-adding.schemas';

export interface NoteToCheck extends NoteDraftOfType {
  deck: string;
  /** Set if the caller has already looked them up. */
  duplicateIds?: number[];
}

interface DuplicateCheck<N> {
  note: N;
  /** The existing notes with the same type and first field, in any deck. */
  duplicateIds: number[];
  /** What it duplicates within the policy's scope: a note's id, or an earlier note of the request. */
  repeats?: number | N;
}

/** Finds the note that each new note duplicates. Anki would refuse a duplicate without naming it. */
@Injectable()
export class DuplicateFinder {
  constructor(
    private readonly notes: NotePort,
    private readonly types: NoteTypePort,
  ) {}

  async check<N extends NoteToCheck>(
    notes: N[],
    policy: DuplicatePolicy,
    tree: DeckTree,
  ): Promise<DuplicateCheck<N>[]> {
    const { deckName, checkChildren, checkAllModels } = policy.duplicateScopeOptions ?? {};
    const otherDeck = deckName === undefined ? undefined : tree.get(deckName).name;
    const allTypes = checkAllModels ? await this.types.all() : undefined;
    const inScope = (deck: string, { deck: own }: N): boolean =>
      policy.duplicateScope !== 'deck' ||
      (checkChildren ? isWithin(deck, otherDeck ?? own) : deck === (otherDeck ?? own));

    const checks = notes.map((note): DuplicateCheck<N> => ({
      note,
      duplicateIds: note.duplicateIds ?? [],
    }));
    const unknown = checks.filter(({ note }) => !note.duplicateIds);
    const found = await this.notes.findDuplicates(unknown.map(({ note }) => note));
    unknown.forEach((check, index) => (check.duplicateIds = found[index] ?? []));
    if (policy.allowDuplicate) return checks;

    const searchScope = async (note: N): Promise<number | undefined> => {
      const decks = tree.all.filter(({ name }) => inScope(name, note));
      const text = firstFieldOf(note);
      const same = anyOf((allTypes ?? [note.type]).map(({ id }) => duplicatesOf(id, text)));
      return decks.length > 0 ? (await this.notes.find(`${same} ${inDecks(decks)}`))[0] : undefined;
    };
    for (const check of checks) check.repeats = check.duplicateIds[0];
    // `duplicateIds` covers one note type in all decks. Any other scope needs a search.
    const toSearch = checks.filter(
      ({ repeats }) => allTypes ?? (repeats && policy.duplicateScope === 'deck'),
    );
    for (const chunk of chunksOf(toSearch, { first: 250, label: 'Looking for duplicates' }))
      await Promise.all(
        chunk.map(async (check) => (check.repeats = await searchScope(check.note))),
      );

    const accepted = new Map<string, N[]>();
    for (const check of checks) {
      const { note } = check;
      const key = `${allTypes ? '' : note.type.id}:${duplicateKey(firstFieldOf(note))}`;
      const earlier = accepted.get(key) ?? [];
      check.repeats ??= earlier.find(({ deck }) => inScope(deck, note));
      if (check.repeats === undefined) accepted.set(key, [...earlier, note]);
    }
    return checks;
  }
}
