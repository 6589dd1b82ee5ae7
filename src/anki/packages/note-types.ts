// The note types in a collection's database, in both of Anki's schemas.
import { PbfReader } from 'pbf';
import { groupBy } from '@/core/lists';
import { type Database, isSchema11, select } from './database';

export interface StoredNoteType {
  id: number;
  name: string;
  isCloze: boolean;
  fields: string[];
  templates: string[];
}

type Names = { name: string }[];

/** The field number of `kind` in Anki's `Notetype.Config` message. */
const KIND = 1;

export function readNoteTypes(database: Database): StoredNoteType[] {
  if (isSchema11(database)) {
    const rows = select<{ key: string; value: string }>(
      database,
      'select key, value from col, json_each(models)',
    );
    return rows.map(({ key, value }) => {
      const type = JSON.parse(value) as { name: string; type: number; flds: Names; tmpls: Names };
      const [fields, templates] = [namesOf(type.flds), namesOf(type.tmpls)];
      const isCloze = Number(type.type) === 1;
      return { id: Number(key), name: type.name, isCloze, fields, templates };
    });
  }
  const partsIn = (table: string): Map<number, Names> => {
    const sql = `select ntid, name from ${table} order by ord`;
    return groupBy(select<{ ntid: number; name: string }>(database, sql), ({ ntid }) => ntid);
  };
  const [fields, templates] = [partsIn('fields'), partsIn('templates')];
  type Row = { id: number; name: string; config: Uint8Array };
  const rows = select<Row>(database, 'select id, name, config from notetypes');
  return rows.map(({ id, name, config }) => {
    const names = { fields: namesOf(fields.get(id)), templates: namesOf(templates.get(id)) };
    const type = { id, name, isCloze: false, ...names };
    return new PbfReader(config).readFields((field, _, reader) => {
      if (field === KIND) type.isCloze = reader.readVarint() === 1;
    }, type);
  });
}

function namesOf(parts: Names = []): string[] {
  return parts.map(({ name }) => name);
}

/** Gives a note type another id, and other names for its fields and templates. */
export function rewriteNoteType(database: Database, oldId: number, type: StoredNoteType): void {
  const { id, fields, templates } = type;
  database.run('update notes set mid = ? where mid = ?', [id, oldId]);
  if (isSchema11(database)) {
    const [from, to] = [`'$."${oldId}"'`, `'$."${id}"'`];
    database.exec(`update col set models =
      json_set(json_remove(models, ${from}), ${to}, json_set(models -> ${from}, '$.id', ${id}))`);
    for (const [key, names] of Object.entries({ flds: fields, tmpls: templates }))
      names.forEach((name, ord) =>
        database.run('update col set models = json_set(models, ?, ?)', [
          `$."${id}".${key}[${ord}].name`,
          name,
        ]),
      );
    return;
  }
  database.run('update notetypes set id = ? where id = ?', [id, oldId]);
  for (const [table, names] of Object.entries({ fields, templates }))
    names.forEach((name, ord) =>
      database.run(`update ${table} set ntid = ?, name = ? where ntid = ? and ord = ?`, [
        id,
        name,
        oldId,
        ord,
      ]),
    );
}

/** Makes a note type older than any other, so that an import does not take it for an update. */
export function backdateNoteType(database: Database, id: number): void {
  database.exec(
    isSchema11(database)
      ? `update col set models = json_set(models, '$."${id}".mod', 0)`
      : `update notetypes set mtime_secs = 0 where id = ${id}`,
  );
}

export function removeNoteType(database: Database, id: number): void {
  database.exec(
    isSchema11(database)
      ? `update col set models = json_remove(models, '$."${id}"')`
      : `delete from notetypes where id = ${id}`,
  );
}
