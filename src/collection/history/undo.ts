import type { Review } from '@/anki/replies';
import type { Conflict } from '@/core/job';
import { NeededDecks } from '../decks/deck-plans';
import { type Deck, DeckTree, lineageOf } from '../decks/deck-tree';
import type { Spool } from '../media/spool';
import type { Change, DeckChange, DeckSnapshot, FieldListChange, NewIds } from '../write/change';
import type { Subject } from '../write/conflict';
import type { Entry, Names } from './entry';
import type { LaterChanges } from './later-changes';

interface Options extends LaterChanges {
  force: boolean;
  spool: Spool;
}

/**
 * The plan that reverses one entry, as it grows. Each change is judged by what Anki holds now, so one that
 * was never applied, or is undone already, needs nothing.
 */
export class Undo {
  changes: Change[] = [];
  readonly conflicts: Conflict[] = [];
  /** Sentences on what will still not be as it was. */
  readonly differences = new Set<string>();
  readonly tree: DeckTree;
  /** What the changes so far take out of where it is. */
  readonly leaving = {
    notes: new Set<number>(),
    cards: new Set<number>(),
    decks: new Set<string>(),
  };
  /** Copies that their decks go on using. */
  readonly sparedPresets = new Set<number>();
  readonly claimed: ReadonlySet<number>;
  readonly restored: ReadonlySet<number>;
  readonly spool: Spool;
  /** The id behind each name that the entry uses. */
  private readonly former: Names;
  private readonly needed: NeededDecks;
  private readonly created = new Set<Change>();
  private readonly successors: Record<keyof NewIds, Map<number, number>>;

  constructor(
    private readonly entry: Entry,
    private readonly names: Names,
    private readonly options: Options,
  ) {
    const created = entry.changes.flatMap((change) =>
      change.kind === 'deck' && change.deckId ? [[change.after.name, change.deckId] as const] : [],
    );
    this.former = {
      ...entry.names,
      decks: { ...entry.names.decks, ...Object.fromEntries(created) },
    };
    this.tree = new DeckTree(names.decks);
    this.needed = new NeededDecks(this.tree);
    this.spool = options.spool;
    this.claimed = options.claimed;
    this.restored = options.restored;
    this.successors = {
      notes: new Map(options.moves.flatMap(({ notes }) => notes)),
      cards: new Map(options.moves.flatMap(({ cards }) => cards)),
    };
  }

  noteId(former: number): number {
    return latest(former, this.successors.notes);
  }

  cardId(former: number): number {
    return latest(former, this.successors.cards);
  }

  /** A deck that is gone follows its parent. */
  deckName(former: string): string {
    const name = this.renamed('decks', former);
    const parent = lineageOf(former).at(-2);
    if (name || !parent || this.tree.find(former)) return name ?? former;
    return this.deckName(parent) + former.slice(parent.length);
  }

  /** The deck that the entry created, and not another that has its name by now. */
  createdDeck({ deckId, after }: DeckChange): Deck | undefined {
    const deck = this.tree.find(this.deckName(after.name));
    const isOther = deck && deckId && deck.id !== deckId && !this.options.revivedDecks.has(deck.id);
    return isOther ? undefined : deck;
  }

  noteTypeName(former: string): string {
    // After an export, Anki before 26.09 gives a stock note type a suffix until it next reads it.
    return (
      this.renamed('noteTypes', former) ??
      this.renamed('noteTypes', former.replace(/-[\da-f]{5}$/, '')) ??
      former
    );
  }

  /** Nothing if the field was removed. It knows of our own changes alone. */
  fieldName(noteType: string, former: string): string | undefined {
    let [name, isThere] = [former, true];
    for (const { before, after } of this.fieldChangesOf(noteType)) {
      if (!isThere) isThere = !before && after?.name === name;
      else if (before?.name === name) [name, isThere] = [after?.name ?? name, !!after];
    }
    return isThere ? name : undefined;
  }

  /** Whether the field was there at the time, under another name. */
  isRenamedField(noteType: string, name: string): boolean {
    let earlier = name;
    for (const { before, after } of this.fieldChangesOf(noteType).toReversed()) {
      if (after?.name !== earlier) continue;
      if (!before) return false;
      earlier = before.name;
    }
    return earlier !== name;
  }

  /** Today's name of a deck that must be there. One that is gone is made again. */
  needDeck(former: string, settings?: Omit<DeckSnapshot, 'name'>): string {
    const name = this.needed.nameFor(this.deckName(former), true);
    for (const creation of this.needed.changesFor([name])) {
      if (creation.after.name === name) Object.assign(creation.after, settings);
      if (!this.created.has(creation)) this.changes.push(creation);
      this.created.add(creation);
    }
    return name;
  }

  /** When the change was made, in milliseconds. */
  get at(): number {
    return this.entry.header.at;
  }

  wasStudiedSince(reviews: readonly Review[] = []): boolean {
    return reviews.some(({ id, ease }) => ease > 0 && id >= this.at);
  }

  /** For what cannot be put back, even by force. */
  leave(subject: Subject, reason: string): void {
    this.conflicts.push({ ...subject, reason });
  }

  /** Whether to go on. With an objection that takes `force`; without it, the thing is spared and listed. */
  overcomes(subject: Subject, objection: string | false | undefined): boolean {
    if (!objection || this.options.force) return true;
    this.leave(subject, objection);
    return false;
  }

  private fieldChangesOf(noteType: string): FieldListChange[] {
    return this.options.fieldChanges.filter(
      (change) => this.noteTypeName(change.noteType) === this.noteTypeName(noteType),
    );
  }

  private renamed(what: keyof Names, former: string): string | undefined {
    const [then, now] = [this.former[what], this.names[what]];
    const id = Object.hasOwn(then, former) ? then[former] : undefined;
    if (id === undefined || now[former] === id) return former;
    return Object.keys(now).find((name) => now[name] === id);
  }
}

function latest(former: number, successors: Map<number, number>): number {
  let id = former;
  for (let hops = 0; hops < successors.size && successors.has(id); hops++) {
    id = successors.get(id) as number;
  }
  return id;
}
