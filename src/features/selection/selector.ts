import { Injectable } from '@nestjs/common';
import type { NoteInfo } from '@/anki/client/actions/replies';
import { CardPort } from '@/anki/ports/cards';
import { DeckPort } from '@/anki/ports/decks';
import { NotePort } from '@/anki/ports/notes';
import { unknownIds } from '@/anki/ports/unknown-ids';
import { invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { listSome, unique } from '@/core/lists';
import type { InputOf, param } from '@/features/schemas';
import { explainNoMatch } from './search-hints';
import { ShownIds } from './shown-ids';

const MAX_SELECTED = 100_000;

export type NoteSelection = InputOf<typeof param.noteSelection>;
export type CardSelection = InputOf<typeof param.cardSelection>;

/** Resolves which notes or cards a write applies to: the given ids, or the results of a search. */
@Injectable()
export class Selector {
  readonly shown = new ShownIds();

  constructor(
    private readonly noteReader: NotePort,
    private readonly cardReader: CardPort,
    private readonly decks: DeckPort,
  ) {}

  /** Does not check that the given ids exist. */
  async noteIds({ notes, query }: NoteSelection): Promise<number[]> {
    const ids = await this.select('notes', notes, query, this.noteReader);
    if (notes) await this.refuseCardIds(ids);
    return ids;
  }

  /** For writes that skip unknown notes. Still throws if only some ids are notes but all are cards. */
  async existingNotes(selection: NoteSelection): Promise<{ notes: NoteInfo[]; unknown: number }> {
    const ids = await this.noteIds(selection);
    const found = await this.noteReader.read(ids);
    const unknown = ids.filter((id) => !found.has(id));
    if (found.size > 0 && unknown.length > 0) {
      if ((await this.cardReader.among(ids)).size === ids.length) throw unknownIds('note', unknown);
    }
    return { notes: [...found.values()], unknown: unknown.length };
  }

  async notes(selection: NoteSelection): Promise<NoteInfo[]> {
    const ids = await this.noteIds(selection);
    const found = await this.noteReader.read(ids);
    requireAll('note', ids, found);
    return [...found.values()];
  }

  async cardIds({ cards, notes, query }: CardSelection): Promise<number[]> {
    if ([cards, notes, query || undefined].filter(Boolean).length > 1) {
      throw invalid('Give either cards, notes or query.');
    }
    if (notes) {
      const ids = (await this.notes({ notes })).flatMap((note) => note.cards);
      return this.select('cards', ids, undefined, this.cardReader);
    }
    const ids = await this.select('cards', cards, query, this.cardReader);
    if (cards) {
      requireAll('card', ids, await this.cardReader.among(ids));
      await this.refuseNoteIds(ids);
    }
    return ids;
  }

  /** Throws if note ids were given as card ids, unless both readings select the same cards. */
  async refuseNoteIds(ids: number[]): Promise<void> {
    if (!this.shown.areOtherKind('card', ids)) return;
    const notes = await this.noteReader.read(ids);
    const cardIds = [...notes.values()].flatMap(({ cards }) => cards);
    if (sameIds(ids, cardIds)) return;
    throw invalid(
      `These are note ids: ${listSome(ids, 5)}. As card ids they would select other cards, or only some of these notes' cards.`,
      'Give them as notes. For single cards, get their ids from findCards.',
    );
  }

  /** Throws if card ids were given as note ids, unless both readings select the same notes. */
  async refuseCardIds(ids: number[]): Promise<void> {
    if (!this.shown.areOtherKind('note', ids)) return;
    if (sameIds(ids, (await this.noteReader.idsByCard(ids)).values())) return;
    throw invalid(
      `These are card ids: ${listSome(ids, 5)}. As note ids they would not select these cards' notes.`,
      'Use the noteId of each card, or a query like cid:1,2.',
    );
  }

  private async select(
    what: 'notes' | 'cards',
    ids: number[] | undefined,
    given: string | undefined,
    reader: NotePort | CardPort,
  ): Promise<number[]> {
    const query = ids && given === '' ? undefined : given;
    if ((ids === undefined) === (query === undefined)) {
      throw invalid(`Give either ${what === 'cards' ? 'cards, notes' : what} or query.`);
    }
    if (query?.trim() === '') {
      throw invalid('The query is empty.', `For all ${what}, search for deck:*.`);
    }
    const selected = query === undefined ? unique(ids ?? []) : await reader.find(query);
    if (selected.length > MAX_SELECTED) {
      throw invalid(
        `${selected.length} ${what} are selected, and one write takes at most ${MAX_SELECTED}.`,
        'Narrow the selection.',
      );
    }
    if (query !== undefined && selected.length === 0) {
      const reason = await explainNoMatch(query, this.decks);
      currentJob().warn(`The query matches no ${what}. ${reason ?? ''}`.trim());
    }
    return selected;
  }
}

function sameIds(ids: number[], others: Iterable<number>): boolean {
  const set = new Set(others);
  return set.size === ids.length && ids.every((id) => set.has(id));
}

function requireAll(
  what: 'note' | 'card',
  ids: number[],
  found: { has(id: number): boolean },
): void {
  const unknown = ids.filter((id) => !found.has(id));
  if (unknown.length > 0) throw unknownIds(what, unknown);
}
