import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { TestAnki } from './anki';
import { scratchFolder } from './files';

type Files = Record<string, string | Buffer>;

/** A user's folder of notes. */
export class NotesFolder {
  path = join(scratchFolder(), 'Notes');

  constructor(files: Files = {}) {
    mkdirSync(this.path);
    this.write(files);
  }

  write(files: Files) {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(this.at(name)), { recursive: true });
      writeFileSync(this.at(name), content);
    }
  }

  remove(name: string) {
    rmSync(this.at(name), { recursive: true });
  }

  at(name: string) {
    return join(this.path, name);
  }

  move() {
    const path = join(scratchFolder(), 'Moved');
    renameSync(this.path, path);
    this.path = path;
  }

  /** The arguments of importNotes. */
  call(more = {}) {
    return { path: this.path, deckName: 'Notes', createDeck: true, ...more };
  }
}

/** Each note by its first field. */
export async function notesIn(anki: TestAnki) {
  const [notes, ids] = await anki.doAll(
    ['notesInfo', { query: 'deck:*' }],
    ['findCards', { query: 'deck:*' }],
  );
  const infos = await anki.do('cardsInfo', { cards: ids });
  const entries = notes.map(({ noteId, fields, tags, cards }) => {
    const [front, back] = Object.values<any>(fields).map(({ value }) => value);
    const { cardId, deckName: deck, reps, queue } = infos.find((card) => card.cardId === cards[0]);
    return [front, { noteId, cardId, cards, back, tags, deck, reps, isSuspended: queue === -1 }];
  });
  return Object.fromEntries(entries) as Record<string, any>;
}
