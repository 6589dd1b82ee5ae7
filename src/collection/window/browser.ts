import { Injectable } from '@nestjs/common';
import type { SortOrder } from '@/anki/actions/window';
import { Capabilities } from '@/anki/capabilities';
import { AnkiClient } from '@/anki/client';
import { matchName } from '@/content/names';
import { Failure, invalid } from '@/core/failure';
import { pageOf } from '@/core/lists';
import { CardReader } from '../cards/card-reader';
import { NoteReader } from '../notes/note-reader';
import { Desktop } from './desktop';

const FIRST_IDS = { limit: 100, offset: 0 };

/** Asked to sort by another, such as `question`, Anki stops everything with a dialog. */
const SORTABLE_COLUMNS = [
  ...['noteFld', 'noteCrt', 'noteMod', 'noteTags', 'note', 'deck', 'template'],
  ...['cardDue', 'cardIvl', 'cardEase', 'cardLapses', 'cardReps', 'cardMod'],
  ...['originalPosition', 'stability', 'difficulty', 'retrievability'],
];

/** Anki's Browse window. */
@Injectable()
export class Browser {
  constructor(
    private readonly anki: AnkiClient,
    private readonly capabilities: Capabilities,
    private readonly desktop: Desktop,
    private readonly cards: CardReader,
    private readonly notes: NoteReader,
  ) {}

  async search(
    query: string,
    order?: SortOrder,
  ): Promise<{ cardIds: number[]; cardCount: number; hasMore: boolean }> {
    await this.desktop.require();
    const reorderCards = order && { ...order, columnId: sortableColumn(order.columnId) };
    const found = await this.cards.find(query);

    const show = (): Promise<unknown> => this.anki.call('guiBrowse', { query, reorderCards });
    // Through AnkiConnect a numeric column first sorts downwards, whatever was asked.
    await Promise.all(order?.order === 'ascending' ? [show(), show()] : [show()]);
    const { page, hasMore } = pageOf(found, FIRST_IDS);
    return { cardIds: page, cardCount: found.length, hasMore };
  }

  /** It keeps the user's search if that lists the card. */
  async selectCard(cardId: number): Promise<{ cardId: number; browserOpen: boolean }> {
    await this.desktop.require();
    const { note } = await this.cards.get(cardId);
    if (!(await this.select(cardId, note))) await this.showAlone(`cid:${cardId}`, cardId, note);
    return { cardId, browserOpen: true };
  }

  /** AnkiConnect's own edit window breaks on newer Anki, and cannot be checked. The browser has an editor. */
  async editNote(noteId: number): Promise<{ noteId: number }> {
    await this.desktop.require();
    const { cards } = await this.notes.get(noteId);
    await this.showAlone(`nid:${noteId}`, cards[0] ?? 0, noteId);
    return { noteId };
  }

  async selectedNotes(): Promise<{ noteIds: number[]; noteCount: number }> {
    await this.desktop.require();
    const noteIds = await this.anki.call('guiSelectedNotes');
    return { noteIds, noteCount: noteIds.length };
  }

  private async showAlone(query: string, cardId: number, noteId: number): Promise<void> {
    await this.anki.call('guiBrowse', { query });
    if (await this.desktop.comesTrue(() => this.select(cardId, noteId))) return;
    throw new Failure(
      'outcomeUnknown',
      `Anki's browser was asked for ${query}, but has not selected it.`,
      'The user can look whether Anki is showing a dialog.',
    );
  }

  /** Whether the card is now selected. Anki selects nothing if its row is not listed. */
  private async select(card: number, noteId: number): Promise<boolean> {
    const hasNewName = await this.capabilities.has('guiSelectCard');
    const [, selected] = await Promise.all([
      hasNewName
        ? this.anki.call('guiSelectCard', { card })
        : this.anki.call('guiSelectNote', { note: card }),
      this.anki.call('guiSelectedNotes'),
    ]);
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
