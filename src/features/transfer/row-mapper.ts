import type { NoteType } from '@/anki/client/actions/replies';
import { attempt, type Failure, invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { listSome } from '@/core/lists';
import type { Format } from '@/features/notes/formatter';
import { COLUMNS_HINT, describeColumns } from '@/text/note-files/columns';
import type { ParsedFile, Problem, Row } from '@/text/note-files/parsed';
import { LEFT_OUT, type Place, placeColumns } from './column-fields';
import type { ExistingNote, ReadFile } from './row-drafts';
import { RowTypes } from './row-types';

export type MappedRow = ReturnType<RowMapper['map']> & {
  row: Row;
  type: NoteType;
  existing?: ExistingNote;
  /** Its file, if that is one of a folder's. */
  path?: string;
};

/** Gives each row its note type and fields. */
export function mapRows(
  { parsed, types, namedType, format, folder }: ReadFile,
  findByGuid: (row: Row) => ExistingNote | undefined,
): { mapped: MappedRow[]; problems: Problem[] } {
  const rowTypes = new RowTypes(types, namedType, parsed);
  const mapper = new RowMapper(parsed, format);
  const mapped: MappedRow[] = [];
  const failed: { line: number; failure: Failure }[] = [];
  for (const row of parsed.rows) {
    const failure = attempt(() => {
      const existing = findByGuid(row);
      const type = rowTypes.of(row, existing?.modelName);
      const { fields, tags } = mapper.map(row, type);
      mapped.push({ row, type, existing, fields, tags });
    });
    if (failure) failed.push({ line: row.line, failure });
  }
  // If most rows fail, the columns were misread, and the other rows would be wrong too.
  // Of a folder's file only the changed rows are given, so their share says nothing.
  if (!folder && failed[0] && failed.length > mapped.length) throw failed[0].failure;
  if (mapper.leftOut.size > 0) {
    currentJob().warn(
      `These keys have no field, and were left out: ${listSome([...mapper.leftOut])}. To take them, pass columns.`,
    );
  }
  const problems = failed.map(({ line, failure }) => ({ line, reason: failure.explanation }));
  return { mapped, problems };
}

/** Gives each cell of a row its field. */
class RowMapper {
  /** The names of the columns whose text was not taken. */
  readonly leftOut = new Set<string>();
  private readonly places = new Map<string, Place[]>();

  constructor(
    private readonly parsed: ParsedFile,
    private readonly format: Format | undefined,
  ) {}

  map(row: Row, type: NoteType): { fields: Map<string, string>; tags: string[] } {
    let key = String(type.id);
    for (const { name, position } of row.fields) key += `\0${name}\0${position}`;
    let places = this.places.get(key);
    if (!places) this.places.set(key, (places = placeColumns(row.fields, type)));

    const fields = new Map<string, string>();
    let { tags } = row;
    row.fields.forEach((column, at) => {
      const { name, text, isUnset } = column;
      const place = places[at];
      if (isUnset) return;
      if (typeof place === 'string') {
        const earlier = fields.get(place) ?? '';
        const lineBreak = this.format === 'html' ? '<br>' : '\n';
        fields.set(place, earlier && text ? earlier + lineBreak + text : earlier + text);
      } else if (!text.trim()) {
        return;
      } else if (place === LEFT_OUT) {
        this.leftOut.add(name ?? '');
      } else if (at === this.tagsPosition(places)) {
        this.parsed.detected.tagsColumn = (column.index ?? at) + 1;
        tags = row.source?.cells[column.index ?? at]?.split(/\s/).filter(Boolean) ?? [];
      } else {
        throw noFieldFor(column, row, type);
      }
    });
    return { fields, tags };
  }

  /** Anki takes the first column after the fields as tags, if the first row has one. */
  private tagsPosition(places: Place[]): number | undefined {
    const position = places.findLastIndex(Boolean) + 1;
    return position < (this.parsed.anki?.columnsForFieldsOrTags ?? 0) ? position : undefined;
  }
}

function noFieldFor({ name, index = 0 }: Row['fields'][number], row: Row, type: NoteType): Failure {
  const what = name === undefined ? `Column ${index + 1}` : `The column "${name}"`;
  const columns = row.source ? ` ${describeColumns(row.source)}` : '';
  return invalid(
    `${what} has no field of its own in "${type.name}" (${type.fields.join(', ')}).${columns}`,
    `${COLUMNS_HINT} Or pass modelName.`,
  );
}
