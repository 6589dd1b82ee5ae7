import { Injectable } from '@nestjs/common';
import type { NewNote } from '@/anki/actions/notes';
import { Capabilities } from '@/anki/capabilities';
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
    protected readonly capabilities: Capabilities,
    private readonly notes: NoteReader,
    private readonly cards: CardReader,
    private readonly decks: DeckReader,
    private readonly types: NoteTypeReader,
    private readonly twins: Twins,
  ) {}

  /** One action for each note, since `addNotes` undoes them all if one fails. */
  send(changes: NoteAddition[]): Promise<unknown>[] {
    return changes.map((change) => this.anki.call('addNote', { note: noteFor(change) }));
  }

  async readBack(
    changes: NoteAddition[],
    pending: Promise<Reply[]>,
    earlier: Reply[],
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
    await this.findLost(sent, earlier);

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

  private async findLost(sent: Sent[], earlier: Reply[]): Promise<void> {
    const lost = sent.filter((item) => item.lost);
    if (lost.length === 0) return;
    const earlierIds = earlier.flatMap((reply) =>
      reply instanceof Failure ? [] : (reply.result as number),
    );
    const drafts = lost.map(({ change: { after, twins }, type }) => ({
      type,
      fields: after.fields,
      twins,
    }));
    const found = await this.twins.identify(drafts, [...earlierIds, ...idsOf(sent)]);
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
  override readonly pace = { first: 2500, label: 'Adding notes' };

  override send(changes: NoteAddition[]): Promise<unknown>[] {
    const call = this.anki.call('engine.addNotes', { notes: changes.map(noteFor) });
    return changes.map(async (_, index) => {
      const noteId = (await call)[index];
      if (noteId === null)
        throw new Failure('duplicate', 'A note with this first field was added meanwhile.');
      return noteId;
    });
  }

  /** The engine stores the text and the deck as sent, so a note that it has confirmed needs only its cards read. */
  override async readBack(
    changes: NoteAddition[],
    pending: Promise<Reply[]>,
    earlier: Reply[],
  ): Promise<(Seen<NoteAddition> | undefined)[]> {
    const replies = await pending;
    if (
      replies.some((reply) => reply instanceof LostReply) ||
      !(await this.capabilities.has('engine.getCardIds'))
    )
      return super.readBack(changes, pending, earlier);
    const noteIds = replies.map((reply) =>
      reply instanceof Failure ? 0 : (reply.result as number),
    );
    const cards = await this.anki.call('engine.getCardIds', { noteIds });
    return noteIds.map((noteId, index) =>
      cards[index]?.length ? { noteId, cardIds: cards[index] } : undefined,
    );
  }
}

function noteFor({ after: { deck, noteType, ...text }, uniqueIn }: NoteAddition): NewNote {
  const options = { allowDuplicate: !uniqueIn, duplicateScope: uniqueIn };
  return { deckName: deck, modelName: noteType, ...text, options };
}

function idsOf(sent: Sent[]): number[] {
  return sent.flatMap(({ noteId }) => noteId ?? []);
}
