import { McpController } from '@rekog/mcp-nest';
import { out, param } from '@/features/schemas';
import { getTagsInput, getTagsOutput, TagListing } from '@/features/tags/tag-listing';
import {
  addTagsInput,
  addTagsOutput,
  removeTagsInput,
  removeTagsOutput,
  replaceTagsInput,
  replaceTagsOutput,
  Tagging,
} from '@/features/tags/tagging';
import { AnkiTool, declareTool, type Input, type Output } from '../../kit';

const getTags = declareTool({
  name: 'getTags',
  description:
    'List tags. With under, depth or withCounts: as a tree, each parent before its children.',
  toolset: 'tags',
  effect: 'read',
  input: getTagsInput,
  output: getTagsOutput,
  lists: ['tags'],
});

const addTags = declareTool({
  name: 'addTags',
  description: 'Tag notes.',
  toolset: 'tags',
  core: true,
  effect: 'write',
  idempotent: true,
  input: addTagsInput,
  output: addTagsOutput,
  lists: ['tagsAdded'],
});

const removeTags = declareTool({
  name: 'removeTags',
  description: 'Remove tags, with their child tags, from notes.',
  toolset: 'tags',
  effect: 'write',
  destructive: true,
  idempotent: true,
  input: removeTagsInput,
  output: removeTagsOutput,
  lists: ['tagsRemoved'],
});

const replaceTags = declareTool({
  name: 'replaceTags',
  description: 'Rename a tag, with its child tags, on notes.',
  toolset: 'tags',
  effect: 'write',
  destructive: true,
  input: replaceTagsInput,
  output: replaceTagsOutput,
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
    private readonly tags: TagListing,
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
