import { Injectable } from '@nestjs/common';
import type { CardInfo } from '@/anki/client/actions/replies';
import { currentJob } from '@/core/job';
import { setNewest } from '@/core/lists';
import type { Change } from '@/changes/change';
import { WriteRunner } from '@/changes/write-runner';
import { HOUR_MS } from '@/anki/ports/anki-day';
import { type CardVersion, versionOf, wasRated } from './card-version';

const KEPT_CLIENTS = 100;
const KEPT_CARDS = 1000;
/** After this long a card may be due again, so the version that was shown no longer applies. */
const KEPT_MS = 12 * HOUR_MS;

/** The version of a card that was shown, and how long the user took to answer. */
export interface ShownState {
  version?: CardVersion;
  milliseconds?: number;
}

interface AskedCard {
  noteId: number;
  version: CardVersion;
  askedAt: number;
}

interface Chat {
  cards: Map<number, AskedCard>;
  lastRatingAt: number;
}

/** Remembers the cards that each client was shown, so that a rating needs no version or time argument. */
@Injectable()
export class ShownCards {
  private readonly chats = new Map<string, Chat>();

  constructor(runner: WriteRunner) {
    runner.onWrite(({ changes }) => this.acceptOwnChanges(changes));
  }

  questionShown(card: CardInfo): void {
    const asked = { noteId: card.note, version: versionOf(card), askedAt: Date.now() };
    setNewest(this.chat().cards, card.cardId, asked, KEPT_CARDS);
  }

  /** Updates the remembered version, but keeps the old progress if the card was rated since its question. */
  answerShown(card: CardInfo): void {
    const asked = this.asked(card.cardId);
    if (!asked) return this.questionShown(card);
    const now = versionOf(card);
    if ((asked.version.textHash ?? now.textHash) !== now.textHash)
      currentJob().warn('This card was edited since its question was shown.');
    asked.version = wasRated(asked.version, now)
      ? { ...asked.version, textHash: now.textHash }
      : now;
  }

  /** Questions that came in one list are asked in turn, so a card's time starts at the rating before it. */
  of(cardId: number): ShownState {
    const asked = this.asked(cardId);
    if (!asked) return {};
    const startedAt = Math.max(asked.askedAt, this.chat().lastRatingAt);
    return { version: asked.version, milliseconds: Math.max(Date.now() - startedAt, 0) };
  }

  rated(): void {
    this.chat().lastRatingAt = Date.now();
  }

  private asked(cardId: number): AskedCard | undefined {
    const asked = this.chat().cards.get(cardId);
    return asked && Date.now() - asked.askedAt < KEPT_MS ? asked : undefined;
  }

  /** A client's own changes do not block its ratings, as when it fixes a card and then rates it. */
  private acceptOwnChanges(changes: Change[]): void {
    const { cards } = this.chat();
    if (cards.size === 0) return;
    const notes = new Set(changes.flatMap((change) => ('noteId' in change ? change.noteId : [])));
    const changesFields = changes.some(({ kind }) => kind === 'fieldList');
    for (const { noteId, version } of cards.values())
      if (changesFields || notes.has(noteId)) delete version.textHash;
    for (const change of changes) {
      const { kind } = change;
      if (kind === 'rescheduling' || kind === 'schedule' || kind === 'ratingRemoval')
        cards.delete(change.cardId);
    }
  }

  private chat(): Chat {
    const key = JSON.stringify(currentJob().origin?.client ?? null);
    const chat = this.chats.get(key) ?? { cards: new Map(), lastRatingAt: 0 };
    setNewest(this.chats, key, chat, KEPT_CLIENTS);
    return chat;
  }
}
