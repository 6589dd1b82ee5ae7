import type { Client } from '@modelcontextprotocol/client';
import type { FlakyAnki } from './flaky-anki';

interface Result {
  success: boolean;
  code?: string;
  error?: string;
  noteId?: number;
  cardIds?: number[];
}

/** The states that one note may have in Anki, given the server's replies. An unknown outcome adds a state. */
interface Belief {
  front: string;
  ids?: { noteId: number; cardId: number };
  copies: number[];
  backs: string[];
  reviews: number[];
  /** A second writer has edited it, so the student leaves it alone from now on. */
  isTheirs?: boolean;
}

/** What a fault may turn a call into. Anything else is a fault of the server. */
const EXCUSES = ['ankiUnreachable', 'ankiBusy', 'outcomeUnknown', 'unsupported'];
const READS: [string, object][] = [
  ['listDecks', { includeStats: true }],
  ['findNotes', { query: 'added:1', limit: 3 }],
  ['modelNames', {}],
  ['getTags', {}],
  ['ankiStatus', {}],
];

/** One client that works on notes of its own, and keeps track of what it has been told. */
export class Student {
  readonly outcomes: Record<string, number> = {};
  readonly complaints: string[] = [];
  private readonly beliefs: Belief[] = [];
  secondWriterEdits = 0;
  private serial = 0;

  constructor(
    private readonly name: string,
    private readonly client: Client,
    private readonly anki: FlakyAnki,
  ) {}

  /** Makes one call. */
  async act(): Promise<unknown> {
    const recent = this.beliefs
      .slice(-20)
      .filter(({ ids, copies, isTheirs }) => ids && copies.join() === '1' && !isTheirs);
    const [note, dice] = [pick(recent), Math.random()];
    if (dice < 0.55) return this.call(...(pick(READS) ?? ['listDecks', {}]));
    if (!note?.ids || dice < 0.75) return this.add();
    if (dice < 0.78) return this.race(note, note.ids.noteId);
    if (dice < 0.87) return this.edit(note, note.ids.noteId);
    if (dice < 0.95 && note.reviews.join() === '0') {
      const rating = await this.call('rate_card', { card_id: note.ids.cardId, rating: 4 });
      return (note.reviews = after(rating, [0], 1));
    }
    return this.delete(note, note.ids.noteId);
  }

  async check(): Promise<void> {
    const { anki } = this;
    type Note = { fields: Record<string, { value: string }>; cards: number[] };
    const notes = await anki.ask<Note[]>('notesInfo', { query: `tag:${this.name}` });
    const cards = notes.flatMap((note) => note.cards);
    const logs = await anki.ask<Record<number, unknown[]>>('getReviewsOfCards', { cards });
    for (const belief of this.beliefs) {
      const copies = notes.filter(({ fields }) => fields.Front?.value === belief.front);
      const holds = ({ fields, cards: [cardId = 0] }: Note): boolean =>
        belief.backs.includes(fields.Back?.value ?? '') &&
        belief.reviews.includes(logs[cardId]?.length ?? 0);
      if (belief.copies.includes(copies.length) && copies.every(holds)) continue;
      this.complaints.push(
        `Told ${JSON.stringify(belief)}, but Anki holds ${JSON.stringify(copies)}`,
      );
    }
  }

  private async add(): Promise<void> {
    const front = `${this.name} ${this.serial++}`;
    const note = {
      deckName: 'Default',
      modelName: 'Basic',
      fields: { Front: front, Back: 'new' },
      tags: [this.name],
    };
    const result = await this.call('addNote', { ...note, allowDuplicate: true });
    const { noteId, cardIds: [cardId = 0] = [] } = result;
    const ids = noteId ? { noteId, cardId } : undefined;
    this.beliefs.push({ front, ids, copies: after(result, [0], 1), backs: ['new'], reviews: [0] });
  }

  private async edit(note: Belief, id: number): Promise<void> {
    const Back = `edit ${this.serial++}`;
    note.backs = after(
      await this.call('updateNoteFields', { note: { id, fields: { Back } } }),
      note.backs,
      Back,
    );
  }

  private async delete(note: Belief, id: number): Promise<void> {
    const deletion = await this.call('deleteNotes', { notes: [id], confirmDeletion: true });
    note.copies = after(deletion, [1], 0);
  }

  /** Edits or deletes a note while a second writer edits it. Whatever the call says, their text must stay. */
  private async race(note: Belief, id: number): Promise<void> {
    const Back = `theirs ${this.serial++}`;
    const act = async (): Promise<void> => {
      await this.anki.ask('updateNoteFields', { note: { id, fields: { Back } } });
      note.isTheirs =
        (await this.anki.ask<number[]>('findNotes', { query: `nid:${id}` })).length > 0;
    };
    await this.anki.interrupting({ noteId: id, passes: pick([0, 1, 2, 3, 4]) ?? 0, act }, () =>
      Math.random() < 0.5 ? this.edit(note, id) : this.delete(note, id),
    );
    if (!note.isTheirs) return;
    Object.assign(note, { copies: [1], backs: [Back] });
    this.secondWriterEdits++;
  }

  private async call(name: string, args: object): Promise<Result> {
    const result = (await this.client.callTool({ name, arguments: { ...args } }))
      .structuredContent as Result;
    const outcome = result.code ?? 'success';
    this.outcomes[outcome] = (this.outcomes[outcome] ?? 0) + 1;
    const isRaced =
      result.code === 'conflict' &&
      this.beliefs.some(
        ({ ids, isTheirs }) => isTheirs && result.error?.includes(`${ids?.noteId}`),
      );
    if (isRaced) return result;
    if (result.code && (!EXCUSES.includes(result.code) || result.error?.includes('unexpectedly'))) {
      this.complaints.push(`${name}: ${result.error}`);
    }
    return result;
  }
}

function after<T>({ success, code }: Result, before: T[], wanted: T): T[] {
  return success ? [wanted] : code === 'outcomeUnknown' ? [...before, wanted] : before;
}

function pick<T>(items: T[]): T | undefined {
  return items[Math.floor(Math.random() * items.length)];
}
