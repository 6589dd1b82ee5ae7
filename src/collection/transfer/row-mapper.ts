import { dirname, isAbsolute, join } from 'node:path';
import { unescape } from 'node:querystring';
import type { NoteType } from '@/anki/replies';
import { clozeNumbers } from '@/content/cloze';
import { picturesIn } from '@/content/markup/convert';
import { matchName, suggest } from '@/content/names';
import { plainName, sideOf } from '@/content/note-files/columns';
import { COLUMNS_HINT } from '@/content/note-files/csv';
import type { Parsed, Row } from '@/content/note-files/parsed';
import { Failure, invalid } from '@/core/failure';
import { findByShape, STOCK_TYPES, stockTypeNamed } from '../note-types/stock';
import type { NewNote } from '../notes/addition-planner';

/** Gives each row of a file its note type, and each of its cells a field. */
export class RowMapper {
  private readonly basic?: NoteType;
  private readonly cloze?: NoteType;
  private readonly byNames = new Map<string, NoteType | undefined>();

  constructor(
    private readonly types: NoteType[],
    /** The type that the call or the file names for all rows. */
    private readonly chosen: NoteType | undefined,
    private readonly parsed: Parsed,
    /** Where the file is, if it is one. */
    private readonly path?: string,
  ) {
    this.basic = findByShape(STOCK_TYPES.basic, types);
    this.cloze = findByShape(STOCK_TYPES.cloze, types);
  }

  noteOf(row: Row): NewNote & { modelName: string } {
    const type = this.typeOf(row);
    const fields: Record<string, string> = {};
    row.fields.forEach(({ name, text, isUnset }, position) => {
      if (isUnset) return;
      const field = name === undefined ? type.fields[position] : fieldFor(name, type);
      if (field !== undefined && !(field in fields)) fields[field] = text;
      else if (text.trim()) {
        const what = name === undefined ? `Column ${position + 1}` : `The column "${name}"`;
        throw invalid(
          `${what} has no field of its own in "${type.name}" (${type.fields.join(', ')}).`,
          COLUMNS_HINT,
        );
      }
    });
    const { format } = this.parsed;
    const media = format === 'markdown' ? this.picturesOf(fields) : undefined;
    return { modelName: type.name, deckName: row.deck, tags: row.tags, fields, format, media };
  }

  private typeOf({ noteType, fields }: Row): NoteType {
    if (noteType !== undefined) return this.named(noteType);
    const isCloze = clozeNumbers(fields[0]?.text ?? '').size > 0;
    // One Markdown file often holds both kinds of card.
    const suits = this.parsed.format !== 'markdown' || this.chosen?.isCloze === isCloze;
    const type =
      (suits && this.chosen) ||
      this.withFields(fields, isCloze) ||
      (isCloze ? this.cloze : this.basic);
    if (!type)
      throw invalid('No note type is named, and the stock one is gone.', 'Pass modelName.');
    return type;
  }

  private named(name: string): NoteType {
    const names = this.types.map((type) => type.name);
    const stock = stockTypeNamed(name);
    const type =
      this.types[names.indexOf(matchName(name, names) ?? '')] ??
      (stock && findByShape(stock, this.types));
    if (!type)
      throw new Failure('notFound', `There is no note type "${name}".`, suggest(name, names));
    return type;
  }

  /** The one type that has these fields, if the stock type does not. */
  private withFields(fields: Row['fields'], isCloze: boolean): NoteType | undefined {
    const names = fields.flatMap(({ name }) => name ?? []);
    const key = [isCloze, ...names].join('\n');
    if (!this.byNames.has(key)) {
      const fitting = this.types.filter(
        (type) => type.isCloze === isCloze && names.every((name) => fieldFor(name, type)),
      );
      const usual = isCloze ? this.cloze : this.basic;
      this.byNames.set(key, fitting.length === 1 && fitting[0] !== usual ? fitting[0] : undefined);
    }
    return this.byNames.get(key);
  }

  /** A picture with no folder to look in is taken to be in Anki's media already. */
  private picturesOf(fields: Record<string, string>): NewNote['media'] {
    return Object.entries(fields).flatMap(([field, text]) =>
      picturesIn(text).flatMap((source) => {
        const path = unescape(source);
        if (/^(https?|data):/i.test(source)) return [];
        if (isAbsolute(path) || source.startsWith('file:'))
          return { field, inPlaceOf: source, path };
        return this.path ? { field, inPlaceOf: source, path: join(dirname(this.path), path) } : [];
      }),
    );
  }
}

function fieldFor(name: string, { fields }: NoteType): string | undefined {
  return (
    matchName(name, fields) ??
    fields.find((field) => plainName(field) === plainName(name)) ??
    fields[sideOf(name) ?? -1]
  );
}
