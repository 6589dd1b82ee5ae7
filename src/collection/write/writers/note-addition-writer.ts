import { Injectable } from '@nestjs/common';
import { AnkiClient } from '@/anki/client';
import { LostReply } from '@/anki/errors';
import type { NoteType } from '@/anki/replies';
import { inDecks } from '@/content/search';
import { Failure, failureAsValue } from '@/core/failure';
import { currentJob } from '@/core/job';
import { groupBy, listSome, unique } from '@/core/lists';
import { CardReader } from '../../cards/card-reader';
import { DeckReader } from '../../decks/deck-reader';
import type { Deck } from '../../decks/deck-tree';
import { NoteTypeReader } from '../../note-types/note-type-reader';
import { holdsFields, NoteReader } from '../../notes/note-reader';
import { Twins } from '../../notes/twins';
import type { NoteAddition, Seen } from '../change';
import type { Reply, Writer } from '../writer';

/** An addition on its way to being confirmed. */
interface Sent {
  change: NoteAddition;
  type: NoteType;
  deck: Deck;
  noteId?: number;
  lost: boolean;
}

@Injectable()
export class NoteAdditionWriter implements Writer<NoteAddition> {
  readonly pace = { first: 25, label: 'Adding notes' };

  constructor(
    protected readonly anki: AnkiClient,
    private readonly notes: NoteReader,
    private readonly cards: CardReader,
    private readonly decks: DeckReader,
    private readonly types: NoteTypeReader,
    private readonly twins: Twins,
  ) {}

  /** One action for each note, since `addNotes` undoes them all if one fails. */
  send(changes: NoteAddition[]): Promise<unknown>[] {
    // The plan has ruled on duplicates.
    const options = { allowDuplicate: true };
    return changes.map(({ after: { deck: deckName, noteType: modelName, fields, tags } }) =>
      this.anki.call('addNote', { note: { deckName, modelName, fields, tags, options } }),
    );
  }

  async readBack(
    changes: NoteAddition[],
    pending: Promise<Reply[]>,
  ): Promise<(Seen<NoteAddition> | undefined)[]> {
    const typeNames = unique(changes.map(({ after }) => after.noteType));
    const [replies, tree, types] = await Promise.all([
      pending,
      this.decks.tree(),
      Promise.all(typeNames.map((name) => this.types.get(name))),
    ]);
    const sent = changes.map((change, index): Sent => {
      const reply = replies[index];
      return {
        change,
        type: types[typeNames.indexOf(change.after.noteType)] as NoteType,
        deck: tree.get(change.after.deck),
        noteId: reply instanceof Failure ? undefined : (reply?.result as number),
        lost: reply instanceof LostReply,
      };
    });
    await this.findLost(sent);

    const groups = groupBy(sent, ({ deck, type }) => `${deck.id} ${type.id}`).values();
    const [notes] = await Promise.all([
      this.notes.read(idsOf(sent)),
      ...[...groups].map((group) => this.moveStrays(idsOf(group), group[0] as Sent)),
    ]);
    return sent.map(({ change, noteId }) => {
      const note = notes.get(noteId ?? 0);
      const holds = note && holdsFields(note, change.after.fields);
      return holds ? { noteId: note.noteId, cardIds: note.cards } : undefined;
    });
  }

  settle(change: NoteAddition, { noteId }: Seen<NoteAddition>): NoteAddition {
    return { ...change, noteId };
  }

  private async findLost(sent: Sent[]): Promise<void> {
    const lost = sent.filter((item) => item.lost);
    const drafts = lost.map(({ change: { after, twins }, type }) => ({
      type,
      fields: after.fields,
      twins,
    }));
    const found = await this.twins.identify(drafts, idsOf(sent));
    lost.forEach((item, index) => (item.noteId = found[index]));
  }

  /** Some AnkiConnect releases ignore the deck. A template's own deck override is left to stand. */
  private async moveStrays(noteIds: number[], { type, deck }: Sent): Promise<void> {
    const exempt = type.templates.flatMap((t, ord) => (t.overridesDeck ? `-card:${ord + 1}` : []));
    if (noteIds.length === 0 || exempt.length === type.templates.length) return;

    const query = [`nid:${noteIds.join(',')}`, `-${inDecks([deck])}`, ...exempt].join(' ');
    const strays = await this.cards.find(query);
    if (strays.length === 0) return;
    const [, left] = await Promise.all([
      this.anki.call('changeDeck', { cards: strays, deck: deck.name }).catch(failureAsValue),
      this.cards.find(query),
    ]);
    if (left.length > 0) {
      currentJob().warn(`Anki did not put these cards in "${deck.name}": ${listSome(left)}.`);
    }
  }
}

export class BulkAdditionWriter extends NoteAdditionWriter {
  override readonly pace = { first: 1000, label: 'Adding notes' };

  override send(changes: NoteAddition[]): Promise<unknown>[] {
    const notes = changes.map(({ after: { deck, noteType, ...text } }) => ({
      deckName: deck,
      modelName: noteType,
      ...text,
    }));
    const call = this.anki.call('engine.addNotes', { notes });
    return changes.map(async (_, index) => (await call)[index]);
  }
}

function idsOf(sent: Sent[]): number[] {
  return sent.flatMap(({ noteId }) => noteId ?? []);
}
