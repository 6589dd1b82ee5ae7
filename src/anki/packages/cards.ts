// Changes to the cards in a package's database.
import { type Database, isSchema11, select } from './database';

const DEFAULT_DECK = 1;

/**
 * Takes cards out of filtered decks. The older importer would leave them there for good, and reset
 * those in learning. A card whose home is not among `deckIds` goes to the default deck.
 */
export function sendCardsHome(database: Database, deckIds: number[]): void {
  database.exec(`
    update cards set did = odid, due = iif(odue, odue, due), odid = 0, odue = 0,
      queue = case when queue < 0 then queue when type in (0, 2) then type
        when iif(odue, odue, due) > 1e9 then 1 else 3 end
    where odid`);
  database.run('update cards set did = ? where did not in (select value from json_each(?))', [
    DEFAULT_DECK,
    JSON.stringify(deckIds),
  ]);
}

/** Makes every card new, at the place in the queue that it had when it was new. */
export function resetCards(database: Database): void {
  database.exec(`
    update cards set due = iif(type = 0, due, ifnull(iif(json_valid(data), data ->> 'pos', null), 0)),
      type = 0, queue = 0, ivl = 0, factor = 0, reps = 0, lapses = 0, left = 0, flags = 0, data = '{}'`);
}

/** Anki's first scheduler had no type for relearning cards, and no Hard button in learning. */
export function upgradeScheduler(database: Database): void {
  const isFirst = "select 1 from col where ifnull(conf ->> 'schedVer', 1) = 1";
  if (!isSchema11(database) || select(database, isFirst).length === 0) return;
  database.exec(`
    update cards set type = 3, odue = 0 where type = 2 and queue in (1, 3);
    update revlog set ease = ease + 1 where ease in (2, 3) and type in (0, 2)`);
}
