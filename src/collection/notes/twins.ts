import { Injectable } from '@nestjs/common';
import { Capabilities } from '@/anki/capabilities';
import { inChunks } from '@/anki/chunks';
import { AnkiClient } from '@/anki/client';
import type { NoteType } from '@/anki/replies';
import { asStored } from '@/content/fields';
import { duplicatesOf } from '@/content/search';
import { groupBy } from '@/core/lists';
import { holdsFields, NoteReader } from './note-reader';

const LABEL = 'Looking for duplicates';

export interface Draft {
  type: NoteType;
  fields: Record<string, string>;
}

/** A note's twins are the notes of its type that Anki counts as having its first field. */
@Injectable()
export class Twins {
  constructor(
    private readonly anki: AnkiClient,
    private readonly capabilities: Capabilities,
    private readonly notes: NoteReader,
  ) {}

  /** For each draft, oldest first. */
  async of(drafts: readonly Draft[]): Promise<number[][]> {
    if (drafts.length === 0) return [];
    if (!(await this.capabilities.has('engine.findTwins'))) {
      return inChunks(drafts, { first: 250, label: LABEL }, (chunk) =>
        Promise.all(
          chunk.map((draft) => this.notes.find(duplicatesOf(draft.type.id, firstFieldOf(draft)))),
        ),
      );
    }
    const twins = new Map<Draft, number[]>();
    for (const [noteTypeId, group] of groupBy(drafts, ({ type }) => type.id)) {
      const found = await inChunks(group, { first: 5000, label: LABEL }, (chunk) =>
        this.anki.call('engine.findTwins', { noteTypeId, texts: chunk.map(firstFieldOf) }),
      );
      group.forEach((draft, index) => twins.set(draft, found[index] ?? []));
    }
    return drafts.map((draft) => twins.get(draft) ?? []);
  }

  /** For additions whose ids never reached us: the note with that very text that was not there before. */
  async identify(
    lost: readonly (Draft & { twins: number[] })[],
    otherNotes: number[],
  ): Promise<(number | undefined)[]> {
    const lookalikes = await this.of(lost);
    const notes = await this.notes.read(lookalikes.flat());
    const claimed = new Set(otherNotes);
    return lost.map(({ twins, fields }, index) => {
      const noteId = lookalikes[index]?.find(
        (id) => !twins.includes(id) && !claimed.has(id) && holdsFields(notes.get(id), fields),
      );
      if (noteId) claimed.add(noteId);
      return noteId;
    });
  }
}

export function firstFieldOf({ type, fields }: Draft): string {
  return asStored(fields[type.fields[0] ?? ''] ?? '');
}
