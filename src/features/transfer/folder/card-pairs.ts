import { groupBy, unique } from '@/core/lists';
import { hasCloze, withoutDeletion } from '@/text/cloze';
import type { RowDraft } from '../row-drafts';
import type { Card } from './folder-cards';
import { type LinkedNote, textsOf } from './linked-notes';
import { likeness, type Prompt, promptsOf } from './rewording';

/** A card is compared with a bounded number of notes, so the time grows in step with their count. */
const MAX_CANDIDATES = 30;
/** Enough to decide between notes that are equally alike. */
const SAME_FILE_BONUS = 0.01;

/** Gives each card its link. A card's place in its file plays no part. */
export class CardPairs {
  readonly linkOf = new Map<Card, LinkedNote>();
  /** Each card once, however many files have it. */
  readonly cards: Card[];
  readonly repeats: Card[];
  private readonly free: Set<LinkedNote>;
  private readonly hasOwnQuestion: (card: Card) => boolean;

  /** Pairs the cards whose Markdown is unchanged, and then those whose question is, within their file. */
  constructor(all: Card[], linked: LinkedNote[]) {
    this.free = new Set(linked);
    const byHash = groupBy(linked, ({ link }) => link.card);
    const chosen = new Set<Card>();
    for (const [hash, copies] of groupBy(all, ({ hashes }) => hashes.card)) {
      const links = byHash.get(hash) ?? [];
      const one = links.find(({ note }) => note) ?? links[0];
      const card = (copies.find(({ file }) => file.name === one?.link.file) ?? copies[0]) as Card;
      chosen.add(card);
      if (one) this.pair(card, one);
      // A redo can bring back a second note for the card, and neither is missing.
      for (const twin of links) if (twin.note) this.free.delete(twin);
    }
    this.cards = all.filter((card) => chosen.has(card));
    this.repeats = all.filter((card) => !chosen.has(card));

    const byQuestion = groupBy(this.free, ({ link }) => `${link.question} ${link.file}`);
    this.hasOwnQuestion = ownQuestionTest(this.cards);
    for (const card of this.newCards) {
      const [one, other] = byQuestion.get(`${card.hashes.question} ${card.file.name}`) ?? [];
      if (one && !other && this.hasOwnQuestion(card)) this.pair(card, one);
    }
  }

  get newCards(): Card[] {
    return this.cards.filter((card) => !this.linkOf.has(card));
  }

  get freeLinks(): LinkedNote[] {
    return [...this.free];
  }

  /** Pairs the remaining cards that have a draft with notes that they reword. A note whose card may be unread is not given to another file's. */
  pairReworded(mayBeUnread: (one: LinkedNote) => boolean): void {
    const cards = this.newCards.filter(({ draft }) => draft);
    if (cards.length === 0 || this.free.size === 0) return;
    const isSameFile = this.fileComparer();
    const notes = this.freeLinks.flatMap((one) =>
      one.note
        ? {
            one,
            prompts: promptsOf(textsOf(one.note)),
            isCloze: hasCloze(textsOf(one.note)[0] ?? ''),
          }
        : [],
    );
    const candidatesFor = indexOf(notes);

    const matches = cards.flatMap((card) => {
      const { type, fields } = card.draft as RowDraft;
      const prompts = promptsOf(type.fields.map((name) => fields[name] ?? ''));
      return candidatesFor(prompts).flatMap(({ one, prompts: old, isCloze }) => {
        const isAtHome = isSameFile(one.link.file, card.file.name);
        if (isCloze !== type.isCloze || (!isAtHome && mayBeUnread(one))) return [];
        const isEnough = isAtHome && this.hasOwnQuestion(card);
        const best = Math.max(...old.flatMap((a) => prompts.map((b) => likeness(a, b, isEnough))));
        return best > 0 ? { card, one, score: best + Number(isAtHome) * SAME_FILE_BONUS } : [];
      });
    });
    // The closest first. Where two are equally close, neither is known to be the right one.
    const undecided = new Set<Card | LinkedNote>();
    matches.sort((a, b) => b.score - a.score);
    for (const level of groupBy(matches, ({ score }) => score).values()) {
      const open = level.filter(
        ({ card, one }) =>
          this.free.has(one) &&
          !this.linkOf.has(card) &&
          !undecided.has(card) &&
          !undecided.has(one),
      );
      const claims = groupBy(
        open.flatMap(({ card, one }) => [card, one]),
        (side) => side,
      );
      for (const { card, one } of open) {
        if (claims.get(card)?.length === 1 && claims.get(one)?.length === 1) this.pair(card, one);
        else undecided.add(card).add(one);
      }
    }
  }

  private pair(card: Card, one: LinkedNote): void {
    this.linkOf.set(card, one);
    this.free.delete(one);
  }

  /** A file that has no cards now counts as renamed to each file that took some of them. */
  private fileComparer(): (old: string, now: string) => boolean {
    const present = new Set(this.cards.map(({ file }) => file.name));
    const moves = new Set(
      [...this.linkOf].map(([{ file }, { link }]) => `${link.file}\0${file.name}`),
    );
    return (old, now) => old === now || (!present.has(old) && moves.has(`${old}\0${now}`));
  }
}

/** Returns a test of whether no other card of its file asks the same. */
function ownQuestionTest(cards: Card[]): (card: Card) => boolean {
  const keyOf = ({ file, row }: Card): string =>
    `${file.name}\0${withoutDeletion(row.fields[0]?.text.normalize('NFC') ?? '', 1)}`;
  let byQuestion: Map<string, Card[]> | undefined;
  return (card) => (byQuestion ??= groupBy(cards, keyOf)).get(keyOf(card))?.length === 1;
}

/** Returns a function that gives the notes which share the rarest words of some prompts. */
function indexOf<T extends { prompts: Prompt[] }>(notes: T[]): (prompts: Prompt[]) => T[] {
  const keysOf = (prompts: Prompt[]): string[] =>
    unique(
      prompts.flatMap(({ question, answer }) => [
        question.tokens.join(' '),
        question.keyWords.map(({ stem }) => stem).join(' '),
        ...[...question.keyWords, ...answer.keyWords].map(({ stem }) => stem),
      ]),
    );
  const entries = notes.flatMap((note) => keysOf(note.prompts).map((key) => ({ key, note })));
  const byKey = groupBy(entries, ({ key }) => key);
  return (prompts) => {
    const lists = keysOf(prompts)
      .map((key) => byKey.get(key) ?? [])
      .sort((a, b) => a.length - b.length);
    const found = lists.flatMap((list) => list.slice(0, MAX_CANDIDATES).map(({ note }) => note));
    return unique(found).slice(0, MAX_CANDIDATES);
  };
}
