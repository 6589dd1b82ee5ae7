import { once } from 'node:events';
import { copyFileSync, existsSync, mkdtempSync, rmSync } from 'node:fs';
import { request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import sqlite from 'node-sqlite3-wasm';
import { startEngine } from '@/anki/backends/engine-process';
import { loadConfig } from '@/config/config';
import { atEnd, scratchCollection, scratchHome } from './files';
import { OLDEST_LIBRARY } from './oldest-library';

const ALL = { query: 'deck:*' };
const DAY_MS = 86_400_000;
let serial = 0;
/** A review's time is its id. These count up from one reading of the clock, so that no two are the same. */
let reviewTime = Date.now() - 10_000;

/** A name that no earlier test has used. Note types and presets outlast `empty()`. */
export const uniqueName = (stem: string) => `${stem} ${Date.now().toString(36)}${serial++}`;

/** The tests' own way into Anki, to arrange a collection and to see what it holds. */
export class TestAnki {
  constructor(
    readonly url: string,
    private readonly key?: string,
    /** Whether an undo can take a row out of the review log here. */
    readonly editsLog = false,
  ) {}

  static async start({
    file = scratchCollection(),
    classic = false,
    key = undefined as string | undefined,
    env = {},
    requirements = process.env.ANKI_TEST_OLDEST ? OLDEST_LIBRARY : undefined,
  } = {}) {
    const config = loadConfig(
      { collection: file, home: scratchHome() },
      { ...process.env, ...env },
    );
    const engine = await startEngine(config, {
      port: 0,
      classic,
      key,
      requirements,
      onProgress: () => {},
    });
    atEnd(() => engine.stop());
    return Object.assign(new TestAnki(engine.url, key, !classic), { stop: () => engine.stop() });
  }

  async do(action: string, params?: object): Promise<any> {
    const body = JSON.stringify({ action, version: 6, key: this.key, params });
    const [response] = await once(
      request(this.url, { method: 'POST', agent: false }).end(body),
      'response',
    );
    return resultOf(action, JSON.parse(await text(response)));
  }

  /** Several actions in one request. */
  async doAll(...calls: (readonly [action: string, params?: object])[]): Promise<any[]> {
    const actions = calls.map(([action, params]) => ({
      action,
      params,
      version: 6,
      key: this.key,
    }));
    const replies = calls.length > 0 ? await this.do('multi', { actions }) : [];
    return replies.map((reply, index) => resultOf(actions[index]!.action, reply));
  }

  /** Deletes all notes, decks and files. What is added afterwards gets none of their ids. */
  async empty() {
    const [notes, cards, decks, files] = await this.doAll(
      ['findNotes', ALL],
      ['findCards', ALL],
      ['deckNames'],
      ['getMediaFilesNames'],
    );
    await this.doAll(
      ['deleteNotes', { notes }],
      ['deleteDecks', { decks, cardsToo: true }],
      ['clearUnusedTags'],
      ...files.map((filename) => ['deleteMediaFile', { filename }]),
    );
    await untilClockPasses([...notes, ...cards]);
  }

  /** Adds a note, and its deck if need be. A text stands for a Basic note's front. */
  async add(deck: string, fields: string | object, modelName = 'Basic', tags: string[] = []) {
    const [note] = await this.addAll(deck, [fields], modelName, tags);
    return note!;
  }

  async addAll(
    deckName: string,
    all: (string | object)[],
    modelName = 'Basic',
    tags: string[] = [],
  ) {
    await this.do('createDeck', { deck: deckName });
    const notes = all
      .map((fields) => (typeof fields === 'string' ? { Front: fields, Back: 'answer' } : fields))
      .map((fields) => ({ deckName, modelName, fields, tags, options: { allowDuplicate: true } }));
    const infos = await this.do('notesInfo', { notes: await this.do('addNotes', { notes }) });
    await this.do('changeDeck', { cards: infos.flatMap((note) => note.cards), deck: deckName });
    return infos.map(({ noteId, cards }) => ({ noteId, cards, cardId: cards[0] })) as {
      noteId: number;
      cards: number[];
      cardId: number;
    }[];
  }

  async addNoteType(fields: string[], front: string, back: string, css = '') {
    const modelName = uniqueName('Type');
    const cardTemplates = [{ Name: 'Card 1', Front: front, Back: back }];
    await this.do('createModel', { modelName, inOrderFields: fields, cardTemplates, css });
    return modelName;
  }

  /** Gives a deck a preset of its own. */
  async configure(deck: string, change: (preset: any) => void) {
    const configId = await this.do('cloneDeckConfigId', { name: uniqueName('Preset') });
    await this.do('setDeckConfigId', { decks: [deck], configId });
    const config = await this.do('getDeckConfig', { deck });
    change(config);
    await this.do('saveDeckConfig', { config });
  }

  setCard(card: number, values: Record<string, unknown>) {
    const [keys, newValues] = [Object.keys(values), Object.values(values)];
    return this.do('setSpecificValueOfCard', { card, keys, newValues, warning_check: true });
  }

  /** Logs reviews at this time of day, a whole number of days ago, in the order given. */
  logReviews(rows: { card: number; daysAgo: number; [column: string]: number }[]) {
    const reviews = rows.map(
      ({ card, daysAgo, ease = 3, ivl = 5, lastIvl = 5, factor = 2500, time = 6000, type = 1 }) => [
        ...[reviewTime++ - daysAgo * DAY_MS, card, -1],
        ...[ease, ivl, lastIvl, factor, time, type],
      ],
    );
    return this.do('insertReviews', { reviews });
  }

  store(filename: string, bytes: Buffer) {
    return this.do('storeMediaFile', { filename, data: bytes.toString('base64') });
  }

  async file(filename: string) {
    const data = await this.do('retrieveMediaFile', { filename });
    return data === false ? undefined : Buffer.from(data, 'base64');
  }

  async files(): Promise<string[]> {
    return (await this.do('getMediaFilesNames')).sort();
  }

  async cardIds(query: string): Promise<number[]> {
    return (await this.do('findCards', { query })).sort();
  }

  async noteIds(query = 'deck:*'): Promise<number[]> {
    return (await this.do('findNotes', { query })).sort();
  }

  async deckNames(): Promise<string[]> {
    return (await this.do('deckNames')).sort();
  }

  async note(noteId: number) {
    const [note] = await this.do('notesInfo', { notes: [noteId] });
    const fields = Object.entries<any>(note.fields).map(([name, { value }]) => [name, value]);
    return { ...note, fields: Object.fromEntries(fields) };
  }

  async card(cardId: number) {
    return (await this.do('cardsInfo', { cards: [cardId] }))[0];
  }

  /** The ratings in a card's log, without manual reschedules. */
  async ratings(cardId: number): Promise<number[]> {
    const log = await this.do('getReviewsOfCards', { cards: [cardId] });
    return log[cardId].map(({ ease }) => ease).filter(Boolean);
  }

  /** Asks a copy of the collection's file, for what no action tells. */
  async sql(query: string): Promise<any[]> {
    const file = (await this.do('getMediaDirPath')).replace(/media$/, 'anki2');
    const folder = mkdtempSync(join(tmpdir(), 'anki-mcp-test-'));
    const copy = join(folder, 'copy');
    copyFileSync(file, copy);
    if (existsSync(`${file}-wal`)) copyFileSync(`${file}-wal`, `${copy}-wal`);
    const database = new sqlite.Database(copy);
    try {
      database.exec('pragma locking_mode = exclusive; pragma synchronous = off');
      return database.all(query);
    } finally {
      database.close();
      rmSync(folder, { recursive: true });
    }
  }

  /** What an undo has to bring back. It leaves out ids and times, and log rows that AnkiConnect cannot remove. */
  async essence() {
    const { presets, notes, cards, reviews, noteTypes, media } = await this.snapshot();
    const rows = await this.sql(
      'select c.id, c.data, guid from cards c join notes n on n.id = nid',
    );
    const rowOf = (cardId: number) => rows.find(({ id }) => id === cardId);
    const cardOf = (id: number) => {
      const { ord, deckName, type, queue, due, interval, factor, reps, lapses, left, flags } =
        cards.find((card) => card.cardId === id);
      const log = reviews[id]
        .filter(({ ease }) => ease || this.editsLog)
        .map(({ ease, ivl, lastIvl, factor, type }) => [ease, ivl, lastIvl, factor, type]);
      const { lrt, ...data } = JSON.parse(rowOf(id).data || '{}');
      const memory = { ...data, hasLastReview: !!lrt };
      return {
        ord,
        deckName,
        type,
        queue,
        due,
        interval,
        factor,
        reps,
        lapses,
        left,
        flags,
        log,
        memory,
      };
    };
    return {
      decks: presets,
      notes: notes
        .map(({ modelName, fields, tags, cards: ids }) => ({
          modelName,
          fields,
          tags,
          cards: ids.map(cardOf),
          guid: rowOf(ids[0]).guid,
        }))
        .sort((a, b) => (JSON.stringify(a) < JSON.stringify(b) ? -1 : 1)),
      noteTypes: noteTypes.map(({ name, css, flds, tmpls }) => [
        name,
        css,
        flds.map((f) => [f.name, f.font, f.size]),
        tmpls.map((t) => [t.name, t.qfmt, t.afmt]),
      ]),
      media,
    };
  }

  async rate(cardId: number, ...ratings: number[]) {
    for (const ease of ratings) await this.do('answerCards', { answers: [{ cardId, ease }] });
  }

  /** All that a tool could change, to show that it changed nothing. */
  async snapshot() {
    const [cards, noteIds, modelNames, files, decks, tags] = await this.doAll(
      ['findCards', ALL],
      ['findNotes', ALL],
      ['modelNames'],
      ['getMediaFilesNames'],
      ['deckNamesAndIds'],
      ['getTags'],
    );
    const deckNames = Object.keys(decks).sort();
    const [notes, cardInfos, reviews, noteTypes, ...rest] = await this.doAll(
      ['notesInfo', { notes: noteIds.sort() }],
      ['cardsInfo', { cards: cards.sort() }],
      ['getReviewsOfCards', { cards }],
      ['findModelsByName', { modelNames }],
      ...files.sort().map((filename) => ['retrieveMediaFile', { filename }]),
      ...deckNames.map((deck) => ['getDeckConfig', { deck }] as const),
    );
    const media = files.map((filename, index) => [filename, rest[index]]);
    const presets = rest
      .slice(files.length)
      .map(({ name, terms, desiredRetention, new: fresh, rev }, index) => [
        ...[deckNames[index], name, terms, desiredRetention],
        ...[fresh?.perDay, fresh?.delays, rev?.perDay, rev?.maxIvl],
      ]);
    // The labels of the buttons are worked out anew each time, with some chance in them.
    const steady = cardInfos.map((card) => ({ ...card, nextReviews: null }));
    // AnkiConnect sets this key, which Anki no longer uses, whenever it is asked about a new note.
    for (const noteType of noteTypes) delete noteType.did;
    return { decks, presets, notes, cards: steady, reviews, noteTypes, tags, media };
  }
}

/** An id is the time in milliseconds or the next free number, so a batch's ids run ahead of the clock. */
async function untilClockPasses(ids: number[]) {
  const last = ids.reduce((a, b) => Math.max(a, b), 0);
  while (Date.now() <= last) await sleep(last + 1 - Date.now());
}

function resultOf(action: string, { result, error }: any) {
  if (error !== null) throw new Error(`${action}: ${error}`);
  return result;
}
