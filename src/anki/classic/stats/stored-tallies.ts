// Reads from a copy of the collection's file what the engine's `tallies.py` reads from Anki's library.
import { type Database, select } from '../../packages/database';
import { type AnkiDay, DAY_MS } from '../../ports/anki-day';
import {
  countsForRetention,
  HARDEST,
  type ReviewGroup,
  type StatsScope,
  type StudyTally,
} from '../../ports/stats';
import { dayNumber } from '../deck-overrides';

const CACHE_KB = 65_536;
const DUE = 'iif(odue, odue, due)';

/** What Anki can cheaply be asked too, to tell whether the file is the one that it has open. */
export interface Fingerprint {
  overdue: number;
  ratedToday: number;
  modTimes: { id: number; mod: number }[];
}

export function readStudy(
  collection: Database,
  { decks }: StatsScope,
  today: AnkiDay,
  days: number,
): { tally: StudyTally; fingerprint: Fingerprint } {
  collection.exec(`pragma cache_size = -${CACHE_KB}; pragma temp_store = memory`);
  const deckIds = decks.map(({ id }) => id).join(',');
  const cards = `cards where (+did in (${deckIds}) or +odid in (${deckIds}))`;
  const answersOn = (daysAgo: string): string => `
    revlog where id >= ${today.endsAt} - (${daysAgo} + 1) * ${DAY_MS}
      and id < ${today.endsAt} - ${daysAgo} * ${DAY_MS}
      and ease and exists (select 1 from ${cards} and id = cid)`;

  const due = select<{ day: number; count: number }>(
    collection,
    `select count() count, max(iif(queue in (2, 3), ${DUE} - ${dayNumber(collection, today.date)},
      (${DUE} - ${today.endsAt / 1000}) / 86400), -1) day
    from ${cards} and queue > 0 and day < ${days} group by day`,
  );
  const hardest = select<{ id: number }>(
    collection,
    `select id from ${cards} and lapses > 0 and queue != -1 order by lapses desc, id limit ${HARDEST}`,
  );
  const [{ dayOff, ratedToday }] = select(
    collection,
    `with recursive streak(day) as (select ${days}
      union all select day + 1 from streak where exists (select 1 from ${answersOn('day')}))
    select max(day) dayOff, (select count(distinct +cid) from ${answersOn('0')}) ratedToday from streak`,
  ) as [{ dayOff: number; ratedToday: number }];
  return {
    tally: {
      ...tallyLog(collection, cards, today, days),
      earlierDayOff: () => Promise.resolve(dayOff),
      due: due.map(({ day, count }) => [day, count]),
      hardest: hardest.map(({ id }) => id),
    },
    fingerprint: {
      overdue: due.find(({ day }) => day < 0)?.count ?? 0,
      ratedToday,
      // The cards that are due next are the first to change.
      modTimes: select(
        collection,
        `select id, mod from ${cards} order by queue <= 0, due limit 200`,
      ),
    },
  };
}

/** One pass over plain columns takes half as long as grouping them in WebAssembly. */
function tallyLog(
  collection: Database,
  cards: string,
  { endsAt }: AnkiDay,
  days: number,
): Pick<StudyTally, 'logRows' | 'tagged'> {
  const [cardIds, tags] = columns<[number[], string[]]>(
    collection,
    ['card', 'tags'],
    `(select id card, nid from ${cards}) cross join notes n on n.id = nid`,
  );
  const byTags = new Map<string, StudyTally['tagged'][number]>();
  const byCard = new Map<number, StudyTally['tagged'][number]>();
  tags.forEach((text, at) => {
    const counts = byTags.get(text) ?? [text, 0, 0];
    byTags.set(text, counts);
    byCard.set(cardIds[at] ?? 0, counts);
  });

  const packedKind = `((${endsAt - 1} - id) / ${DAY_MS} << 16) + ((ease & 15) << 12) + ((type & 15) << 8)
    + ((factor != 0) << 7) + iif(lastIvl >= 21, 21, lastIvl >= 1 or lastIvl <= -86400)`;
  const [reviewed, kinds, times] = columns<[number[], number[], number[]]>(
    collection,
    ['cid', packedKind, 'time'],
    `revlog where id >= ${endsAt - days * DAY_MS} and id < ${endsAt}`,
  );
  const groups = new Map<number, ReviewGroup>();
  kinds.forEach((kind, at) => {
    const counts = byCard.get(reviewed[at] ?? 0);
    if (!counts) return;
    let group = groups.get(kind);
    if (!group) groups.set(kind, (group = emptyGroup(kind)));
    group.count += 1;
    group.time += times[at] ?? 0;
    if (!countsForRetention(group)) return;
    counts[1] += 1;
    counts[2] += Number(group.ease > 1);
  });
  return { logRows: [...groups.values()], tagged: [...byTags.values()] };
}

function emptyGroup(packedKind: number): ReviewGroup {
  return {
    daysAgo: packedKind >> 16,
    ease: (packedKind >> 12) & 15,
    type: (packedKind >> 8) & 15,
    factor: (packedKind >> 7) & 1,
    lastIvl: packedKind & 127,
    count: 0,
    time: 0,
  };
}

/** Each column is one JSON text, which leaves WebAssembly far faster than single values do. */
function columns<Columns>(collection: Database, values: string[], from: string): Columns {
  const arrays = values.map((value, at) => `json_group_array(${value}) c${at}`);
  const [row = {}] = select<Record<string, string>>(
    collection,
    `select ${arrays.join()} from ${from}`,
  );
  return values.map((_, at) => JSON.parse(row[`c${at}`] ?? '[]') as unknown) as Columns;
}

/** In the form of `engine.noteFields`. */
export function readNoteFields(collection: Database, noteIds: number[]): string {
  const [{ json }] = select(
    collection,
    `select json_group_array(json_array(id, mid, flds)) json
    from notes where id in (select value from json_each(?))`,
    noteIds,
  ) as [{ json: string }];
  return json;
}
