import type { NoteType } from '../client/actions/replies';
import { foldCase } from '@/text/names';
import { replacementsIn } from '@/text/template';

interface StockType {
  /** Its names in an English profile. Anki translates them when it makes a collection. */
  name: string;
  fields: string[];
  isCloze?: boolean;
  /** For each template, what its front shows: filters, then the field's position. */
  fronts: string[];
}

export const STOCK_TYPES = {
  basic: { name: 'Basic', fields: ['Front', 'Back'], fronts: ['0'] },
  basicReversed: {
    name: 'Basic (and reversed card)',
    fields: ['Front', 'Back'],
    fronts: ['0', '1'],
  },
  optionalReversed: {
    name: 'Basic (optional reversed card)',
    fields: ['Front', 'Back', 'Add Reverse'],
    fronts: ['0', '1'],
  },
  typeIn: { name: 'Basic (type in the answer)', fields: ['Front', 'Back'], fronts: ['0 type:1'] },
  cloze: { name: 'Cloze', fields: ['Text', 'Back Extra'], isCloze: true, fronts: ['cloze:0'] },
} satisfies Record<string, StockType>;

export function stockTypeNamed(name: string): StockType | undefined {
  return Object.values(STOCK_TYPES).find((stock) => foldCase(stock.name) === foldCase(name));
}

/** The note type with a stock type's shape. Of several, the namesake, then one that Anki made. */
export function findByShape(stock: StockType, types: readonly NoteType[]): NoteType | undefined {
  const alike = types.filter((type) => hasShape(type, stock)).sort((a, b) => a.id - b.id);
  return (
    alike.find(({ name }) => name === stock.name) ??
    alike.find(({ isStock }) => isStock) ??
    alike[0]
  );
}

function hasShape({ isCloze, fields, templates }: NoteType, stock: StockType): boolean {
  const fronts = templates.map(({ front }) =>
    replacementsIn(front)
      .map(({ field, filters }) => [...filters, fields.indexOf(field)].join(':'))
      .join(' '),
  );
  return (
    isCloze === Boolean(stock.isCloze) &&
    fields.length === stock.fields.length &&
    fronts.join('|') === stock.fronts.join('|')
  );
}
