import { Injectable } from '@nestjs/common';
import { inChunks } from '@/anki/chunks';
import type { NoteInfo } from '@/anki/replies';
import { preview } from '@/content/clip';
import { identityOf } from '@/content/fields';
import { matchName } from '@/content/names';
import { readableText } from '@/content/readable';
import { type Entry, haveSameAnswers, looseKey, nearGroups } from '@/content/similarity';
import { groupBy, pageOf, type Paging, unique } from '@/core/lists';
import { CardReader } from '../cards/card-reader';
import { DeckReader } from '../decks/deck-reader';
import { explainNoMatch } from '../search-hints';
import { fieldTexts, ShownTexts } from '../shown-texts';
import { fieldsOf, NoteReader, requireFields } from './note-reader';

interface Request extends Paging {
  query?: string;
  field?: string;
  near?: boolean;
}

/** More would not fit in a result. */
const MOST_GROUPS = 200;
const NOTES_SHOWN = 20;

interface ShownNote {
  noteId: number;
  front: string;
  back: string;
  deck: string;
  reviews: number;
}

interface Groups {
  groups: { text: string; noteIds: number[]; notes: ShownNote[] }[];
  count: number;
  hasMore: boolean;
  hint?: string;
}

/** The compared field of a note. Notes with the same `exact` are duplicates to Anki. */
interface Compared {
  noteId: number;
  html: string;
  exact: string;
}

@Injectable()
export class DuplicateSearch {
  constructor(
    private readonly notes: NoteReader,
    private readonly cards: CardReader,
    private readonly decks: DeckReader,
    private readonly shown: ShownTexts,
  ) {}

  async find({ query = '', field, near, limit, offset }: Request): Promise<Groups> {
    const ids = await this.notes.find(query);
    const texts = await this.read(ids, field);
    const equal = [...groupBy(texts, ({ exact }) => exact).values()];
    const all = (near ? await this.joinNear(equal, field) : equal).filter(
      ({ length }) => length > 1,
    );
    const { page, hasMore } = pageOf(all, { limit: Math.min(limit, MOST_GROUPS), offset });
    const shown = await this.describe(page.flatMap((group) => group.slice(0, NOTES_SHOWN)));
    const isCut = page.some(({ length }) => length > NOTES_SHOWN);
    const cutHint = `notes has the first ${NOTES_SHOWN} of a group, and noteIds all of it.`;
    return {
      groups: page.map((group) => ({
        // Near texts are shown side by side, since they may differ for a reason.
        text: unique(group.slice(0, 10).map(({ html }) => previewOf([html])))
          .slice(0, 3)
          .join(' ≈ '),
        noteIds: group.map(({ noteId }) => noteId),
        notes: group.flatMap(({ noteId }) => shown.get(noteId) ?? []),
      })),
      count: all.length,
      hasMore: hasMore || isCut,
      hint: isCut
        ? cutHint
        : ids.length === 0
          ? await explainNoMatch(query, this.decks)
          : undefined,
    };
  }

  /** Only the one field is kept of each note, since a collection's full text can be very large. */
  private async read(ids: number[], field?: string): Promise<Compared[]> {
    const names = new Set<string>();
    const texts = await inChunks(ids, { first: 2000, label: 'Reading notes' }, async (chunk) =>
      [...(await this.notes.read(chunk)).values()].flatMap((note) => {
        Object.keys(note.fields).forEach((name) => names.add(name));
        const html = entryOf(note, field).question;
        const exact = identityOf(html).trim();
        return exact ? { noteId: note.noteId, html, exact } : [];
      }),
    );
    if (field !== undefined && ids.length > 0) requireFields([field], [...names]);
    return texts;
  }

  /** Joins groups of equal texts that are near each other and have the same answers. */
  private async joinNear(equal: Compared[][], field?: string): Promise<Compared[][]> {
    const keyed = equal.map((group) => {
      const { html, exact } = group[0] as Compared;
      return { group, key: looseKey(html) || exact };
    });
    const leaders = nearGroups(unique(keyed.map(({ key }) => key)));
    const families = [...groupBy(keyed, ({ key }) => leaders.get(key)).values()].map((family) =>
      family.map(({ group }) => group),
    );
    const candidates = families.filter(({ length }) => length > 1).flat(2);
    const notes = await this.notes.read(candidates.map(({ noteId }) => noteId));
    const entriesOf = (group: Compared[]): Entry[] =>
      group.slice(0, NOTES_SHOWN).flatMap(({ noteId }) => {
        const note = notes.get(noteId);
        return note ? entryOf(note, field) : [];
      });

    return families.flatMap((family) => {
      const joined: { members: Compared[]; entries: Entry[] }[] = [];
      for (const members of family) {
        const entries = entriesOf(members);
        const alike = joined.find((other) =>
          other.entries.some((one) => entries.some((entry) => haveSameAnswers(one, entry))),
        );
        if (alike) alike.members = [...alike.members, ...members];
        else joined.push({ members, entries });
      }
      return joined.map(({ members }) => members.toSorted((a, b) => a.noteId - b.noteId));
    });
  }

  /** What a person needs to choose which note of a group to keep. */
  private async describe(members: Compared[]): Promise<Map<number, ShownNote>> {
    const notes = [...(await this.notes.read(members.map(({ noteId }) => noteId))).values()];
    for (const note of notes) this.shown.rememberIfNew(fieldTexts(note));
    const cardIds = notes.flatMap(({ cards }) => cards);
    const [deckOf, logs] = await Promise.all([
      this.cards.deckNames(cardIds),
      this.cards.logs(cardIds),
    ]);
    return new Map(
      notes.map((note) => {
        const { noteId, cards } = note;
        const [first = '', ...rest] = fieldsOf(note).values();
        const reviews = cards.flatMap((id) => logs.get(id) ?? []).filter(({ ease }) => ease > 0);
        const deck = deckOf.get(cards[0] ?? 0) ?? '';
        return [
          noteId,
          {
            noteId,
            front: previewOf([first]),
            back: previewOf(rest),
            deck,
            reviews: reviews.length,
          },
        ];
      }),
    );
  }
}

function previewOf(fields: string[]): string {
  return preview(fields.map((html) => readableText(html)));
}

function entryOf(note: NoteInfo, field?: string): Entry {
  const fields = fieldsOf(note);
  const names = [...fields.keys()];
  const name = field === undefined ? names[0] : matchName(field, names);
  // A number in the first field is a serial number, and no answer.
  const others = names.filter(
    (other, at) => other !== name && (at > 0 || !/^\d+$/.test(fields.get(other) ?? '')),
  );
  return {
    question: fields.get(name ?? '') ?? '',
    answers: others.map((other) => fields.get(other) ?? ''),
  };
}
