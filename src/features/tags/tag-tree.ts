import { lineageOf } from '@/anki/ports/deck-tree';
import { memoize } from '@/core/memoize';
import { foldCase } from '@/text/names';

export interface TagNode {
  tag: string;
  /** The notes that have this tag or one below it. */
  notes: number;
  /** How many tags lie directly below it. */
  children: number;
}

/** Tags with their parents, also those that no note has by themselves. Letter case makes no difference. */
export class TagTree {
  private readonly byKey = new Map<string, TagNode>();

  /** Adds a tag, and gives its node after those of its parents. */
  readonly add = memoize((tag): TagNode[] => {
    const lineage: TagNode[] = [];
    for (const name of lineageOf(tag)) {
      let node = this.find(name);
      if (!node) {
        this.byKey.set(foldCase(name), (node = { tag: name, notes: 0, children: 0 }));
        const parent = lineage.at(-1);
        if (parent) parent.children++;
      }
      lineage.push(node);
    }
    return lineage;
  });

  addNote(tags: string[]): void {
    for (const node of new Set(tags.flatMap(this.add))) node.notes++;
  }

  find(tag: string): TagNode | undefined {
    return this.byKey.get(foldCase(tag));
  }

  /** Each tag before its children, and chapter 2 before chapter 10. */
  nodes(): TagNode[] {
    const { compare } = new Intl.Collator('en', { numeric: true });
    const byLevels = (a: string[], b: string[]): number => {
      const at = a.findIndex((level, index) => level !== b[index]);
      const [ours, theirs] = [a[at], b[at]];
      if (ours === undefined || theirs === undefined) return a.length - b.length;
      return compare(ours, theirs) || (ours < theirs ? -1 : 1);
    };
    return [...this.byKey]
      .map(([key, node]) => ({ levels: key.split('::'), node }))
      .sort((a, b) => byLevels(a.levels, b.levels))
      .map(({ node }) => node);
  }
}
