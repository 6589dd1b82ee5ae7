import { Injectable } from '@nestjs/common';
import { AnkiClient } from '@/anki/client';
import { lackedBy, sameTags, withoutTags } from '@/content/tags';
import { NoteReader } from '../../notes/note-reader';
import type { TagsChange } from '../change';
import { notesOf, sendInGroups, type Writer } from '../writer';

@Injectable()
export class TagsWriter implements Writer<TagsChange> {
  readonly pace = { first: 100, label: 'Tagging notes' };

  constructor(
    private readonly anki: AnkiClient,
    private readonly notes: NoteReader,
  ) {}

  send(changes: TagsChange[]): Promise<unknown>[] {
    return sendInGroups(
      changes,
      (change) => JSON.stringify(editOf(change)),
      (group, first) => {
        const notes = notesOf(group);
        const { remove, add } = editOf(first);
        return Promise.all([
          remove && this.anki.call('removeTags', { notes, tags: remove }),
          add && this.anki.call('addTags', { notes, tags: add }),
        ]);
      },
    );
  }

  async readBack(changes: TagsChange[]): Promise<(true | undefined)[]> {
    const notes = await this.notes.read(notesOf(changes));
    // Somebody else's tags may have come or gone too.
    return changes.map(({ noteId, before, after }) => {
      const now = notes.get(noteId)?.tags;
      if (!now || lackedBy(now, lackedBy(before, after)).length > 0) return undefined;
      return sameTags(now, lackedBy(lackedBy(after, before), now)) || undefined;
    });
  }
}

/** Removing a tag sweeps its children away, so those that should stay are added again. */
function editOf({ before, after }: TagsChange): { remove: string; add: string } {
  const remove = lackedBy(after, before);
  const left = withoutTags(before, remove);
  return { remove: remove.join(' '), add: lackedBy(left, after).join(' ') };
}
