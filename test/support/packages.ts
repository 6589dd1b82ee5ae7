import { join } from 'node:path';
import { python, scratchCollection, scratchFolder, withLibrary } from './files';

const HELPERS = `
import time
from anki.collection import ExportAnkiPackageOptions
def add(fields, guid=None, deck="Default", note_type="Basic"):
    note = col.new_note(col.models.by_name(note_type))
    note.fields, note.guid = fields, guid or note.guid
    col.add_note(note, col.decks.id(deck))
    return note
def store(name, text):
    open(col.media.dir() + "/" + name, "w").write(text)
def adopt(note_type_id, name="Basic"):
    """Gives a note type the id that it has in another collection."""
    old = col.models.id_for_name(name)
    for table, column in [("notetypes", "id"), ("fields", "ntid"), ("templates", "ntid"), ("notes", "mid")]:
        col.db.execute(f"update {table} set {column} = ? where {column} = ?", note_type_id, old)
    col.close()
    col.reopen()
    col.models._clear_cache()
`;

/** Has Anki's own library pack a new collection, which `code` fills with `add` and `store`. */
export async function makePackage(path: string, code: string, { legacy = false } = {}) {
  const options = `with_scheduling=True, with_deck_configs=True, with_media=True, legacy=${legacy ? 'True' : 'False'}`;
  const pack = `col.export_anki_package(out_path=${JSON.stringify(path)}, options=ExportAnkiPackageOptions(${options}), limit=None)`;
  await withLibrary(scratchCollection(), [HELPERS, code, pack].join('\n'));
  return path;
}

/** Rewrites a legacy package as generators write theirs: the oldest format, changed by `sql`. */
export async function makeOldest(path: string, sql: string) {
  const script = `
import sqlite3, sys, zipfile
path, scratch, sql = sys.argv[1:]
with zipfile.ZipFile(path) as old:
    entries = {name: old.read(name) for name in old.namelist() if name != "meta"}
open(scratch, "wb").write(entries.pop("collection.anki21"))
database = sqlite3.connect(scratch)
database.executescript(sql)
database.close()
entries["collection.anki2"] = open(scratch, "rb").read()
with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
    for name, content in entries.items():
        new.writestr(name, content)`;
  await python(['-c', script, path, join(scratchFolder(), 'database'), sql]);
  return path;
}

/** Has Anki's own library import a package into a new collection, and gives the `result` of `code`. */
export function inAnotherAnki(path: string, code: string) {
  const load = `
import os
from anki.collection import ImportAnkiPackageOptions, ImportAnkiPackageRequest
options = ImportAnkiPackageOptions(with_scheduling=True, with_deck_configs=True)
col.import_anki_package(ImportAnkiPackageRequest(package_path=${JSON.stringify(path)}, options=options))`;
  return withLibrary(scratchCollection(), `${load}\n${code}`);
}
