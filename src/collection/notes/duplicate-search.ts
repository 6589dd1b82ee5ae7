import { Injectable } from '@nestjs/common';
import { inChunks } from '@/anki/chunks';
import { preview } from '@/content/clip';
import { identityOf } from '@/content/fields';
import { matchName } from '@/content/names';
import { readableText } from '@/content/readable';
import { looseKey, nearGroups } from '@/content/similarity';
import { groupBy, pageOf, type Paging, unique } from '@/core/lists';
import { DeckReader } from '../decks/deck-reader';
import { explainNoMatch } from '../search-hints';
import { fieldsOf, NoteReader, requireFields } from './note-reader';

interface Request extends Paging {
  query?: string;
  field?: string;
  near?: boolean;
}

interface Groups {
  groups: { text: string; noteIds: number[] }[];
  count: number;
  hasMore: boolean;
  hint?: string;
}

@Injectable()
export class DuplicateSearch {
  constructor(
    private readonly notes: NoteReader,
    private readonly decks: DeckReader,
  ) {}

  async find({ query = '', field, near, ...paging }: Request): Promise<Groups> {
    const ids = await this.notes.find(query);
    const names = new Set<string>();
    // Only the one field is kept of each note, since a collection's full text can be very large.
    const texts = await inChunks(ids, { first: 2000, label: 'Reading notes' }, async (chunk) =>
      [...(await this.notes.read(chunk)).values()].flatMap((note) => {
        const fields = fieldsOf(note);
        const own = [...fields.keys()];
        own.forEach((name) => names.add(name));
        const html = fields.get((field === undefined ? own[0] : matchName(field, own)) ?? '') ?? '';
        const exact = identityOf(html).trim();
        return exact ? { noteId: note.noteId, html, key: (near && looseKey(html)) || exact } : [];
      }),
    );
    if (field !== undefined && ids.length > 0) requireFields([field], [...names]);

    const leaders = near ? nearGroups(unique(texts.map(({ key }) => key))) : undefined;
    const all = [...groupBy(texts, ({ key }) => leaders?.get(key) ?? key).values()].filter(
      (group) => group.length > 1,
    );
    const { page, hasMore } = pageOf(all, paging);
    return {
      groups: page.map((group) => ({
        // Near texts are shown side by side, since they may differ for a reason.
        text: unique(group.slice(0, 10).map(({ html }) => preview([readableText(html)])))
          .slice(0, 3)
          .join(' ≈ '),
        noteIds: group.map(({ noteId }) => noteId),
      })),
      count: all.length,
      hasMore,
      hint: ids.length === 0 ? await explainNoMatch(query, this.decks) : undefined,
    };
  }
}
