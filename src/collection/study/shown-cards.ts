import { Injectable } from '@nestjs/common';
import type { CardInfo } from '@/anki/replies';
import { currentJob } from '@/core/job';
import type { Change } from '../write/change';
import { WriteRoad } from '../write/write-road';
import { HOUR_MS } from './anki-day';
import { type CardVersion, versionOf, wasRated } from './card-version';

const KEPT_CLIENTS = 100;
const KEPT_CARDS = 1000;
/** By then a card may be due again, and an old showing says nothing of a new rating. */
const KEPT_MS = 12 * HOUR_MS;

/** What a rating is checked against, and how long the user took over the card. */
export interface Showing {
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

/** The cards that each client was shown, so that its ratings need no argument to name them. */
@Injectable()
export class ShownCards {
  private readonly chats = new Map<string, Chat>();

  constructor(road: WriteRoad) {
    road.onWrite(({ changes }) => this.allowFor(changes));
  }

  questionShown(card: CardInfo): void {
    const asked = { noteId: card.note, version: versionOf(card), askedAt: Date.now() };
    setNewest(this.chat().cards, card.cardId, asked, KEPT_CARDS);
  }

  /** The answer belongs to the question that was asked, so it does not excuse a rating made in between. */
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
  of(cardId: number): Showing {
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

  /** A client knows of its own changes, as when it mends a card and then rates it. */
  private allowFor(changes: Change[]): void {
    const { cards } = this.chat();
    if (cards.size === 0) return;
    const notes = new Set(changes.flatMap((change) => ('noteId' in change ? change.noteId : [])));
    const changesFields = changes.some(({ kind }) => kind === 'fieldList');
    for (const { noteId, version } of cards.values())
      if (changesFields || notes.has(noteId)) delete version.textHash;
    for (const change of changes) {
      if (
        change.kind === 'rescheduling' ||
        change.kind === 'schedule' ||
        change.kind === 'ratingRemoval'
      )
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

function setNewest<K, V>(map: Map<K, V>, key: K, value: V, limit: number): void {
  map.delete(key);
  map.set(key, value);
  const [oldest] = map.keys();
  if (oldest !== undefined && map.size > limit) map.delete(oldest);
}
