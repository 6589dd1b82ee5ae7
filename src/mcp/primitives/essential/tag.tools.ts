import { McpController } from '@rekog/mcp-nest';
import { z } from 'zod';
import { TagReader } from '@/collection/tags/tag-reader';
import { Tagging } from '@/collection/tags/tagging';
import { AnkiTool, declareTool, type Input, out, type Output, param } from '../../kit';

const getTags = declareTool({
  name: 'getTags',
  description: 'List tags.',
  toolset: 'tags',
  effect: 'read',
  input: {
    pattern: z.string().optional(),
    deck: param.name.optional(),
    limit: param.limit(300, 5000),
    offset: param.offset,
  },
  output: { tags: out.names, total: out.number, hasMore: out.flag, filtered: out.flag.optional() },
  lists: ['tags'],
});

const addTags = declareTool({
  name: 'addTags',
  description: 'Tag notes.',
  toolset: 'tags',
  core: true,
  effect: 'write',
  idempotent: true,
  input: { tags: param.tags, ...param.noteSelection },
  output: { notesAffected: out.number, tagsAdded: out.names },
  lists: ['tagsAdded'],
});

const removeTags = declareTool({
  name: 'removeTags',
  description: 'Remove tags, with their child tags, from notes.',
  toolset: 'tags',
  effect: 'write',
  destructive: true,
  idempotent: true,
  input: { tags: param.tags, ...param.noteSelection },
  output: { notesAffected: out.number, tagsRemoved: out.names },
  lists: ['tagsRemoved'],
});

const replaceTags = declareTool({
  name: 'replaceTags',
  description: 'Rename a tag, with its child tags, on notes.',
  toolset: 'tags',
  effect: 'write',
  destructive: true,
  input: { tagToReplace: param.name, replaceWithTag: param.name, ...param.noteSelection },
  output: { notesAffected: out.number, tagToReplace: out.text, replaceWithTag: out.text },
});

const clearUnusedTags = declareTool({
  name: 'clearUnusedTags',
  description: 'Drop tags that no note has.',
  toolset: 'tags',
  effect: 'write',
  destructive: true,
  idempotent: true,
  input: { dryRun: param.flag },
  output: { removed: out.number, tags: out.names },
  lists: ['tags'],
});

@McpController()
export class TagTools {
  constructor(
    private readonly tags: TagReader,
    private readonly tagging: Tagging,
  ) {}

  @AnkiTool(getTags)
  list(input: Input<typeof getTags>): Output<typeof getTags> {
    return this.tags.list(input);
  }

  @AnkiTool(addTags)
  add(input: Input<typeof addTags>): Output<typeof addTags> {
    return this.tagging.add(input);
  }

  @AnkiTool(removeTags)
  remove(input: Input<typeof removeTags>): Output<typeof removeTags> {
    return this.tagging.remove(input);
  }

  @AnkiTool(replaceTags)
  replace(input: Input<typeof replaceTags>): Output<typeof replaceTags> {
    return this.tagging.replace(input);
  }

  @AnkiTool(clearUnusedTags)
  clearUnused({ dryRun }: Input<typeof clearUnusedTags>): Output<typeof clearUnusedTags> {
    return this.tagging.clearUnused(dryRun);
  }
}
