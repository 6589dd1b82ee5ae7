import type { NoteType } from '@/anki/replies';
import { COLUMNS_HINT, describeColumns } from '@/content/note-files/columns';
import type { Parsed, Problem, Row } from '@/content/note-files/parsed';
import { attempt, type Failure, invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { listSome } from '@/core/lists';
import type { Format } from '../notes/formatter';
import { LEFT_OUT, type Place, placeColumns } from './column-fields';
import type { ReadFile } from './row-drafts';
import type { HeldNote } from './row-matcher';
import { RowTypes } from './row-types';

export type MappedRow = ReturnType<RowMapper['map']> & { row: Row; type: NoteType };

/** Gives each row its note type and fields. */
export function mapRows(
  { parsed, types, namedType, format }: ReadFile,
  heldFor: (row: Row) => HeldNote | undefined,
): { mapped: MappedRow[]; problems: Problem[] } {
  const rowTypes = new RowTypes(types, namedType, parsed);
  const mapper = new RowMapper(parsed, format);
  const mapped: MappedRow[] = [];
  const unfit: { line: number; failure: Failure }[] = [];
  for (const row of parsed.rows) {
    const failure = attempt(() => {
      const type = rowTypes.of(row, heldFor(row)?.modelName);
      mapped.push({ row, type, ...mapper.map(row, type) });
    });
    if (failure) unfit.push({ line: row.line, failure });
  }
  // Where most rows do not fit, it is the columns that are misread, and the rest would be wrong too.
  if (unfit[0] && unfit.length > mapped.length) throw unfit[0].failure;
  if (mapper.leftOut.size > 0) {
    currentJob().warn(
      `These keys have no field, and were left out: ${listSome([...mapper.leftOut])}. To take them, pass columns.`,
    );
  }
  const problems = unfit.map(({ line, failure }) => ({ line, reason: failure.explanation }));
  return { mapped, problems };
}

/** Gives each cell of a row its field. */
export class RowMapper {
  /** The names of the columns whose text was not taken. */
  readonly leftOut = new Set<string>();
  private readonly places = new Map<string, Place[]>();

  constructor(
    private readonly parsed: Parsed,
    private readonly format: Format | undefined,
  ) {}

  map(row: Row, type: NoteType): { fields: Map<string, string>; tags: string[] } {
    let key = String(type.id);
    for (const { name, position } of row.fields) key += `\0${name}\0${position}`;
    const places = this.places.get(key) ?? placeColumns(row.fields, type);
    this.places.set(key, places);

    const spare = this.tagsPosition(places);
    const fields = new Map<string, string>();
    let { tags } = row;
    row.fields.forEach((column, at) => {
      const { name, text, isUnset } = column;
      const place = places[at];
      if (isUnset) return;
      if (typeof place === 'string') {
        const parts = [fields.get(place), text].filter(Boolean);
        fields.set(place, parts.join(this.format === 'html' ? '<br>' : '\n'));
      } else if (!text.trim()) {
        return;
      } else if (place === LEFT_OUT) {
        this.leftOut.add(name ?? '');
      } else if (at === spare) {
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
    const spare = places.findLastIndex(Boolean) + 1;
    return spare < (this.parsed.anki?.columnsForFieldsOrTags ?? 0) ? spare : undefined;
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
