import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { AnkiClient } from '@/anki/client/client';
import { CardPort } from '@/anki/ports/cards';
import { NotePort } from '@/anki/ports/notes';
import { WindowPort } from '@/anki/ports/window';
import { Failure, invalid } from '@/core/failure';
import { pageOf } from '@/core/lists';
import { type InputOf, out, type OutputOf, param } from '@/features/schemas';
import { matchName } from '@/text/names';

const FIRST_IDS = { limit: 100, offset: 0 };

/** Sorting by any other column, such as `question`, makes Anki show a blocking dialog. */
const SORTABLE_COLUMNS = [
  ...['noteFld', 'noteCrt', 'noteMod', 'noteTags', 'note', 'deck', 'template'],
  ...['cardDue', 'cardIvl', 'cardEase', 'cardLapses', 'cardReps', 'cardMod'],
  ...['originalPosition', 'stability', 'difficulty', 'retrievability'],
];

export const browseInput = {
  query: z.string(),
  reorderCards: z
    .object({
      columnId: param.name.describe('e.g. noteFld, cardDue'),
      order: z.enum(['ascending', 'descending']),
    })
    .optional(),
};
export const browseOutput = { cardIds: out.ids, cardCount: z.number(), hasMore: z.boolean() };

/** Anki's Browse window. */
@Injectable()
export class Browser {
  constructor(
    private readonly anki: AnkiClient,
    private readonly window: WindowPort,
    private readonly cards: CardPort,
    private readonly notes: NotePort,
  ) {}

  async search(request: InputOf<typeof browseInput>): Promise<OutputOf<typeof browseOutput>> {
    const { query, reorderCards: order } = request;
    await this.window.require();
    const reorderCards = order && { ...order, columnId: sortableColumn(order.columnId) };
    const found = await this.cards.find(query);

    const show = (): Promise<unknown> => this.anki.call('guiBrowse', { query, reorderCards });
    // Through AnkiConnect a numeric column first sorts downwards, whatever was asked.
    await Promise.all(order?.order === 'ascending' ? [show(), show()] : [show()]);
    const { page, hasMore } = pageOf(found, FIRST_IDS);
    return { cardIds: page, cardCount: found.length, hasMore };
  }

  /** Keeps the user's current search if its results include the card. */
  async selectCard(cardId: number): Promise<{ cardId: number; browserOpen: boolean }> {
    await this.window.require();
    const { note } = await this.cards.get(cardId);
    if (!(await this.select(cardId, note))) await this.showAlone(`cid:${cardId}`, cardId, note);
    return { cardId, browserOpen: true };
  }

  /** Uses the browser's editor. AnkiConnect's own edit window breaks on newer Anki, and cannot be checked. */
  async editNote(noteId: number): Promise<{ noteId: number }> {
    await this.window.require();
    const { cards } = await this.notes.get(noteId);
    await this.showAlone(`nid:${noteId}`, cards[0] ?? 0, noteId);
    return { noteId };
  }

  async selectedNotes(): Promise<{ noteIds: number[]; noteCount: number }> {
    await this.window.require();
    const noteIds = await this.anki.call('guiSelectedNotes');
    return { noteIds, noteCount: noteIds.length };
  }

  private async showAlone(query: string, cardId: number, noteId: number): Promise<void> {
    await this.anki.call('guiBrowse', { query });
    if (await this.window.waitUntil(() => this.select(cardId, noteId))) return;
    throw new Failure(
      'outcomeUnknown',
      `Anki's browser was asked for ${query}, but has not selected it.`,
      'The user can look whether Anki is showing a dialog.',
    );
  }

  /** Whether the card is now selected. Anki selects nothing if its row is not listed. */
  private async select(card: number, noteId: number): Promise<boolean> {
    await this.window.selectCard(card);
    const selected = await this.anki.call('guiSelectedNotes');
    return selected.length === 1 && selected[0] === noteId;
  }
}

function sortableColumn(name: string): string {
  const column = matchName(name, SORTABLE_COLUMNS);
  if (column) return column;
  throw invalid(
    `The browser cannot sort by "${name}".`,
    `It can by: ${SORTABLE_COLUMNS.join(', ')}.`,
  );
}
