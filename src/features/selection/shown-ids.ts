import { isJsonObject } from '@/text/json-values';

/** For notes and for cards each. Beyond this, the oldest ids are forgotten. */
const MAX_IDS = 100_000;

type IdKind = 'note' | 'card';

const KIND_OF_KEY = new Map<string, IdKind>([
  ['noteId', 'note'],
  ['noteIds', 'note'],
  ['cardId', 'card'],
  ['cardIds', 'card'],
  ['cards', 'card'],
]);

/**
 * Remembers which ids were returned as note ids and which as card ids. Both are timestamps, so one
 * number is often both, and only where the caller got it shows which is meant.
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
    } else if (isJsonObject(result)) {
      const { columns, rows } = result as { columns?: string[]; rows?: unknown[][] };
      if (Array.isArray(columns) && Array.isArray(rows)) {
        for (const row of rows) columns.forEach((name, at) => this.record(row[at], isRead, name));
      }
      for (const [name, member] of Object.entries(result)) this.record(member, isRead, name);
    }
  }

  /** True if a read listed all these ids as the other kind, and some were never shown as `kind`. */
  areOtherKind(kind: IdKind, ids: readonly number[]): boolean {
    const other = this.shown[kind === 'note' ? 'card' : 'note'];
    return ids.every((id) => other.get(id)) && ids.some((id) => !this.shown[kind].has(id));
  }

  private add(ids: Map<number, boolean>, id: number, isRead: boolean): void {
    ids.set(id, isRead || ids.get(id) === true);
    if (ids.size > MAX_IDS) ids.delete(ids.keys().next().value as number);
  }
}
