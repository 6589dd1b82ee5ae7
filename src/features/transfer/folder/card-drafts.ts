import type { DeckTree } from '@/anki/ports/deck-tree';
import { attempt, Failure, invalid } from '@/core/failure';
import { groupBy } from '@/core/lists';
import type { ParsedFile } from '@/text/note-files/parsed';
import type { ReadFile, RowDrafts } from '../row-drafts';
import type { CardPairs } from './card-pairs';
import type { Card } from './folder-cards';
import { isAsLinked } from './folder-record';
import { type LinkedNote, textsOf } from './linked-notes';

export type FolderOptions = Omit<ReadFile, 'parsed'>;

const MAY_SHOW_MEDIA = /!\[|<img/i;
const NO_FILE: ParsedFile = {
  rows: [],
  problems: [],
  unusedLines: [],
  detected: {},
  format: 'markdown',
};

/** Converts the cards that may differ from their notes. Gives why some make no note. */
export async function makeDrafts(
  pairs: CardPairs,
  options: FolderOptions,
  tree: DeckTree,
  rowDrafts: RowDrafts,
): Promise<Map<Card, Failure>> {
  const { mapRows } = await import('../row-mapper.js');
  const failures = new Map<Card, Failure>();
  const changed = pairs.cards.filter((card) => mayDiffer(card, pairs.linkOf.get(card)));
  const mapped = [...groupBy(changed, ({ file }) => file)].flatMap(([file, cards]) => {
    // In place of its line, each row has its place among these cards.
    const rows = cards.map(({ row }, line) => ({
      ...row,
      line,
      deck: undefined,
      guid: undefined,
    }));
    const parsed = { ...(file.parsed as ParsedFile), rows };
    const result = attempt(() => mapRows({ ...options, parsed }, () => undefined));
    if (result instanceof Failure) {
      for (const card of cards) failures.set(card, result);
      return [];
    }
    for (const { line, reason } of result.problems)
      failures.set(cards[line] as Card, invalid(reason));
    return result.mapped.map((row) => {
      const card = cards[row.row.line] as Card;
      return { ...row, card, path: file.path, tags: [...(parsed.tags ?? []), ...row.tags] };
    });
  });
  const drafts = await rowDrafts.ofMapped(mapped, { ...options, parsed: NO_FILE }, tree);
  mapped.forEach(({ card }, index) => {
    const draft = drafts[index];
    if (draft instanceof Failure) failures.set(card, draft);
    else card.draft = draft;
  });
  return failures;
}

/** A picture can change while the Markdown that names it does not. */
function mayDiffer({ hashes, row }: Card, one: LinkedNote | undefined): boolean {
  if (one?.link.card !== hashes.card) return true;
  if (one.link.keepsAnki) return false;
  if (!one.note || !isAsLinked(one.link, textsOf(one.note))) return true;
  return row.fields.some(({ text }) => MAY_SHOW_MEDIA.test(text));
}
