import type { NewIds } from '@/anki/client/actions/notes';
import type { Review } from '@/anki/client/actions/replies';
import { type Deck, DeckTree, lineageOf } from '@/anki/ports/deck-tree';
import type { Ports } from '@/anki/ports/port';
import type { Conflict } from '@/core/job';
import type { Spool } from '@/core/spool';
import type { Change } from './change';
import type { Subject } from './conflict';
import type { Entry, Names, JournalFacts } from './journal-entry';
import { runsOf, journalFactsOf } from './kinds';

interface Options {
  force: boolean;
  spool: Spool;
  /** Of the calls after the entry, oldest first. */
  later: JournalFacts[];
}

/**
 * The plan that reverses one entry, as it grows. Each change is compared with what Anki holds now, so one that
 * was never applied, or is undone already, needs nothing.
 */
export class Undo {
  readonly changes: Change[] = [];
  readonly conflicts: Conflict[] = [];
  readonly tree: DeckTree;
  readonly spool: Spool;
  /** What the changes so far delete or move away. */
  readonly leaving = {
    notes: new Set<number>(),
    cards: new Set<number>(),
    decks: new Set<string>(),
    templates: new Set<string>(),
  };
  /** Copied presets that their decks go on using. */
  readonly keptPresets = new Set<number>();
  /** Notes that later calls added. An interrupted call's notes are found by their text, which these may have too. */
  readonly addedLater: ReadonlySet<number>;
  /** Notes that later undos brought back, by the id that they had before. */
  readonly restoredLater: ReadonlySet<number>;

  /** The id behind each name that the entry uses. */
  private readonly former: Names;
  private readonly successors: Record<keyof NewIds, Map<number, number>>;
  private readonly decksMadeAgain: ReadonlySet<number>;
  private readonly fieldChanges: NonNullable<JournalFacts['field']>[];
  private readonly templateChanges: NonNullable<JournalFacts['template']>[];
  /** By a sentence about one thing: how many there are, and the sentence for any number. */
  private readonly differences = new Map<
    string,
    { count: number; say: (count: number) => string }
  >();

  constructor(
    private readonly entry: Entry,
    readonly names: Names,
    private readonly options: Options,
  ) {
    const { later } = options;
    const own = entry.changes.map(journalFactsOf);
    const created = own.flatMap(({ createdDeck: deck }) =>
      deck?.id ? [[deck.name, deck.id] as const] : [],
    );
    const moves = [...own, ...later].flatMap(({ newIds }) => newIds ?? []);
    this.former = {
      ...entry.names,
      decks: { ...entry.names.decks, ...Object.fromEntries(created) },
    };
    this.tree = new DeckTree(names.decks);
    this.spool = options.spool;
    this.addedLater = new Set(later.flatMap(({ addedNote }) => addedNote ?? []));
    this.restoredLater = new Set(later.flatMap(({ restoredNote }) => restoredNote ?? []));
    this.decksMadeAgain = new Set(later.flatMap(({ createdDeck }) => createdDeck?.id ?? []));
    this.fieldChanges = later.flatMap(({ field }) => field ?? []);
    this.templateChanges = later.flatMap(({ template }) => template ?? []);
    this.successors = {
      notes: new Map(moves.flatMap(({ notes = [] }) => notes)),
      cards: new Map(moves.flatMap(({ cards = [] }) => cards)),
    };
  }

  /** Plans the way back for these changes, the last first. */
  async reverse(changes: Change[], ports: Ports): Promise<void> {
    for (const run of runsOf(changes.toReversed())) await run.kind.undo?.(run.changes, this, ports);
  }

  /** Today's id of a note, which an undo may have brought back under a new one. */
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
  createdDeck(former: string, id?: number): Deck | undefined {
    const deck = this.tree.find(this.deckName(former));
    return !id || deck?.id === id || this.decksMadeAgain.has(deck?.id ?? 0) ? deck : undefined;
  }

  noteTypeName(former: string): string {
    // After an export, Anki before 26.09 gives a stock note type a suffix until it next reads it.
    return (
      this.renamed('noteTypes', former) ??
      this.renamed('noteTypes', former.replace(/-[\da-f]{5}$/, '')) ??
      former
    );
  }

  /** Today's name of a field, or nothing if it was removed. A renaming in Anki itself is not followed. */
  fieldName(noteType: string, former: string): string | undefined {
    let [name, isThere] = [former, true];
    for (const { before, after } of this.ofNoteType(this.fieldChanges, noteType)) {
      if (!isThere) isThere = !before && after === name;
      else if (before === name) [name, isThere] = [after ?? name, !!after];
    }
    return isThere ? name : undefined;
  }

  /** Whether the field was there at the time, under another name. */
  isRenamedField(noteType: string, name: string): boolean {
    let earlier = name;
    for (const { before, after } of this.ofNoteType(this.fieldChanges, noteType).toReversed()) {
      if (after !== earlier) continue;
      if (!before) return false;
      earlier = before;
    }
    return earlier !== name;
  }

  /** Today's position of a template, or nothing if it was removed. A move in Anki itself is not followed. */
  ord(noteType: string, former: number): number | undefined {
    let ord = former;
    let removed: string | undefined;
    for (const change of this.ofNoteType(this.templateChanges, noteType)) {
      if (removed !== undefined) {
        if (change.isAdded && change.name === removed) [ord, removed] = [change.ord, undefined];
      } else if (!change.isAdded && change.ord === ord) removed = change.name;
      else if (change.ord <= ord) ord += change.isAdded ? 1 : -1;
    }
    return removed === undefined ? ord : undefined;
  }

  /** When the change was made, in milliseconds. */
  get at(): number {
    return this.entry.header.at;
  }

  wasStudiedSince(reviews: readonly Review[] = []): boolean {
    return reviews.some(({ id, ease }) => ease > 0 && id >= this.at);
  }

  /** Records a conflict that not even `force` can overrule. */
  skip(subject: Subject, reason: string): void {
    this.conflicts.push({ ...subject, reason });
  }

  /** True if there is no conflict, or `force` is set. Otherwise records the conflict and returns false. */
  proceedOrSkip(subject: Subject, conflict: string | false | undefined): boolean {
    if (!conflict || this.options.force) return true;
    this.skip(subject, conflict);
    return false;
  }

  /** Records what will still not be as it was. The counts of equal sentences add up. */
  differs(count: number, say: (count: number) => string): void {
    const known = this.differences.get(say(1))?.count ?? 0;
    if (count > 0) this.differences.set(say(1), { count: known + count, say });
  }

  get differenceList(): string[] {
    return [...this.differences.values()].map(({ count, say }) => say(count));
  }

  private ofNoteType<C extends { noteType: string }>(changes: C[], noteType: string): C[] {
    return changes.filter(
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
