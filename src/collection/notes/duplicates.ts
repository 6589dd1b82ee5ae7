import { Injectable } from '@nestjs/common';
import { inChunks } from '@/anki/chunks';
import { identityOf } from '@/content/fields';
import { anyOf, duplicatesOf, inDecks } from '@/content/search';
import { type DeckTree, isWithin } from '../decks/deck-tree';
import { NoteTypeReader } from '../note-types/note-type-reader';
import { NoteReader } from './note-reader';
import { type Draft, firstFieldOf, Twins } from './twins';

export interface DuplicatePolicy {
  allowDuplicate?: boolean;
  duplicateScope?: 'deck' | 'collection';
  duplicateScopeOptions?: { deckName?: string; checkChildren?: boolean; checkAllModels?: boolean };
}

export interface Candidate extends Draft {
  deck: string;
  /** If they are known already. */
  twins?: number[];
}

export interface Verdict<C> {
  candidate: C;
  /** The notes of its type with its first field, in any deck. */
  twins: number[];
  /** What it repeats under the policy: a note's id, or an earlier candidate. */
  repeats?: number | C;
}

/** Finds out beforehand which new notes are duplicates, and of what. Anki only says that they are. */
@Injectable()
export class Duplicates {
  constructor(
    private readonly notes: NoteReader,
    private readonly types: NoteTypeReader,
    private readonly twins: Twins,
  ) {}

  async check<C extends Candidate>(
    candidates: C[],
    policy: DuplicatePolicy,
    tree: DeckTree,
  ): Promise<Verdict<C>[]> {
    const { deckName, checkChildren, checkAllModels } = policy.duplicateScopeOptions ?? {};
    const otherDeck = deckName === undefined ? undefined : tree.get(deckName).name;
    const allTypes = checkAllModels ? await this.types.all() : undefined;
    const inScope = (deck: string, { deck: own }: Candidate): boolean =>
      policy.duplicateScope !== 'deck' ||
      (checkChildren ? isWithin(deck, otherDeck ?? own) : deck === (otherDeck ?? own));

    const verdicts = candidates.map((candidate): Verdict<C> => ({
      candidate,
      twins: candidate.twins ?? [],
    }));
    const unknown = verdicts.filter(({ candidate }) => !candidate.twins);
    const found = await this.twins.of(unknown.map(({ candidate }) => candidate));
    unknown.forEach((verdict, index) => (verdict.twins = found[index] ?? []));
    if (policy.allowDuplicate) return verdicts;

    const lookUp = async ({ candidate, twins }: Verdict<C>): Promise<number | undefined> => {
      if (!allTypes && (twins.length === 0 || policy.duplicateScope !== 'deck')) return twins[0];
      const decks = tree.all.filter(({ name }) => inScope(name, candidate));
      const text = firstFieldOf(candidate);
      const same = anyOf((allTypes ?? [candidate.type]).map(({ id }) => duplicatesOf(id, text)));
      return decks.length > 0 ? (await this.notes.find(`${same} ${inDecks(decks)}`))[0] : undefined;
    };
    const repeats = await inChunks(
      verdicts,
      { first: 250, label: 'Looking for duplicates' },
      (chunk) => Promise.all(chunk.map(lookUp)),
    );
    verdicts.forEach((verdict, index) => (verdict.repeats = repeats[index]));

    const accepted = new Map<string, C[]>();
    for (const verdict of verdicts) {
      const { candidate } = verdict;
      const key = `${allTypes ? '' : candidate.type.id}:${identityOf(firstFieldOf(candidate))}`;
      const earlier = accepted.get(key) ?? [];
      verdict.repeats ??= earlier.find(({ deck }) => inScope(deck, candidate));
      if (verdict.repeats === undefined) accepted.set(key, [...earlier, candidate]);
    }
    return verdicts;
  }
}
