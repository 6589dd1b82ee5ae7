import { Injectable } from '@nestjs/common';
import { fold, suggest } from '@/content/names';
import { cleanTags, isUnder, lackedBy, renamed, sameTags, withoutTags } from '@/content/tags';
import { invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { unique } from '@/core/lists';
import { counted } from '@/core/numbers';
import { type NoteSelection, Selector } from '../selector';
import type { TagsChange, UnusedTagsChange } from '../write/change';
import { WriteRoad } from '../write/write-road';
import { TagReader } from './tag-reader';

type TagRequest = NoteSelection & { tags: string[] };

interface Renaming {
  tagToReplace: string;
  replaceWithTag: string;
}

@Injectable()
export class Tagging {
  constructor(
    private readonly selector: Selector,
    private readonly tags: TagReader,
    private readonly road: WriteRoad,
  ) {}

  async add(request: TagRequest): Promise<{ notesAffected: number; tagsAdded: string[] }> {
    const tags = someTags(request.tags);
    const changes = await this.retag(request, `Add the tags ${tags.join(' ')}`, (held) => [
      ...held,
      ...tags,
    ]);
    const tagsAdded = unique(changes.flatMap(({ before, after }) => lackedBy(before, after)));
    return { notesAffected: changes.length, tagsAdded };
  }

  async remove(request: TagRequest): Promise<{ notesAffected: number; tagsRemoved: string[] }> {
    const tags = someTags(request.tags);
    const changes = await this.retag(
      request,
      `Remove the tags ${tags.join(' ')}`,
      (held) => withoutTags(held, tags),
      tags,
    );
    const tagsRemoved = unique(changes.flatMap(({ before, after }) => lackedBy(after, before)));
    return { notesAffected: changes.length, tagsRemoved };
  }

  async replace(request: NoteSelection & Renaming): Promise<Renaming & { notesAffected: number }> {
    const [from] = someTags([request.tagToReplace]);
    const [to] = someTags([request.replaceWithTag]);
    if (fold(from) === fold(to)) {
      throw invalid(
        `To Anki, "${from}" and "${to}" are one tag.`,
        'To change its letter case: rename it to something else, call clearUnusedTags, and rename it again.',
      );
    }
    const changes = await this.retag(
      request,
      `Rename the tag ${from} to ${to}`,
      (held) => held.map((tag) => renamed(tag, from, to)),
      [from],
    );
    return { notesAffected: changes.length, tagToReplace: from, replaceWithTag: to };
  }

  async clearUnused(dryRun?: boolean): Promise<{ removed: number; tags: string[] }> {
    const { tags } = await this.road.runWhole(
      async () => {
        const [listed, used] = await Promise.all([this.tags.all(), this.tags.inUse()]);
        const tags = lackedBy(used, listed);
        const removal: UnusedTagsChange = { kind: 'unusedTags', before: tags, after: [] };
        return {
          summary: `Clear ${counted(tags.length, 'unused tag')}`,
          changes: tags.length > 0 ? [removal] : [],
          tags,
        };
      },
      { dryRun },
    );
    return { removed: tags.length, tags };
  }

  /** `sought` are the tags that the caller expects to exist. */
  private async retag(
    selection: NoteSelection,
    summary: string,
    edit: (held: string[]) => string[],
    sought: string[] = [],
  ): Promise<TagsChange[]> {
    const { changes } = await this.road.runWhole(async () => {
      const [notes, listed] = await Promise.all([this.selector.notes(selection), this.tags.all()]);
      for (const tag of sought.filter((one) => !listed.some((known) => isUnder(known, one)))) {
        currentJob().warn(`There is no tag "${tag}". ${suggest(tag, listed)}`);
      }
      // Anki keeps one spelling of each tag.
      const spellings = new Map(listed.map((tag) => [fold(tag), tag]));
      const changes = notes.flatMap(({ noteId, tags: before }): TagsChange[] => {
        const after = unique(edit(before).map((tag) => spellings.get(fold(tag)) ?? tag));
        return sameTags(before, after) ? [] : [{ kind: 'tags', noteId, before, after }];
      });
      return { summary: `${summary} on ${counted(changes.length, 'note')}`, changes };
    }, selection);
    return changes;
  }
}

function someTags(given: string[]): [string, ...string[]] {
  const [first, ...rest] = cleanTags(given);
  if (first === undefined) throw invalid('No tag is given.');
  return [first, ...rest];
}
