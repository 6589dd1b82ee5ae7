import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { Decompress } from 'fzstd';
import initSqlJs from 'sql.js';
import yauzl from 'yauzl';
import { Failure, invalid, messageOf } from '@/core/failure';
import { MB, tooLarge } from '../outside/size-limit';

const MAX_DATABASE_BYTES = 1024 * MB;
/** Newest first. Beside a newer one, the oldest holds only a note that asks to update Anki. */
const DATABASES = ['collection.anki21b', 'collection.anki21', 'collection.anki2'];

export interface PackagedNote {
  noteId: number;
  guid: string;
  noteTypeId: number;
  /** By name, in their order. */
  fields: Map<string, string>;
  tags: string[];
}

/** The notes of an `.apkg` file, to plan its import. Anki does the importing. */
export async function notesInPackage(file: string): Promise<PackagedNote[]> {
  try {
    const [sql, bytes] = await Promise.all([initSqlJs(), databaseIn(file)]);
    const database = new sql.Database(bytes);
    try {
      const names = fieldNamesIn(database);
      const [table] = database.exec('select id, guid, mid, flds, tags from notes order by id');
      return (table?.values ?? []).map(([id, guid, mid, fields, tags]) => ({
        noteId: Number(id),
        guid: String(guid),
        noteTypeId: Number(mid),
        fields: new Map(
          String(fields)
            .split('\x1f')
            .map((text, ord) => [names.get([mid, ord].join()) ?? String(ord), text]),
        ),
        tags: String(tags).split(/\s+/).filter(Boolean),
      }));
    } finally {
      database.close();
    }
  } catch (error) {
    throw error instanceof Failure
      ? error
      : invalid(`${file} is not an Anki package: ${messageOf(error)}`);
  }
}

/** By `noteTypeId,position`. Older packages keep their note types as JSON. */
function fieldNamesIn(database: initSqlJs.Database): Map<string, string> {
  const isNew = database.exec("select 1 from sqlite_master where name = 'fields'").length > 0;
  // The table cannot be read without Anki's own collation, so our copy in memory gets another.
  database.run(`pragma writable_schema = on;
    update sqlite_master set sql = replace(sql, 'unicase', 'nocase');
    pragma writable_schema = reset`);
  const [table] = database.exec(
    isNew
      ? 'select ntid, ord, name from fields'
      : "select type.key, field.key, field.value ->> 'name' from col, json_each(models) type, json_each(type.value, '$.flds') field",
  );
  return new Map(table?.values.map(([type, ord, name]) => [[type, ord].join(), String(name)]));
}

async function databaseIn(file: string): Promise<Uint8Array> {
  const zip = await promisify<string, yauzl.Options, yauzl.ZipFile>(yauzl.open)(file, {
    autoClose: false,
  });
  try {
    const entries = new Map<string, yauzl.Entry>();
    await new Promise((resolve, reject) => {
      zip.on(
        'entry',
        (entry: yauzl.Entry) =>
          DATABASES.includes(entry.fileName) && entries.set(entry.fileName, entry),
      );
      zip.on('end', resolve).on('error', reject);
    });
    const entry = DATABASES.map((name) => entries.get(name)).find(Boolean);
    if (!entry) throw new Error('it holds no collection.');
    checkSize(entry.uncompressedSize);
    const bytes = await buffer(
      await promisify<yauzl.Entry, NodeJS.ReadableStream>(zip.openReadStream.bind(zip))(entry),
    );
    return entry.fileName.endsWith('b') ? unpacked(bytes) : bytes;
  } finally {
    zip.close();
  }
}

function unpacked(bytes: Uint8Array): Buffer {
  const parts: Uint8Array[] = [];
  let size = 0;
  const stream = new Decompress((part) => {
    checkSize((size += part.length));
    parts.push(part);
  });
  stream.push(bytes, true);
  return Buffer.concat(parts);
}

function checkSize(bytes: number): void {
  if (bytes > MAX_DATABASE_BYTES) throw tooLarge("The package's collection", MAX_DATABASE_BYTES);
}
