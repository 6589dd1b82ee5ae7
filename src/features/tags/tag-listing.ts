import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { AuditPort } from '@/anki/ports/audit';
import { DeckPort } from '@/anki/ports/decks';
import { NotePort } from '@/anki/ports/notes';
import { chunksOf } from '@/core/chunks';
import { Failure } from '@/core/failure';
import { pageOf } from '@/core/lists';
import { type InputOf, out, type OutputOf, param } from '@/features/schemas';
import { globMatcher, suggest } from '@/text/names';
import { escapeName, inDecks } from '@/text/search';
import { isUnder } from '@/text/tags';
import { type TagNode, TagTree } from './tag-tree';

export const getTagsInput = {
  pattern: z.string().optional(),
  deck: param.name.optional(),
  under: param.name.optional().describe('Only this tag and those below it'),
  depth: z.int().min(1).optional().describe('Levels to show, from the top or below under'),
  withCounts: param.flag.describe('Notes per tag, child tags included'),
  limit: param.limit(300, 5000),
  offset: param.offset,
};
const countedTag = z.object({ tag: out.text, notes: out.number, children: out.number.optional() });
export const getTagsOutput = {
  tags: z.array(z.union([out.text, countedTag])),
  total: out.number,
  hasMore: out.flag,
  filtered: out.flag.optional(),
};

type Request = InputOf<typeof getTagsInput>;
type Listed = OutputOf<typeof getTagsOutput>;

const levelsOf = (tag: string): number => tag.split('::').length;

@Injectable()
export class TagListing {
  constructor(
    private readonly notes: NotePort,
    private readonly decks: DeckPort,
    private readonly reader: AuditPort,
  ) {}

  async list(request: Request): Promise<Listed> {
    const { pattern, deck, under, depth, withCounts } = request;
    const search = deck === undefined ? '' : inDecks((await this.decks.tree()).family(deck));
    const matches = globMatcher(pattern ?? '');
    const tags: Listed['tags'] =
      under || depth || withCounts
        ? (await this.tree(request, search))
            .filter(({ tag }) => matches(tag))
            .map((node) =>
              withCounts ? { ...node, children: node.children || undefined } : node.tag,
            )
        : (await (search ? this.notes.tagsInUse(search) : this.notes.tags()))
            .filter(matches)
            .sort(new Intl.Collator('en').compare);
    const { page, hasMore } = pageOf(tags, request);
    const filtered = Boolean(pattern || deck || under || depth) || undefined;
    return { tags: page, total: tags.length, hasMore, filtered };
  }

  private async tree({ under, depth, withCounts }: Request, search: string): Promise<TagNode[]> {
    const all = new TagTree();
    for (const tag of await this.notes.tags()) all.add(tag);
    const root = under === undefined ? undefined : rootIn(all, under);

    // A deck has only the tags that its notes have.
    const tree = search ? new TagTree() : all;
    if (search || withCounts) {
      // The stars keep a name such as "none" from being a keyword.
      const tagged = root ? `"tag:*${escapeName(root)}*"` : '-tag:none';
      const ids = await this.notes.find(`${search} ${tagged}`);
      for (const chunk of chunksOf(ids, { first: 2000, label: 'Counting tags' }))
        for (const tags of await this.reader.tags(chunk)) tree.addNote(tags);
    }
    const deepest = (root ? levelsOf(root) : 0) + (depth ?? Infinity);
    return tree
      .nodes()
      .filter(({ tag }) => levelsOf(tag) <= deepest && (!root || isUnder(tag, root)));
  }
}

/** The tag as Anki spells it. */
function rootIn(tree: TagTree, under: string): string {
  const root = tree.find(under.replace(/::\*?$/, ''));
  if (root) return root.tag;
  const names = tree.nodes().map(({ tag }) => tag);
  throw new Failure('notFound', `There is no tag "${under}".`, suggest(under, names));
}
