import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { NoteInfo } from '@/anki/client/actions/replies';
import { CardPort } from '@/anki/ports/cards';
import { DeckPort } from '@/anki/ports/decks';
import { fieldsOf, NotePort } from '@/anki/ports/notes';
import { StatsPort } from '@/anki/ports/stats';
import { fieldTexts, ShownTexts } from '@/changes/shown-texts';
import { groupBy, pageOf, unique } from '@/core/lists';
import { type InputOf, out, type OutputOf, param } from '@/features/schemas';
import { explainNoMatch } from '@/features/selection/search-hints';
import { preview } from '@/text/clip';
import { duplicateKey } from '@/text/fields';
import { matchName } from '@/text/names';
import { readableText } from '@/text/readable';
import { type ComparedNote, haveSameAnswers, looseKey, nearGroups } from '@/text/similarity';
import { requireFields } from './field-selection';

/** More groups would not fit in a result. */
const MOST_GROUPS = 200;
const NOTES_SHOWN = 20;

const listedNote = z.object({
  noteId: out.number,
  front: out.text,
  back: out.text,
  deck: out.text,
  reviews: out.number,
});

export const findDuplicatesInput = {
  query: param.search,
  field: param.name.optional(),
  near: param.flag,
  limit: param.limit(50, 1000),
  offset: param.offset,
};
export const findDuplicatesOutput = {
  groups: z.array(z.object({ text: out.text, noteIds: out.ids, notes: z.array(listedNote) })),
  count: out.number,
  hasMore: out.flag,
};

/** The compared field of a note. Notes with the same `exact` are duplicates to Anki. */
interface Compared {
  noteId: number;
  html: string;
  exact: string;
}

@Injectable()
export class DuplicateSearch {
  constructor(
    private readonly notes: NotePort,
    private readonly cards: CardPort,
    private readonly decks: DeckPort,
    private readonly stats: StatsPort,
    private readonly shownTexts: ShownTexts,
  ) {}

  async find(
    request: InputOf<typeof findDuplicatesInput>,
  ): Promise<OutputOf<typeof findDuplicatesOutput>> {
    const { query = '', field, near, limit, offset } = request;
    const ids = await this.notes.find(query);
    const texts = await this.read(ids, field);
    const equal = [...groupBy(texts, ({ exact }) => exact).values()];
    const all = (near ? await this.joinNear(equal, field) : equal)
      .filter(({ length }) => length > 1)
      .sort(byOldestNote);
    const { page, hasMore } = pageOf(all, { limit: Math.min(limit, MOST_GROUPS), offset });
    const listed = await this.describe(page.flatMap((group) => group.slice(0, NOTES_SHOWN)));
    const isCut = page.some(({ length }) => length > NOTES_SHOWN);
    const cutHint = `notes has the first ${NOTES_SHOWN} of a group, and noteIds all of it.`;
    const noMatchHint = ids.length === 0 ? await explainNoMatch(query, this.decks) : undefined;
    return {
      groups: page.map((group) => ({
        // Shows up to three spellings, since the difference may be intended.
        text: unique(group.slice(0, 10).map(({ html }) => previewOf([html])))
          .slice(0, 3)
          .join(' ≈ '),
        noteIds: group.map(({ noteId }) => noteId),
        notes: group.flatMap(({ noteId }) => listed.get(noteId) ?? []),
      })),
      count: all.length,
      hasMore: hasMore || isCut,
      hint: isCut ? cutHint : noMatchHint,
    };
  }

  /** Only the one field is kept of each note, since a collection's full text can be very large. */
  private async read(ids: number[], field?: string): Promise<Compared[]> {
    const names = new Set<string>();
    const fields = await this.stats.fieldOfEach(ids, (own) => {
      own.forEach((name) => names.add(name));
      return field === undefined ? 0 : own.indexOf(matchName(field, own) ?? '');
    });
    if (field !== undefined && ids.length > 0) requireFields([field], [...names]);
    return fields
      .map(([noteId, html]) => ({ noteId, html, exact: duplicateKey(html).trim() }))
      .filter(({ exact }) => exact);
  }

  /** Merges groups whose texts are similar and whose notes have the same answers. */
  private async joinNear(equal: Compared[][], field?: string): Promise<Compared[][]> {
    const byKey = groupBy(equal, ([first]) => looseKey(first?.html ?? '') || (first?.exact ?? ''));
    for (const [key, leader] of nearGroups([...byKey.keys()])) {
      byKey.get(leader)?.push(...(byKey.get(key) ?? []));
      byKey.delete(key);
    }
    const clusters = [...byKey.values()];
    const candidates = clusters.filter(({ length }) => length > 1).flat(2);
    const notes = await this.notes.read(candidates.map(({ noteId }) => noteId));
    const entriesOf = (group: Compared[]): ComparedNote[] =>
      group.slice(0, NOTES_SHOWN).flatMap(({ noteId }) => {
        const note = notes.get(noteId);
        return note ? entryOf(note, field) : [];
      });

    return clusters.flatMap((cluster) => {
      if (cluster.length === 1) return cluster;
      const joined: { members: Compared[]; entries: ComparedNote[] }[] = [];
      for (const members of cluster.sort(byOldestNote)) {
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
  private async describe(members: Compared[]): Promise<Map<number, z.output<typeof listedNote>>> {
    const notes = [...(await this.notes.read(members.map(({ noteId }) => noteId))).values()];
    for (const note of notes) this.shownTexts.rememberIfNew(fieldTexts(note));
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
        const [front, back] = [previewOf([first]), previewOf(rest)];
        return [noteId, { noteId, front, back, deck, reviews: reviews.length }];
      }),
    );
  }
}

function byOldestNote([a]: Compared[], [b]: Compared[]): number {
  return (a?.noteId ?? 0) - (b?.noteId ?? 0);
}

function previewOf(fields: string[]): string {
  return preview(fields.map((html) => readableText(html)));
}

function entryOf(note: NoteInfo, field?: string): ComparedNote {
  const fields = fieldsOf(note);
  const names = [...fields.keys()];
  const name = field === undefined ? names[0] : matchName(field, names);
  // A plain number in the first field is a serial number, so it does not count as an answer.
  const others = names.filter(
    (other, at) => other !== name && (at > 0 || !/^\d+$/.test(fields.get(other) ?? '')),
  );
  return {
    question: fields.get(name ?? '') ?? '',
    answers: others.map((other) => fields.get(other) ?? ''),
  };
}
