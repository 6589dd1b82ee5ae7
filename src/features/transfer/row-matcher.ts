import { Injectable } from '@nestjs/common';
import type { NoteInfo } from '@/anki/client/actions/replies';
import { CardPort } from '@/anki/ports/cards';
import { deckKey, type DeckTree } from '@/anki/ports/deck-tree';
import { checkFields } from '@/anki/ports/note-checks';
import { holdsFields, NotePort } from '@/anki/ports/notes';
import { groupBy, unique } from '@/core/lists';
import { duplicateKey } from '@/text/fields';
import type { ExistingNote, RowDraft } from './row-drafts';

export interface Match {
  /** The notes that match the row. If there are none, the row is new. */
  notes: ExistingNote[];
  /** The notes with the same type and first field, in any deck. */
  duplicateIds: number[];
  /** An earlier row for the same note. */
  repeats?: RowDraft;
  /** Another row also matches one of these notes. */
  isAmbiguous?: boolean;
  isInOtherDeck?: boolean;
}

/** With `guid`, rows are matched by guid only. */
export type Scope = 'guid' | { looksInOtherDecks(row: RowDraft): boolean };

/** Finds the existing note for each row: by guid, and then by note type, first field and deck. */
@Injectable()
export class RowMatcher {
  constructor(
    private readonly notes: NotePort,
    private readonly cards: CardPort,
  ) {}

  async read(noteIds: Iterable<number>, tree: DeckTree): Promise<Map<number, ExistingNote>> {
    const notes = [...(await this.notes.read(unique(noteIds))).values()];
    const cardIds = notes.flatMap(({ cards }) => cards);
    const homes = await this.cards.homes(cardIds, tree);
    const decksOf = ({ cards }: NoteInfo): string[] => cards.flatMap((id) => homes.get(id) ?? []);
    return new Map(notes.map((note) => [note.noteId, { ...note, decks: decksOf(note) }]));
  }

  async match(rows: RowDraft[], scope: Scope, tree: DeckTree): Promise<Map<RowDraft, Match>> {
    const matches = new Map(
      rows.map((row): [RowDraft, Match] => [
        row,
        { notes: row.existing ? [row.existing] : [], duplicateIds: [] },
      ]),
    );
    const matchOf = (row: RowDraft): Match => matches.get(row) as Match;
    const identities = rows.map(({ fields, type }) =>
      duplicateKey(fields[type.fields[0] ?? ''] ?? ''),
    );
    const unknown = rows.filter((row, index) => !row.existing && identities[index]?.trim());
    (await this.notes.findDuplicates(unknown)).forEach(
      (ids, at) => (matchOf(unknown[at] as RowDraft).duplicateIds = ids),
    );

    const firsts = new Map<string, RowDraft>();
    for (const [index, row] of rows.entries()) {
      if (scope === 'guid' && !row.guid) continue;
      const key = row.guid ?? `${row.type.id}\n${row.deck}\n${identities[index]}`;
      const first = firsts.get(key);
      const isValid =
        first &&
        (first.existing ?? !checkFields(new Map(Object.entries(first.fields)), first.type));
      if (isValid) matchOf(row).repeats = first;
      else firsts.set(key, row);
    }
    if (scope === 'guid') return matches;

    const allDuplicateIds = unknown.flatMap((row) => matchOf(row).duplicateIds);
    const existing = await this.read(allDuplicateIds, tree);
    const taken = new Set(rows.flatMap((row) => row.existing?.noteId ?? []));
    let open = unknown.filter(
      (row) => matchOf(row).duplicateIds.length > 0 && !matchOf(row).repeats,
    );
    /** Gives each unmatched row the unclaimed notes that fit it. Later rounds cannot claim those notes. */
    const matchRound = (
      fits: (row: RowDraft, note: ExistingNote) => unknown,
      isInOtherDeck = false,
    ): void => {
      for (const row of open) {
        const free = matchOf(row).duplicateIds.flatMap((id) =>
          taken.has(id) ? [] : (existing.get(id) ?? []),
        );
        const notes = free.filter((note) => fits(row, note));
        if (notes.length > 0) Object.assign(matchOf(row), { notes, isInOtherDeck });
      }
      const claims = open.flatMap((row) =>
        matchOf(row).notes.map(({ noteId }) => ({ noteId, row })),
      );
      for (const [noteId, claimsOnNote] of groupBy(claims, (claim) => claim.noteId)) {
        taken.add(noteId);
        for (const { row } of claimsOnNote.length > 1 ? claimsOnNote : [])
          matchOf(row).isAmbiguous = true;
      }
      open = open.filter((row) => matchOf(row).notes.length === 0);
    };
    matchRound((row, note) => isInDeck(row, note) && holdsFields(note, row.fields));
    matchRound(isInDeck);
    matchRound((row, note) => !row.hasOwnDeck && isInSubdeck(row, note));
    // A row with an unknown guid never matches a note in another deck.
    matchRound((row) => !row.guid && scope.looksInOtherDecks(row), true);
    return matches;
  }
}

/** For a row with no deck, every deck fits. */
function isInDeck({ deck }: RowDraft, { decks }: ExistingNote): boolean {
  return deck === undefined || decks.includes(deck);
}

function isInSubdeck({ deck = '' }: RowDraft, { decks }: ExistingNote): boolean {
  return decks.some((name) => deckKey(name).startsWith(`${deckKey(deck)}\x1f`));
}
