import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { noteInfo, type NoteInfo } from '@/anki/client/actions/replies';
import { CardPort } from '@/anki/ports/cards';
import { DeckPort } from '@/anki/ports/decks';
import { fieldsOf, NotePort } from '@/anki/ports/notes';
import { fieldTexts, ShownTexts } from '@/changes/shown-texts';
import { groupBy, pageOf, unique } from '@/core/lists';
import { type InputOf, out, type OutputOf, param } from '@/features/schemas';
import { explainNoMatch } from '@/features/selection/search-hints';
import { preview, textFrom } from '@/text/clip';
import { readableText } from '@/text/readable';
import { selectFields } from './field-selection';

const USUAL_PAGE = 25;

const onlyFields = z.array(param.name).optional().describe('Show only these. Default: all');

export const findNotesInput = {
  query: z
    .string()
    .describe('Anki search, like dog "deck:My Deck" tag:x added:7 is:new. For all: deck:*'),
  sort: z
    .enum(['created', 'modified', '-created', '-modified'])
    .optional()
    .describe('- is newest first'),
  fields: onlyFields,
  limit: param.limit(USUAL_PAGE, 1000),
  offset: param.offset,
};
export const findNotesOutput = {
  noteIds: out.ids,
  count: out.number,
  hasMore: z.boolean(),
  /** Only in a long list, whose notes then leave out a deck or tags that equal these. */
  unlessStated: z.object({ deck: out.text, tags: out.names }).optional(),
  notes: z.array(
    z.object({
      noteId: out.number,
      deck: out.text.optional(),
      text: out.text,
      tags: out.names.optional(),
    }),
  ),
};

export const notesInfoInput = {
  notes: z.array(param.id).min(1).max(100),
  fields: onlyFields,
  from: param.from,
};
export const notesInfoOutput = {
  notes: z.array(noteInfo),
  count: out.number,
  notFound: out.number,
  notFoundIds: out.ids.optional(),
};

@Injectable()
export class NoteSearch {
  constructor(
    private readonly notes: NotePort,
    private readonly cards: CardPort,
    private readonly decks: DeckPort,
    private readonly shownTexts: ShownTexts,
  ) {}

  async find(request: InputOf<typeof findNotesInput>): Promise<OutputOf<typeof findNotesOutput>> {
    const { query, sort, fields } = request;
    const [found, tree] = await Promise.all([this.notes.find(query), this.decks.tree()]);
    let ids = sort?.endsWith('modified') ? await this.notes.sortByModified(found) : found;
    if (sort?.startsWith('-')) ids = ids.toReversed();

    const { page, hasMore } = pageOf(ids, request);
    // Searching for the decks needs no card ids, and so travels with the request for the notes.
    const [read, deckOf] = await Promise.all([
      this.notes.read(page),
      page.length > 0
        ? this.cards.decksOfMatches(`nid:${page.join(',')}`, tree.all)
        : new Map<number, string>(),
    ]);
    const notes = selectFields([...read.values()], fields);
    for (const note of notes) this.shownTexts.rememberIfNew(fieldTexts(note));
    const borrowed = notes
      .flatMap(({ cards }) => cards.slice(0, 1))
      .filter((id) => !deckOf.has(id));
    for (const [id, deck] of await this.cards.deckNames(borrowed)) deckOf.set(id, deck);
    const previews = notes.map((note) => ({
      noteId: note.noteId,
      deck: deckOf.get(note.cards[0] ?? 0) ?? '',
      text: preview(textsOf(note)),
      tags: note.tags,
    }));
    return {
      noteIds: page,
      count: ids.length,
      hasMore,
      ...(previews.length > USUAL_PAGE ? withoutRepeats(previews) : { notes: previews }),
      hint: ids.length === 0 ? await explainNoMatch(query, this.decks) : undefined,
    };
  }

  async info(request: InputOf<typeof notesInfoInput>): Promise<OutputOf<typeof notesInfoOutput>> {
    const { notes: ids, fields, from } = request;
    const found = await this.notes.read(unique(ids));
    const notes = selectFields([...found.values()], fields);
    this.shownTexts.rememberPage(
      notes.map((note) => ({ texts: fieldTexts(note), item: note })),
      from,
    );
    for (const field of notes.flatMap((note) => Object.values(note.fields))) {
      field.value = textFrom(field.value, from);
    }
    const unknown = unique(ids).filter((id) => !found.has(id));
    const notFoundIds = unknown.length > 0 ? unknown : undefined;
    return { notes, count: found.size, notFound: unknown.length, notFoundIds };
  }
}

type Found = OutputOf<typeof findNotesOutput>;
type Preview = Required<Found['notes'][number]>;

/** States the commonest deck and tags once. */
function withoutRepeats(previews: Preview[]): Pick<Found, 'unlessStated' | 'notes'> {
  const commonest = (key: (note: Preview) => string): Preview[] =>
    [...groupBy(previews, key).values()].reduce((a, b) => (b.length > a.length ? b : a));
  const { deck } = commonest((note) => note.deck)[0] as Preview;
  const { tags } = commonest((note) => note.tags.join(' '))[0] as Preview;
  return {
    unlessStated: { deck, tags },
    notes: previews.map((note) => ({
      ...note,
      deck: note.deck === deck ? undefined : note.deck,
      tags: note.tags.join(' ') === tags.join(' ') ? undefined : note.tags,
    })),
  };
}

function* textsOf(note: NoteInfo): Generator<string> {
  for (const field of fieldsOf(note).values()) yield readableText(field);
}
