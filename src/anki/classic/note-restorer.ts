import { randomInt } from 'node:crypto';
import { Failure } from '@/core/failure';
import { countsAsFilled } from '@/text/template';
import type { NewIds } from '../client/actions/notes';
import { type NoteType, UNSYNCED } from '../client/actions/replies';
import type { AnkiClient } from '../client/client';
import type { WholeNote } from '../packages/note-database';
import { asHalfMade, callForEach, type Replies } from '../ports/batch';
import type { CardRecord } from '../ports/cards';
import { clozeFieldsOf, checkFields } from '../ports/note-checks';
import { noteParamsOf, type NoteToRestore, sameFields, textOf } from '../ports/notes';
import type { Ports } from '../ports/port';
import type { CardSnapshot, FieldTexts, NoteSnapshot } from '../ports/snapshots';
import { setCardValues } from './cards';
import type { StoredNotes } from './stored-notes';

/** How far back a review's time may move to find a free id, in milliseconds, on each try. */
const SHIFTS_MS = [10, 1000, 1000, 1e4, 1e5, 1e6, 1e7, 1e7];

/**
 * Brings notes and cards back, under new ids: with their old ones, a second deletion would break the next
 * sync. Only a package can give a note its guid, and that needs Anki on this computer. The rest goes note by
 * note, and the notes of a chunk share each request.
 */
export class NoteRestorer {
  private readonly anki: AnkiClient;

  constructor(
    private readonly ports: Ports,
    private readonly stored: StoredNotes,
  ) {
    this.anki = ports.anki;
  }

  async restore(notes: NoteToRestore[]): Replies<NewIds> {
    const imported = await this.addByPackage(
      notes.filter(({ cardsOnly, snapshot }) => !cardsOnly && snapshot.guid),
    );
    return callForEach(notes, async (note) => imported.get(note) ?? this.restoreInSteps(note));
  }

  private async addByPackage(notes: NoteToRestore[]): Promise<Map<NoteToRestore, NewIds>> {
    if (notes.length === 0) return new Map();
    const [tree, types] = await Promise.all([this.ports.decks.tree(), this.ports.noteTypes.all()]);
    const whole = notes.map(
      ({ noteId, snapshot: { noteType, guid = '', mod, tags, ...note } }): WholeNote => {
        const type = types.find(({ name }) => name === noteType);
        if (!type) throw new Failure('notFound', `The note type "${noteType}" is gone.`);
        const fields = type.fields.map((name) => note.fields[name] ?? '');
        const cards = note.cards.map((card) => ({ ...card, deckId: tree.get(card.deck).id }));
        return { noteId, guid, noteTypeId: type.id, mod, tags, fields, cards };
      },
    );
    const added = await this.stored.add(whole);
    return new Map(
      notes.flatMap((note) => {
        const ids = added?.get(note.snapshot.guid ?? '');
        if (!ids) return [];
        const cards = note.snapshot.cards.map(({ cardId, ord }) => [cardId, ids.cardIds.get(ord)]);
        return [[note, { notes: [[note.noteId, ids.noteId]], cards } as NewIds]];
      }),
    );
  }

  private async restoreInSteps({ noteId, snapshot, cardsOnly }: NoteToRestore): Promise<NewIds> {
    const type = await this.ports.noteTypes.get(snapshot.noteType);
    const newId = cardsOnly ? noteId : await this.addNote(snapshot, type);
    const cards = await this.restoreCards(newId, snapshot.cards, type).catch(asHalfMade);
    return { notes: cardsOnly ? [] : [[noteId, newId]], cards };
  }

  /** Anki refuses to add some notes that it holds happily, so those get their text afterwards. */
  private async addNote({ fields, tags, cards }: NoteSnapshot, type: NoteType): Promise<number> {
    const isAddable = !checkFields(new Map(Object.entries(fields)), type);
    const text = isAddable ? fields : textThatMakes(cards, fields, type);
    const after = { deck: cards[0]?.deck ?? '', noteType: type.name, fields: text, tags };
    const id = await this.anki.call('addNote', { note: noteParamsOf({ after }) });
    if (!isAddable)
      await this.anki.call('updateNoteFields', { note: { id, fields } }).catch(asHalfMade);
    return id;
  }

