import type { NoteType } from '@/anki/client/actions/replies';
import { hasCloze } from '@/text/cloze';
import { matchName, suggest } from '@/text/names';
import { languageCode, sideOf } from '@/text/note-files/column-names';
import type { Column, ParsedFile, Row } from '@/text/note-files/parsed';
import { attempt, Failure, invalid } from '@/core/failure';
import { listSome } from '@/core/lists';
import { findByShape, STOCK_TYPES, stockTypeNamed } from '@/anki/ports/stock-note-types';
import { fieldNamed } from './column-fields';

/** Gives each row of a file its note type. */
export class RowTypes {
  private readonly chosen?: NoteType;
  private readonly byName = new Map<string, NoteType>();
  private readonly byColumns = new Map<string, NoteType | Failure>();

  constructor(
    private readonly types: NoteType[],
    /** The type that the call names. */
    named: NoteType | undefined,
    private readonly parsed: ParsedFile,
  ) {
    this.chosen = named ?? (parsed.noteType ? this.named(parsed.noteType) : undefined);
  }

  /** `existing` is the type of the note that has the row's guid. */
  of(row: Row, existing?: string): NoteType {
    if (row.noteType !== undefined) return this.named(row.noteType);
    const isCloze = hasCloze(row.fields[0]?.text ?? '');
    // One Markdown file often holds both kinds of card.
    if (this.chosen && (this.parsed.format !== 'markdown' || this.chosen.isCloze === isCloze))
      return this.chosen;
    if (existing !== undefined) return this.named(existing);

    const key = [isCloze, row.isReversed, ...row.fields.map(({ name }) => name)].join('\n');
    const type = this.byColumns.get(key) ?? attempt(() => this.inferFromColumns(row, isCloze));
    this.byColumns.set(key, type);
    if (type instanceof Failure) throw type;
    return type;
  }

  private named(name: string): NoteType {
    const known = this.byName.get(name);
    if (known) return known;
    const names = this.types.map((type) => type.name);
    const stock = stockTypeNamed(name);
    const type =
      this.types.find(({ id }) => this.parsed.anki && String(id) === name) ??
      this.types[names.indexOf(matchName(name, names) ?? '')] ??
      (stock && findByShape(stock, this.types));
    if (!type)
      throw new Failure('notFound', `There is no note type "${name}".`, suggest(name, names));
    this.byName.set(name, type);
    return type;
  }

  /** The stock type, unless it lacks a field that the columns name and one other type has them all. */
  private inferFromColumns({ fields, isReversed }: Row, isCloze: boolean): NoteType {
    const shape = isCloze ? 'cloze' : isReversed ? 'basicReversed' : 'basic';
    const stock = findByShape(STOCK_TYPES[shape], this.types);
    const candidates = this.types.filter((type) => type.isCloze === isCloze);
    const fits = (type: NoteType, { name }: Column): boolean =>
      name === undefined || !!fieldNamed(name, type) || sideOf(name) !== undefined;
    const needed = fields.filter(
      (column) =>
        !(column.isOptional || languageCode(column.name ?? '')) ||
        candidates.some((type) => fits(type, column)),
    );
    const fitting = candidates.filter((type) => needed.every((column) => fits(type, column)));
    const type = fitting.length === 0 || (stock && fitting.includes(stock)) ? stock : fitting[0];
    if (!type)
      throw invalid('No note type is named, and the stock one is gone.', 'Pass modelName.');
    if (type === stock || fitting.length === 1) return type;
    throw invalid(
      `Several note types have these fields: ${listSome(fitting.map(({ name }) => name))}.`,
      'Pass modelName.',
    );
  }
}
