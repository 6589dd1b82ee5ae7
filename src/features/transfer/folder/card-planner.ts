import { Injectable } from '@nestjs/common';
import { fieldsOf } from '@/anki/ports/notes';
import { attempt, Failure } from '@/core/failure';
import { currentJob } from '@/core/job';
import { ClozeSupport } from '@/features/notes/cloze-support';
import {
  type CardPlan,
  isKeptDeleted,
  type Outcome,
  type PlanContext,
  planDeleted,
  planLinked,
} from './card-plans';
import { type Card, type FolderProblem, problemOf } from './folder-cards';
import type { LinkedNote } from './linked-notes';
import { NewCards, type Scope } from './new-cards';

/** Decides what is done for each card that the folder has. */
@Injectable()
export class CardPlanner {
  constructor(
    private readonly newCards: NewCards,
    private readonly clozes: ClozeSupport,
  ) {}

  async plan(
    cards: Card[],
    linkOf: Map<Card, LinkedNote>,
    scope: Scope,
    context: PlanContext,
  ): Promise<{ plans: CardPlan[]; problems: FolderProblem[] }> {
    const addsAgain = context.request.onConflict === 'useFolder';
    const needsNote = (card: Card): boolean => {
      const one = linkOf.get(card);
      return !one || (addsAgain && !one.note && !isKeptDeleted(card, one.link));
    };
    const added = await this.newCards.plan(cards.filter(needsNote), scope, context);
    const [plans, problems]: [CardPlan[], FolderProblem[]] = [[], []];
    for (const card of cards) {
      const one = linkOf.get(card);
      const outcome = added.get(card) ?? (await this.planKnown(card, one as LinkedNote, context));
      if (outcome instanceof Failure) problems.push(problemOf(card, outcome));
      else plans.push({ ...outcome, key: one?.key, file: card.file.name, line: card.row.line });
    }
    return { plans, problems };
  }

  private async planKnown(
    card: Card,
    { note, link }: LinkedNote,
    context: PlanContext,
  ): Promise<Outcome | Failure> {
    if (!note) return planDeleted(card, link, context);
    const { draft } = card;
    if (draft && link.card !== card.hashes.card && draft.type.name !== note.modelName) {
      currentJob().warn(
        `A note keeps its type, so some stay "${note.modelName}" where a new one would be "${draft.type.name}".`,
      );
    }
    const old = draft && Object.fromEntries(fieldsOf(note));
    const refusal = draft && (await this.clozes.check(draft.type, draft.fields, old));
    return refusal ?? attempt(() => planLinked(card, note, link, context));
  }
}
