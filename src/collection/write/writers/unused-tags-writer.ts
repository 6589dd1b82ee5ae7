import { Injectable } from '@nestjs/common';
import { AnkiClient } from '@/anki/client';
import { lackedBy } from '@/content/tags';
import { NoteReader } from '../../notes/note-reader';
import type { UnusedTagsChange } from '../change';
import type { Writer } from '../writer';

@Injectable()
export class UnusedTagsWriter implements Writer<UnusedTagsChange> {
  readonly pace = { first: 1, label: 'Changing the list of tags' };

  constructor(
    private readonly anki: AnkiClient,
    private readonly notes: NoteReader,
  ) {}

  send(changes: UnusedTagsChange[]): Promise<unknown>[] {
    return changes.map(({ after }) =>
      after.length > 0 ? this.list(after) : this.anki.call('clearUnusedTags'),
    );
  }

  async readBack(changes: UnusedTagsChange[]): Promise<(true | undefined)[]> {
    const listed = await this.anki.call('getTags');
    return changes.map(
      ({ before, after }) =>
        (lackedBy(listed, before).length === before.length &&
          lackedBy(listed, after).length === 0) ||
        undefined,
    );
  }

  /** Anki lists a tag once any note has had it. */
  private async list(unused: string[]): Promise<unknown> {
    const tagged = { notes: (await this.notes.find('deck:*')).slice(-1), tags: unused.join(' ') };
    return Promise.all([this.anki.call('addTags', tagged), this.anki.call('removeTags', tagged)]);
  }
}
