// Copies notes out of a collection into a package's database. Nothing else is copied.
import { createHash } from 'node:crypto';
import { decodeHTML } from 'entities';
import { decodeFileName, filesIn } from '@/text/media-names';
import { unique } from '@/core/lists';
import { resetCards, sendCardsHome } from './cards';
import { type Database, select, withDatabase } from './database';
import { usedDecks } from './decks';
import { type Destination, readDestination, TABLES } from './note-database';

const LATEX = /\[latex\](.+?)\[\/latex\]|\[\$\](.+?)\[\/\$\]|\[\$\$\](.+?)\[\/\$\$\]/gis;
/** What Anki leaves out of a package that has no scheduling. */
const STUDY_TAGS = / (marked|leech)(?= )/gi;

export interface Copied extends Destination {
  noteTypeIds: number[];
  /** The media files that the notes name. Not all need exist. */
  files: Set<string>;
}

/** Writes the notes with all their cards to a new database, whose `col` table is left empty. */
export function copyNotes(
  collection: Database,
  file: string,
  noteIds: number[],
  withScheduling: boolean,
): Copied {
  withDatabase(file, (database) => database.exec(TABLES));
  collection.run('attach ? as package', file);
  collection.run(
    'insert into package.notes select * from main.notes where id in (select value from json_each(?))',
    JSON.stringify(noteIds),
  );
  collection.exec(`
    insert into package.cards select * from main.cards where nid in (select id from package.notes);
    insert into package.revlog select * from main.revlog
      where ${withScheduling} and cid in (select id from package.cards);
    detach package`);

  const source = readDestination(collection);
  return withDatabase(file, (database) => {
    const deckIds = source.decks.map(({ id }) => id);
    sendCardsHome(database, deckIds);
    if (!withScheduling) {
      resetCards(database);
      database.function('without_study_tags', (tags) => String(tags).replace(STUDY_TAGS, ''));
      database.exec('update notes set tags = without_study_tags(tags)');
    }
    const notes = select<{ mid: number; flds: string }>(database, 'select mid, flds from notes');
    const fields = notes.flatMap(({ flds }) => flds.split('\x1f'));
    const named = fields.flatMap(filesIn).flatMap((name) => [name, decodeFileName(name)]);
    return {
      ...source,
      decks: usedDecks(database, source.decks),
      noteTypeIds: unique(notes.map(({ mid }) => mid)),
      files: new Set([...named, ...fields.flatMap(latexPictures)]),
    };
  });
}

/** Anki names the picture of a LaTeX formula after its text. */
function latexPictures(field: string): string[] {
  return [...field.matchAll(LATEX)].flatMap(([, plain, inline, display]) => {
    const html =
      plain ?? (inline ? `$${inline}$` : `\\begin{displaymath}${display}\\end{displaymath}`);
    const text = decodeHTML(html.replace(/<br( \/)?>|<div>/gi, '\n').replace(/<.*?>/gs, ''));
    const hash = createHash('sha1').update(text.replaceAll('\u00a0', ' ')).digest('hex');
    return [`latex-${hash}.png`, `latex-${hash}.svg`];
  });
}
