import { Injectable } from '@nestjs/common';
import { NotePort } from '@/anki/ports/notes';
import { WriteRunner } from '@/changes/write-runner';
import { invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { unique } from '@/core/lists';
import { counted } from '@/core/numbers';
import { type InputOf, out, type OutputOf, param } from '@/features/schemas';
import { type NoteSelection, Selector } from '@/features/selection/selector';
import { foldCase, suggest } from '@/text/names';
import { cleanTags, isUnder, missingTags, renameTag, sameTags, withoutTags } from '@/text/tags';
import type { TagsChange } from './tags.change';
import type { UnusedTagsChange } from './unused-tags.change';

export const addTagsInput = { tags: param.tags, ...param.noteSelection };
export const addTagsOutput = { notesAffected: out.number, tagsAdded: out.names };

export const removeTagsInput = { tags: param.tags, ...param.noteSelection };
export const removeTagsOutput = { notesAffected: out.number, tagsRemoved: out.names };

export const replaceTagsInput = {
  tagToReplace: param.name,
  replaceWithTag: param.name,
  ...param.noteSelection,
};
export const replaceTagsOutput = {
  notesAffected: out.number,
  tagToReplace: out.text,
  replaceWithTag: out.text,
};

@Injectable()
export class Tagging {
  constructor(
    private readonly selector: Selector,
    private readonly notes: NotePort,
    private readonly runner: WriteRunner,
  ) {}

  async add(request: InputOf<typeof addTagsInput>): Promise<OutputOf<typeof addTagsOutput>> {
    const tags = requireTags(request.tags);
    const summary = `Add the tags ${tags.join(' ')}`;
    const changes = await this.retag(request, summary, (existing) => [...existing, ...tags]);
    const tagsAdded = unique(changes.flatMap(({ before, after }) => missingTags(before, after)));
    return { notesAffected: changes.length, tagsAdded };
  }

  async remove(
    request: InputOf<typeof removeTagsInput>,
  ): Promise<OutputOf<typeof removeTagsOutput>> {
    const tags = requireTags(request.tags);
    const summary = `Remove the tags ${tags.join(' ')}`;
    const changes = await this.retag(
      request,
      summary,
      (existing) => withoutTags(existing, tags),
      tags,
    );
    const tagsRemoved = unique(changes.flatMap(({ before, after }) => missingTags(after, before)));
    return { notesAffected: changes.length, tagsRemoved };
  }

  async replace(
    request: InputOf<typeof replaceTagsInput>,
  ): Promise<OutputOf<typeof replaceTagsOutput>> {
    const [from] = requireTags([request.tagToReplace]);
    const [to] = requireTags([request.replaceWithTag]);
    if (foldCase(from) === foldCase(to)) {
      throw invalid(
        `To Anki, "${from}" and "${to}" are one tag.`,
        'To change its letter case: rename it to something else, call clearUnusedTags, and rename it again.',
      );
    }
    const changes = await this.retag(
      request,
      `Rename the tag ${from} to ${to}`,
      (existing) => existing.map((tag) => renameTag(tag, from, to)),
      [from],
    );
    return { notesAffected: changes.length, tagToReplace: from, replaceWithTag: to };
  }

  async clearUnused(dryRun?: boolean): Promise<{ removed: number; tags: string[] }> {
    const { tags } = await this.runner.runOrThrow(
      async () => {
        const [listed, used] = await Promise.all([this.notes.tags(), this.notes.tagsInUse()]);
        const tags = missingTags(used, listed);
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

  /** Warns of each tag in `expected` that the collection does not have. */
  private async retag(
    selection: NoteSelection,
    summary: string,
    edit: (existing: string[]) => string[],
    expected: string[] = [],
  ): Promise<TagsChange[]> {
    const { changes } = await this.runner.runOrThrow(async () => {
      const [notes, listed] = await Promise.all([
        this.selector.notes(selection),
        this.notes.tags(),
      ]);
      for (const tag of expected.filter((one) => !listed.some((known) => isUnder(known, one)))) {
        currentJob().warn(`There is no tag "${tag}". ${suggest(tag, listed)}`);
      }
      // Anki keeps one spelling of each tag.
      const spellings = new Map(listed.map((tag) => [foldCase(tag), tag]));
      const changes = notes.flatMap(({ noteId, tags: before }): TagsChange[] => {
        const after = unique(edit(before).map((tag) => spellings.get(foldCase(tag)) ?? tag));
        return sameTags(before, after) ? [] : [{ kind: 'tags', noteId, before, after }];
      });
      return { summary: `${summary} on ${counted(changes.length, 'note')}`, changes };
    }, selection);
    return changes;
  }
}

function requireTags(given: string[]): [string, ...string[]] {
  const [first, ...rest] = cleanTags(given);
  if (first === undefined) throw invalid('No tag is given.');
  return [first, ...rest];
}
