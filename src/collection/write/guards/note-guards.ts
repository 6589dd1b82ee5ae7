import { Injectable } from '@nestjs/common';
import { AnkiClient } from '@/anki/client';
import type { NoteInfo, Review } from '@/anki/replies';
import { sameText } from '@/content/fields';
import { lackedBy, sameTags, withoutTags } from '@/content/tags';
import { CardReader } from '../../cards/card-reader';
import { sameFields, textOf } from '../../notes/note-reader';
import type { FieldsChange, Removal, Restoration, TagsChange, TypeChange } from '../change';
import { cardsOf, notesOf } from '../writer';
import { type Guard, type Interference, overwriting } from './guard';

@Injectable()
abstract class NoteGuard {
  constructor(
    private readonly anki: AnkiClient,
    private readonly cards: CardReader,
  ) {}

  /** In one request, however many there are. */
  protected read(changes: { noteId: number }[]): Promise<(NoteInfo | undefined)[]> {
    return this.anki.call('notesInfo', { notes: notesOf(changes) });
  }

  protected readWithReviews(
    changes: (Removal | TypeChange)[],
  ): Promise<[(NoteInfo | undefined)[], (cardId: number) => Review[]]> {
    return Promise.all([
      this.read(changes),
      this.cards.reviews(changes.flatMap(({ before }) => cardsOf(before.cards))),
    ]);
  }
}

const gone = (noteId: number): { reason: string } => ({
  reason: `Note ${noteId} was deleted meanwhile.`,
});
const edited = (noteId: number): string => `Note ${noteId} was edited meanwhile.`;

export class FieldsGuard extends NoteGuard implements Guard<FieldsChange> {
  readonly canPutBack = true;

  async check(changes: FieldsChange[]): Promise<(Interference<FieldsChange> | undefined)[]> {
    const notes = await this.read(changes);
    return changes.map((change, index) => {
      const { noteId, before, after } = change;
      const note = notes[index];
      if (!note) return gone(noteId);
      const now: Record<string, string> = {};
      for (const name of Object.keys(after)) {
        const field = note.fields[name];
        if (!field) return { reason: `Note ${noteId} no longer has the field ${name}.` };
        now[name] = field.value;
      }
      const isAsRead = Object.entries(now).every(([name, text]) =>
        sameText(text, before[name] ?? ''),
      );
      return isAsRead || sameFields(now, after)
        ? undefined
        : overwriting(change, now, edited(noteId));
    });
  }
}

/** Only the difference is sent, so a tag of somebody else's is at risk only under one that goes. */
export class TagsGuard extends NoteGuard implements Guard<TagsChange> {
  readonly canPutBack = true;

  async check(changes: TagsChange[]): Promise<(Interference<TagsChange> | undefined)[]> {
    const notes = await this.read(changes);
    return changes.map((change, index) => {
      const { noteId, before, after } = change;
      const now = notes[index]?.tags;
      if (!now) return gone(noteId);
      const theirs = lackedBy(before, now);
      if (withoutTags(theirs, lackedBy(after, before)).length === theirs.length) return undefined;
      return overwriting(change, now, `Note ${noteId} was tagged meanwhile.`);
    });
  }
}

export class RemovalGuard extends NoteGuard implements Guard<Removal> {
  readonly canPutBack = true;

  async check(changes: Removal[]): Promise<(Interference<Removal> | undefined)[]> {
    const [notes, logOf] = await this.readWithReviews(changes);
    return changes.map((change, index) => {
      const { kind, noteId, before } = change;
      const note = notes[index];
      if (!note) return gone(noteId);
      const reason = changeTo(note, change, logOf);
      if (!reason) return undefined;
      const cards = before.cards.map((card) => ({ ...card, reviews: logOf(card.cardId) }));
      const now = { ...before, ...textOf(note), mod: note.mod, cards };
      const twins = kind === 'noteRemoval' ? [] : undefined;
      const back: Restoration = { kind: 'restoration', noteId, before: null, after: now, twins };
      return { reason, putBack: { before: now, changes: () => [back] } };
    });
  }
}

export class TypeChangeGuard extends NoteGuard implements Guard<TypeChange> {
  readonly canPutBack = false;

  async check(changes: TypeChange[]): Promise<(Interference<TypeChange> | undefined)[]> {
    const [notes, logOf] = await this.readWithReviews(changes);
    return changes.map((change, index) => {
      const note = notes[index];
      if (!note) return gone(change.noteId);
      const reason = changeTo(note, change, logOf);
      return reason === undefined ? undefined : { reason };
    });
  }
}

/** What has happened to a note since a change took its snapshot. Its text outlasts the removal of some cards. */
function changeTo(
  note: NoteInfo,
  { kind, noteId, before }: Removal | TypeChange,
  logOf: (cardId: number) => Review[],
): string | undefined {
  if (before.cards.some(({ cardId, reviews }) => logOf(cardId).length > reviews.length)) {
    return `Note ${noteId} was studied meanwhile.`;
  }
  if (kind === 'cardRemoval') return undefined;
  const { fields, tags } = textOf(note);
  return sameFields(fields, before.fields) && sameTags(tags, before.tags)
    ? undefined
    : edited(noteId);
}
