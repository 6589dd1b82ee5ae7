import { Injectable } from '@nestjs/common';
import type { NoteInfo } from '@/anki/client/actions/replies';
import { type DeckTree, isWithin } from '@/anki/ports/deck-tree';
import { firstFieldOf, holdsFields, NotePort } from '@/anki/ports/notes';
import { attempt, Failure } from '@/core/failure';
import { currentJob } from '@/core/job';
import { groupBy, listSome } from '@/core/lists';
import { AdditionPlanner } from '@/features/notes/addition-planner';
import type { NoteAddition } from '@/features/notes/note-addition.change';
import { duplicateKey } from '@/text/fields';
import type { RowDraft } from '../row-drafts';
import { RowMatcher } from '../row-matcher';
import { linkFor, type Outcome, planAdoption, type PlanContext } from './card-plans';
import { type Card, placeOf } from './folder-cards';

export interface Scope {
  tree: DeckTree;
  deck: string;
  /** The ids of the notes that are linked to this folder, and of those that are linked to another. */
  own: Set<number>;
  elsewhere: Set<number>;
}

/** A card with no link, and what Anki has of it already. */
interface NewCard {
  card: Card;
  draft: RowDraft;
  /** All notes with its type and first field. */
  duplicateIds: number[];
  /** The one of them in the folder's deck that becomes its note. */
  note?: NoteInfo;
  /** One of them in another deck has all its text. */
  isInOtherDeck: boolean;
}

/** Adds a note for each card that has no link, unless an earlier import or the user has made one. */
@Injectable()
export class NewCards {
  constructor(
    private readonly notes: NotePort,
    private readonly matcher: RowMatcher,
    private readonly additions: AdditionPlanner,
  ) {}

  async plan(
    cards: Card[],
    scope: Scope,
    context: PlanContext,
  ): Promise<Map<Card, Outcome | Failure>> {
    const outcomes = new Map<Card, Outcome | Failure>();
    const [skipped, added]: [Card[], NewCard[]] = [[], []];
    for (const one of await this.findNotes(cards, scope)) {
      const { card, note } = one;
      if (note)
        outcomes.set(
          card,
          attempt(() => planAdoption(card, note, context)),
        );
      else if (one.isInOtherDeck && context.request.onDuplicate !== 'add') skipped.push(card);
      else added.push(one);
    }
    for (const card of skipped) outcomes.set(card, { changes: [] });
    if (skipped.length > 0) {
      currentJob().warn(
        `Skipped, since another deck has the same note: ${listSome(skipped.map(placeOf), 5)}. To add them too, pass onDuplicate: "add".`,
      );
    }
    (await this.planAdditions(added, context)).forEach((outcome, index) =>
      outcomes.set((added[index] as NewCard).card, outcome),
    );
    return outcomes;
  }

  private async findNotes(
    cards: Card[],
    { tree, deck, own, elsewhere }: Scope,
  ): Promise<NewCard[]> {
    const drafts = cards.map(({ draft }) => draft as RowDraft);
    const duplicates = await this.notes.findDuplicates(drafts);
    const free = await this.matcher.read(
      duplicates.flat().filter((id) => !own.has(id)),
      tree,
    );
    const found = cards.map((card, index) => {
      const [draft, duplicateIds = []] = [drafts[index] as RowDraft, duplicates[index]];
      const alike = duplicateIds.flatMap((id) => free.get(id) ?? []);
      const inDeck = alike.filter(({ decks }) => decks.some((name) => isWithin(name, deck)));
      const isInOtherDeck = alike.some(
        (note) => !inDeck.includes(note) && holdsFields(note, draft.fields),
      );
      return {
        card,
        draft,
        duplicateIds,
        inDeck,
        isInOtherDeck,
        note: undefined as NoteInfo | undefined,
      };
    });
    // The notes that have all of a card's text are given out first.
    for (const needsAllText of [true, false]) {
      for (const one of found) {
        const fits = (note: NoteInfo): boolean =>
          needsAllText ? holdsFields(note, one.draft.fields) : !elsewhere.has(note.noteId);
        one.note ??= one.inDeck.find((note) => free.has(note.noteId) && fits(note));
        free.delete(one.note?.noteId ?? 0);
      }
    }
    return found;
  }

  private async planAdditions(
    cards: NewCard[],
    context: PlanContext,
  ): Promise<(Outcome | Failure)[]> {
    const notes = cards.map(({ card, draft: { type, fields, tags }, duplicateIds }) => ({
      ...{ modelName: type.name, deckName: context.deckFor(card.file.name), fields },
      prepared: { tags, duplicateIds },
    }));
    if (!notes[0]) return [];
    const { deckName, modelName } = notes[0];
    const { items } = await this.additions.plan(
      { deckName, modelName, notes, createDeck: true, format: 'html', allowDuplicate: true },
      [],
    );
    const questionOf = ({ draft }: NewCard): string => duplicateKey(firstFieldOf(draft));
    const byQuestion = groupBy(cards, questionOf);
    return cards.map((one, index) => {
      const { card, draft, duplicateIds } = one;
      const addition = items[index] as NoteAddition | Failure;
      if (addition instanceof Failure) return addition;
      // Another server may be importing the same folder.
      if (duplicateIds.length === 0 && byQuestion.get(questionOf(one))?.length === 1)
        addition.uniqueIn = 'deck';
      const link = linkFor(card, 0, draft.type.fields, draft.fields);
      return { changes: [...draft.media, addition], link, content: addition.after };
    });
  }
}
