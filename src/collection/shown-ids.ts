import { isMembers } from '@/content/members';

/** Of each kind. Past this the oldest are forgotten. */
const MOST_KEPT = 100_000;

export type IdKind = 'note' | 'card';

const KIND_OF_KEY = new Map<string, IdKind>([
  ['noteId', 'note'],
  ['noteIds', 'note'],
  ['cardId', 'card'],
  ['cardIds', 'card'],
  ['cards', 'card'],
]);

/**
 * Which ids results have named as notes, and which as cards. Anki numbers both by the clock, so one
 * number is often a note and a card, and only its origin tells which the caller means.
 */
export class ShownIds {
  /** For each id, whether a read has listed it. */
  private readonly shown = { note: new Map<number, boolean>(), card: new Map<number, boolean>() };

  record(result: unknown, isRead: boolean, key = ''): void {
    if (typeof result === 'number') {
      const kind = KIND_OF_KEY.get(key);
      if (kind) this.add(this.shown[kind], result, isRead);
    } else if (Array.isArray(result)) {
      for (const item of result) this.record(item, isRead, key);
    } else if (isMembers(result)) {
      const { columns, rows } = result as { columns?: string[]; rows?: unknown[][] };
      if (Array.isArray(columns) && Array.isArray(rows)) {
        for (const row of rows) columns.forEach((name, at) => this.record(row[at], isRead, name));
      }
      for (const [name, member] of Object.entries(result)) this.record(member, isRead, name);
    }
  }

  /** True if a read listed all these ids as the other kind, and some were never shown as `kind`. */
  areNot(kind: IdKind, ids: readonly number[]): boolean {
    const other = this.shown[kind === 'note' ? 'card' : 'note'];
    return ids.every((id) => other.get(id)) && ids.some((id) => !this.shown[kind].has(id));
  }

  private add(ids: Map<number, boolean>, id: number, isRead: boolean): void {
    ids.set(id, isRead || ids.get(id) === true);
    if (ids.size > MOST_KEPT) ids.delete(ids.keys().next().value as number);
  }
}