  /** Gives a note these cards. Its text and its other cards stay. */
  private async restoreCards(
    noteId: number,
    cards: CardSnapshot[],
    type: NoteType,
  ): Promise<NewIds['cards']> {
    let now = await this.readNote(noteId);
    if (cards.some(({ ord }) => !now.cards.has(ord))) {
      await this.makeCards(noteId, now.fields, cards, type);
      now = await this.readNote(noteId);
    }
    const pairs = await Promise.all(
      cards.map(async (card): Promise<NewIds['cards']> => {
        const successor = now.cards.get(card.ord);
        if (!successor)
          throw new Failure('ankiError', `Anki would not make card ${card.cardId} again.`);
        if (successor.cardId === card.cardId) return [];
        await this.fill(successor, card);
        return [[card.cardId, successor.cardId]];
      }),
    );
    return pairs.flat();
  }

  /** Anki makes cards for text that calls for them. It is written and taken back in one request. */
  private async makeCards(
    id: number,
    fields: FieldTexts,
    cards: CardSnapshot[],
    type: NoteType,
  ): Promise<void> {
    const write = (text: FieldTexts): Promise<unknown> =>
      this.anki.call('updateNoteFields', { note: { id, fields: text } });
    const [[overwritten]] = await Promise.all([
      this.anki.call('notesInfo', { notes: [id] }),
      write(textThatMakes(cards, fields, type)),
      write(fields),
    ]);
    const theirs = overwritten ? textOf(overwritten).fields : fields;
    if (!sameFields(theirs, fields)) await write(theirs);
  }

  private async readNote(
    noteId: number,
  ): Promise<{ fields: FieldTexts; cards: Map<number, CardRecord> }> {
    const note = await this.ports.notes.get(noteId);
    const records = [...(await this.ports.cards.records(note.cards)).values()];
    return { fields: textOf(note).fields, cards: new Map(records.map((card) => [card.ord, card])) };
  }

  private async fill(
    { cardId, deck, borrowed }: CardRecord,
    former: CardSnapshot,
  ): Promise<unknown> {
    const isAway = deck !== former.deck || borrowed;
    return Promise.all([
      isAway && this.anki.call('changeDeck', { cards: [cardId], deck: former.deck }),
      setCardValues(this.anki, cardId, { ...former.schedule, flags: former.flags }),
      former.reviews.length > 0 && this.copyLog(cardId, former),
    ]);
  }

  /** A review's id is its time, and the old rows stay in Anki's log, so each copy is a moment earlier. */
  private async copyLog(
    cardId: number,
    former: CardSnapshot,
    [range = 1, ...wider] = SHIFTS_MS,
  ): Promise<unknown> {
    const shift = 1 + randomInt(range);
    const reviews = former.reviews.map(({ id, ease, ivl, lastIvl, factor, time, type }) => {
      return [id - shift, cardId, UNSYNCED, ease, ivl, lastIvl, factor, time, type];
    });
    return this.anki.call('insertReviews', { reviews }).catch((error: unknown) => {
      if (!(error instanceof Failure) || error.code !== 'ankiError' || wider.length === 0)
        throw error;
      return this.copyLog(cardId, former, wider);
    });
  }
}

/**
 * Other text than this, from which Anki makes these cards. A card can outlive the text that
 * made it, and Anki adds missing cards only when a note changes.
 */
function textThatMakes(cards: CardSnapshot[], given: FieldTexts, type: NoteType): FieldTexts {
  // Anki refuses a new note with a deletion outside its cloze fields.
  const fields = type.fields.map((name) => (given[name] ?? '').replaceAll('{{c', '{{ c'));
  fields[0] += '.';
  const clozeField = Math.max(type.fields.indexOf(clozeFieldsOf(type)[0] ?? ''), 0);
  for (const { ord } of cards) {
    if (type.isCloze) fields[clozeField] += `{{c${ord + 1}::.}}`;
    const { needs, fields: positions = [] } = (!type.isCloze && type.requirements[ord]) || {};
    const blank = positions.filter((at) => !countsAsFilled(fields[at]));
    if (needs === 'all') for (const at of blank) fields[at] = '.';
    else if (blank.length > 0 && blank.length === positions.length) fields[blank[0] ?? 0] = '.';
  }
  return Object.fromEntries(type.fields.map((name, at) => [name, fields[at] ?? '']));
}
