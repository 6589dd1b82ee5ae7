import type { Change, ChangeKind, Kinds, ReadBack } from './change';
import type { JournalFacts } from './journal-entry';

export type AnyKind = ChangeKind<Change, ReadBack<Change>>;

let kinds: Kinds;

export function registerKinds(all: Kinds): void {
  kinds = all;
}

export function kindOf({ kind }: Pick<Change, 'kind'>): AnyKind {
  return kinds[kind] as AnyKind;
}

export function journalFactsOf(change: Change): JournalFacts {
  return kindOf(change).journalFacts?.(change) ?? {};
}

export interface Run {
  kind: AnyKind;
  changes: Change[];
}

/** Cuts changes into runs of one kind. */
export function runsOf(changes: readonly Change[]): Run[] {
  const runs: Run[] = [];
  for (const change of changes) {
    const last = runs.at(-1);
    if (last?.changes[0]?.kind === change.kind) last.changes.push(change);
    else runs.push({ kind: kindOf(change), changes: [change] });
  }
  return runs;
}
