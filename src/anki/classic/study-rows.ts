// Reads from a copy of the collection's file what `engine.getStudyRows` reads from Anki's library.
import { PbfReader } from 'pbf';
import type { StudyRow, StudyRows } from '../client/actions/memory';
import { type Database, select } from '../packages/database';
import { dayNumber } from './deck-overrides';

/** One JSON text, which leaves WebAssembly far faster than single values do. */
const ROWS = `
  select json_group_array(json_array(
    id, iif(odid, odid, did), type, queue, iif(odid and odue, odue, due), ivl, factor, left, odid != 0,
    memory ->> 's', memory ->> 'd',
    iif(type, (select id from revlog r where cid = c.id and ease and (r.type != 3 or r.factor)
      order by id desc limit 1), null),
    iif(type and memory ->> 's' is null,
      (select group_concat(id || ',' || ease || ',' || r.type || ',' || r.ivl || ',' || r.factor)
        from revlog r where cid = c.id), null)
  ) order by id) json
  from (select *, iif(json_valid(data), data, '{}') memory from cards) c
  where id in (select value from json_each(?))`;

const CACHE_KB = 65_536;
/** Field numbers in Anki's `Deck.Common` message. */
const FIELD = { day: 3, new: 4, reviews: 5 };

export function readStudyRows(collection: Database, cardIds: number[], date: string): StudyRows {
  // A card's reviews lie all over the log.
  collection.exec(`pragma cache_size = -${CACHE_KB}`);
  const isOn = (key: string): boolean =>
    select(collection, "select 1 from config where key = ? and cast(val as text) = 'true'", key)
      .length > 0;
  const [{ json }] = select(collection, ROWS, cardIds) as [{ json: string }];
  const today = dayNumber(collection, date);
  return {
    dayNumber: today,
    fsrs: isOn('fsrs'),
    newIgnoresReviewLimit: isOn('newCardsIgnoreReviewLimit'),
    limitsStartFromTop: isOn('applyAllParentLimits'),
    studiedToday: readCounts(collection).filter(({ day }) => day === today),
    rows: JSON.parse(json) as StudyRow[],
  };
}

/** What was studied in each deck, on the last day that anything was. Custom study can make a count negative. */
function readCounts(collection: Database): Record<'deckId' | keyof typeof FIELD, number>[] {
  const decks = select<{ id: number; common: Uint8Array }>(
    collection,
    'select id, common from decks',
  );
  return decks.map(({ id, common }) =>
    new PbfReader(common).readFields(
      (field, counts, reader) => {
        if (field === FIELD.day) counts.day = reader.readVarint();
        if (field === FIELD.new) counts.new = reader.readVarint(true);
        if (field === FIELD.reviews) counts.reviews = reader.readVarint(true);
      },
      { deckId: id, day: 0, new: 0, reviews: 0 },
    ),
  );
}
