import { Injectable } from '@nestjs/common';
import type { NoteInfo, NoteType } from '@/anki/replies';
import { identityOf } from '@/content/fields';
import { groupBy, unique } from '@/core/lists';
import { CardRecords } from '../cards/card-records';
import { deckKey, type DeckTree } from '../decks/deck-tree';
import { flawIn } from '../notes/note-checks';
import { holdsFields, NoteReader } from '../notes/note-reader';
import { Twins } from '../notes/twins';

/** A note of the collection, with the home deck of each of its cards. */
export type HeldNote = NoteInfo & { decks: string[] };

export interface Candidate {
  line: number;
  type: NoteType;
  /** As HTML, and only those that the row gives. */
  fields: Record<string, string>;
  deck?: string;
  /** The row names its deck itself. Otherwise a note in a subdeck fits too. */
  hasOwnDeck: boolean;
  guid?: string;
  /** The note that has this guid. */
  held?: HeldNote;
}

export interface Match<C> {
  /** The notes that the row could stand for. With none, it is new. */
  notes: HeldNote[];
  /** The notes of its type with its first field, in any deck. */
  twins: number[];
  /** An earlier row for the same note. */
  repeats?: C;
  /** Other rows could stand for one of its notes too. */
  isContested?: boolean;
  isInOtherDeck?: boolean;
}

/** With `guid`, nothing else matches. */
export type Scope<C> = 'guid' | { looksInOtherDecks(row: C): boolean };

/** Finds the note that each row stands for: by guid, and then by note type, first field and deck. */
@Injectable()
export class RowMatcher {
  constructor(
    private readonly notes: NoteReader,
    private readonly records: CardRecords,
    private readonly twins: Twins,
  ) {}

  async read(noteIds: Iterable<number>, tree: DeckTree): Promise<Map<number, HeldNote>> {
    const notes = [...(await this.notes.read(unique(noteIds))).values()];
    const cardIds = notes.flatMap(({ cards }) => cards);
    const homes = await this.records.homes(cardIds, tree);
    const decksOf = ({ cards }: NoteInfo): string[] => cards.flatMap((id) => homes.get(id) ?? []);
    return new Map(notes.map((note) => [note.noteId, { ...note, decks: decksOf(note) }]));
  }

  async match<C extends Candidate>(
    rows: C[],
    scope: Scope<C>,
    tree: DeckTree,
  ): Promise<Map<C, Match<C>>> {
    const matches = new Map(
      rows.map((row): [C, Match<C>] => [row, { notes: row.held ? [row.held] : [], twins: [] }]),
    );
    const matchOf = (row: C): Match<C> => matches.get(row) as Match<C>;
    const identities = rows.map(({ fields, type }) =>
      identityOf(fields[type.fields[0] ?? ''] ?? ''),
    );
    const unknown = rows.filter((row, index) => !row.held && identities[index]?.trim());
    (await this.twins.of(unknown)).forEach((ids, at) => (matchOf(unknown[at] as C).twins = ids));

    const firsts = new Map<string, C>();
    for (const [index, row] of rows.entries()) {
      if (scope === 'guid' && !row.guid) continue;
      const key = row.guid ?? `${row.type.id}\n${row.deck}\n${identities[index]}`;
      const first = firsts.get(key);
      const isSound = first && (first.held ?? !flawIn(mapOf(first.fields), first.type));
      if (isSound) matchOf(row).repeats = first;
      else firsts.set(key, row);
    }
    if (scope === 'guid') return matches;

    const twinIds = unknown.flatMap((row) => matchOf(row).twins);
    const held = await this.read(twinIds, tree);
    const taken = new Set(rows.flatMap((row) => row.held?.noteId ?? []));
    let open = unknown.filter((row) => matchOf(row).twins.length > 0 && !matchOf(row).repeats);
    /** Gives each open row the free notes that fit it. They are then out of reach for later rounds. */
    const round = (fits: (row: C, note: HeldNote) => unknown, isInOtherDeck = false): void => {
      for (const row of open) {
        const free = matchOf(row).twins.flatMap((id) =>
          taken.has(id) ? [] : (held.get(id) ?? []),
        );
        const notes = free.filter((note) => fits(row, note));
        if (notes.length > 0) Object.assign(matchOf(row), { notes, isInOtherDeck });
      }
      const claims = open.flatMap((row) =>
        matchOf(row).notes.map(({ noteId }) => ({ noteId, row })),
      );
      for (const [noteId, rivals] of groupBy(claims, (claim) => claim.noteId)) {
        taken.add(noteId);
        for (const { row } of rivals.length > 1 ? rivals : []) matchOf(row).isContested = true;
      }
      open = open.filter((row) => matchOf(row).notes.length === 0);
    };
    round((row, note) => isInDeck(row, note) && holdsFields(note, row.fields));
    round(isInDeck);
    round((row, note) => !row.hasOwnDeck && isInSubdeck(row, note));
    // A row with a guid of its own is not just any note with the same first field.
    round((row) => !row.guid && scope.looksInOtherDecks(row), true);
    return matches;
  }
}

function mapOf(fields: Record<string, string>): Map<string, string> {
  return new Map(Object.entries(fields));
}

/** For a row with no deck, every deck fits. */
function isInDeck({ deck }: Candidate, { decks }: HeldNote): boolean {
  return deck === undefined || decks.includes(deck);
}

function isInSubdeck({ deck = '' }: Candidate, { decks }: HeldNote): boolean {
  return decks.some((name) => deckKey(name).startsWith(`${deckKey(deck)}\x1f`));
}
