// What a deck holds in place of its preset's options. AnkiConnect has no action for it.
import { PbfReader } from 'pbf';
import type { Overrides } from '../client/actions/decks';
import { type Database, select } from '../packages/database';
import { DAY_MS } from '../ports/anki-day';

/** Field numbers in Anki's `Deck.KindContainer`, `Deck.Normal` and `DayLimit` messages. */
const NORMAL_DECK = 1;
const FIELD = { description: 4, desiredRetention: 10 };
const LIMIT_FIELDS = [
  { key: 'reviewsPerDay', always: 6, today: 8 },
  { key: 'newPerDay', always: 7, today: 9 },
] as const;
const DAY_LIMIT = { limit: 1, day: 2 };

/** By deck id. `date` is Anki's today. */
export function readOverrides(collection: Database, date: string): Map<number, Overrides> {
  const today = dayNumber(collection, date);
  const readNormalDeck = (field: number, deck: Overrides, reader: PbfReader): void => {
    if (field === FIELD.description) deck.description = reader.readString();
    if (field === FIELD.desiredRetention) deck.options.desiredRetention = reader.readFloat();
    for (const { key, ...fields } of LIMIT_FIELDS) {
      if (field === fields.always) deck.options[key] = reader.readVarint();
      if (field !== fields.today) continue;
      const { limit, day } = reader.readMessage(readDayLimit, { limit: 0, day: 0 });
      if (day === today) deck.todayOnly[key] = limit;
    }
  };
  const decks = select<{ id: number; kind: Uint8Array }>(collection, 'select id, kind from decks');
  return new Map(
    decks.map(({ id, kind }) => [
      id,
      new PbfReader(kind).readFields<Overrides>(
        (field, deck, reader) => {
          if (field === NORMAL_DECK) reader.readMessage(readNormalDeck, deck);
        },
        { options: {}, todayOnly: {}, description: '' },
      ),
    ]),
  );
}

function readDayLimit(field: number, read: typeof DAY_LIMIT, reader: PbfReader): void {
  if (field === DAY_LIMIT.limit) read.limit = reader.readVarint();
  if (field === DAY_LIMIT.day) read.day = reader.readVarint();
}

/** Anki counts days from the date on which the collection was made, in the time zone that it had then. */
export function dayNumber(collection: Database, date: string): number {
  const [{ created, minutesWest }] = select(
    collection,
    "select crt * 1000 created, (select cast(val as integer) from config where key = 'creationOffset') minutesWest from col",
  ) as [{ created: number; minutesWest: number | null }];
  const offset = (minutesWest ?? new Date(created).getTimezoneOffset()) * 60_000;
  return Date.parse(date) / DAY_MS - Math.floor((created - offset) / DAY_MS);
}
