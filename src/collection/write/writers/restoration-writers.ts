import { Injectable } from '@nestjs/common';
import { AnkiClient } from '@/anki/client';
import { LostReply } from '@/anki/errors';
import type { NoteType } from '@/anki/replies';
import { Failure } from '@/core/failure';
import { sameSchedule } from '../../cards/schedules';
import { DeckReader } from '../../decks/deck-reader';
import { NoteTypeReader } from '../../note-types/note-type-reader';
import { flawIn, makingCards } from '../../notes/note-checks';
import { sameFields } from '../../notes/note-reader';
import { Snapshots } from '../../notes/snapshots';
import type { WholeNote } from '../../packages/note-database';
import { StoredNotes } from '../../packages/stored-notes';
import type { CardSnapshot, NewIds, NoteSnapshot, Restoration } from '../change';
import { spared } from '../outcome';
import { halfway, type Reply, type Writer } from '../writer';
import { Revival } from './revival';

const LABEL = 'Restoring notes';

/** Over AnkiConnect. Only a package can give a note its guid, and needs Anki on this computer. */
@Injectable()
export class RestorationWriter implements Writer<Restoration> {
  readonly pace = { first: 200, label: LABEL };

  constructor(
    private readonly anki: AnkiClient,
    private readonly types: NoteTypeReader,
    private readonly decks: DeckReader,
    private readonly snapshots: Snapshots,
    private readonly stored: StoredNotes,
    private readonly revival: Revival,
  ) {}

  send(changes: Restoration[]): Promise<NewIds>[] {
    const imported = this.addByPackage(changes.filter(({ twins, after }) => twins && after.guid));
    return changes.map(
      async (change) => (await imported).get(change) ?? this.restoreInSteps(change),
    );
  }

  async readBack(
    changes: Restoration[],
    pending: Promise<Reply[]>,
  ): Promise<(NewIds | undefined)[]> {
    const ids = await newIdsIn(pending);
    const noteIds = changes.map(({ noteId }, index) => ids[index]?.notes[0]?.[1] ?? noteId);
    const held = await this.snapshots.glance(noteIds);
    return changes.map((change, index) =>
      isRestored(held.get(noteIds[index] ?? 0), change) ? ids[index] : undefined,
    );
  }

  settle(change: Restoration, newIds: NewIds): Restoration {
    return { ...change, newIds };
  }

  private async addByPackage(changes: Restoration[]): Promise<Map<Restoration, NewIds>> {
    if (changes.length === 0) return new Map();
    const [tree, types] = await Promise.all([this.decks.tree(), this.types.all()]);
    const notes = changes.map(({ noteId, after }): WholeNote => {
      const type = types.find(({ name }) => name === after.noteType);
      if (!type) throw new Failure('notFound', `The note type "${after.noteType}" is gone.`);
      return {
        ...{
          noteId,
          guid: after.guid ?? '',
          noteTypeId: type.id,
          mod: after.mod,
          tags: after.tags,
        },
        fields: type.fields.map((name) => after.fields[name] ?? ''),
        cards: after.cards.map((card) => ({ ...card, deckId: tree.get(card.deck).id })),
      };
    });
    const added = await this.stored.add(notes, { keepsOrder: true });
    return new Map(
      changes.flatMap((change) => {
        const ids = added?.get(change.after.guid ?? '');
        if (!ids) return [];
        const cards = change.after.cards.map(({ cardId, ord }) => [cardId, ids.cardIds.get(ord)]);
        return [[change, { notes: [[change.noteId, ids.noteId]], cards } as NewIds]];
      }),
    );
  }

  private async restoreInSteps({ noteId: formerId, after, twins }: Restoration): Promise<NewIds> {
    const type = await this.types.get(after.noteType);
    const noteId = twins ? await this.add(after, type) : formerId;
    const cards = await halfway(this.revival.revive(noteId, after.cards, type));
    return { notes: twins ? [[formerId, noteId]] : [], cards };
  }

  /** Anki refuses to add some notes that it holds happily, so those get their text afterwards. */
  private async add({ fields, tags, cards }: NoteSnapshot, type: NoteType): Promise<number> {
    const isAddable = !flawIn(new Map(Object.entries(fields)), type);
    const text = isAddable
      ? fields
      : makingCards(
          fields,
          cards.map(({ ord }) => ord),
          type,
        );
    const place = { deckName: cards[0]?.deck ?? '', modelName: type.name };
    const id = await this.anki.call('addNote', {
      note: { ...place, fields: text, tags, options: { allowDuplicate: true } },
    });
    if (!isAddable) await halfway(this.anki.call('updateNoteFields', { note: { id, fields } }));
    return id;
  }
}

/** One transaction, which keeps the ids unless the deletion has been synced. */
@Injectable()
export class EngineRestorationWriter implements Writer<Restoration> {
  readonly pace = { first: 1000, label: LABEL };

  constructor(private readonly anki: AnkiClient) {}

  send(changes: Restoration[]): Promise<NewIds>[] {
    const restorations = changes.map(({ noteId, twins, after }) => {
      const { noteType, guid = '', fields, tags, mod, cards } = after;
      return {
        noteId,
        note: twins && { noteType, guid, fields, tags, mod },
        cards: wantedCards(cards),
      };
    });
    const call = this.anki.call('engine.restoreNotes', { restorations });
    return changes.map(async ({ noteId, twins }, index) => {
      const newIds = (await call)[index];
      if (!newIds) throw spared(`Note ${noteId} was ${twins ? 'restored' : 'deleted'} meanwhile.`);
      return newIds;
    });
  }

  readBack(_: Restoration[], pending: Promise<Reply[]>): Promise<(NewIds | undefined)[]> {
    return newIdsIn(pending);
  }

  settle(change: Restoration, newIds: NewIds): Restoration {
    return { ...change, newIds };
  }
}

export function wantedCards(cards: CardSnapshot[]): CardSnapshot[] {
  return cards.map(({ cardId, ord, deck, flags, mod, schedule, reviews }) => ({
    ...{ cardId, ord, deck, flags, mod, reviews },
    schedule: { ...schedule, data: schedule.data ?? '' },
  }));
}

async function newIdsIn(pending: Promise<Reply[]>): Promise<(NewIds | undefined)[]> {
  const replies = await pending;
  const lost = replies.find((reply) => reply instanceof LostReply);
  if (lost) throw lost;
  return replies.map((reply) => (reply instanceof Failure ? undefined : (reply.result as NewIds)));
}

function isRestored(now: NoteSnapshot | undefined, { after, twins }: Restoration): boolean {
  const holds = ({ ord, deck, flags, schedule, reviews }: CardSnapshot): boolean => {
    const card = now?.cards.find((other) => other.ord === ord);
    if (card?.deck !== deck || card.flags !== flags) return false;
    return sameSchedule(card.schedule, schedule) && card.reviews.length >= reviews.length;
  };
  return !!now && (!twins || sameFields(now.fields, after.fields)) && after.cards.every(holds);
}
