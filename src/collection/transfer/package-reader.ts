import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Failure, invalid, messageOf } from '@/core/failure';
import { Archive } from '../packages/archive-reader';
import { inScratchFolder } from '../packages/collection-file';
import { type Database, isSchema11, select, withDatabase } from '../packages/database';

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
    return await inScratchFolder(tmpdir(), async (folder) => {
      const archive = await Archive.open(file);
      await archive.extractDatabase(join(folder, 'db')).finally(() => archive.close());
      return withDatabase(join(folder, 'db'), notesIn);
    });
  } catch (error) {
    throw error instanceof Failure
      ? error
      : invalid(`${file} is not an Anki package: ${messageOf(error)}`);
  }
}

function notesIn(database: Database): PackagedNote[] {
  const fields = select<{ ntid: number; ord: number; name: string }>(
    database,
    isSchema11(database)
      ? "select type.key ntid, field.key ord, field.value ->> 'name' name from col, json_each(models) type, json_each(type.value, '$.flds') field"
      : 'select ntid, ord, name from fields',
  );
  const names = new Map(fields.map(({ ntid, ord, name }) => [[ntid, ord].join(), name]));
  type Row = { id: number; guid: string; mid: number; flds: string; tags: string };
  return select<Row>(database, 'select id, guid, mid, flds, tags from notes order by id').map(
    ({ id, guid, mid, flds, tags }) => ({
      noteId: id,
      guid,
      noteTypeId: mid,
      fields: new Map(
        flds.split('\x1f').map((text, ord) => [names.get([mid, ord].join()) ?? String(ord), text]),
      ),
      tags: tags.split(/\s+/).filter(Boolean),
    }),
  );
}
