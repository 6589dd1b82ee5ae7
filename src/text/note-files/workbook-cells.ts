import { escapeText } from 'entities';
import { dateToSerial, format, getFormatDateInfo, getFormatFromId } from 'numfmt';
import { checkLimit } from './limits';
import {
  type Attributes,
  isTrue,
  type OfficeFile,
  type Relation,
  type XmlHandlers,
} from '../office-file';

/** A file does not say how its dates and decimals were shown. Like Excel, this uses the system's locale. */
const { locale } = new Intl.NumberFormat().resolvedOptions();
const DAYS_FROM_1900_TO_1904 = 1462;
const TAGS: Record<string, string> = {
  ...{ b: 'b', i: 'i', u: 'u', strike: 's' },
  ...{ superscript: 'sup', subscript: 'sub' },
};

export interface CellText {
  text: string;
  /** Only if a part of it is formatted. */
  html?: string;
  /** Why the cell has no value. */
  error?: string;
  isBold?: boolean;
}

/** A cell as the file has it. Columns count from 0. */
export interface StoredCell {
  column: number;
  type?: string;
  style: number;
  /** Absent for a formula that was never calculated. */
  value?: string;
  inline?: CellText;
}

/** What a sheet's cells refer to by number. */
interface Shared {
  strings: CellText[];
  styles: { pattern: string; isBold: boolean }[];
}

const isOn = ({ val }: Attributes): boolean => !['0', 'false', 'none'].includes(val ?? '');

export async function readShared(workbook: OfficeFile, relations: Relation[]): Promise<Shared> {
  const shared: Shared = { strings: [], styles: [] };
  const string = richText();
  const close = (name: string): void => {
    if (name === 'si') checkLimit('cells', shared.strings.push(string.take()));
  };
  for (const { type, part } of relations) {
    if (type === 'styles') await workbook.read(part, styleReader(shared));
    if (type === 'sharedStrings') await workbook.read(part, { ...string, close });
  }
  return shared;
}

function styleReader({ styles }: Shared): XmlHandlers {
  const patterns = new Map<string | undefined, string | undefined>();
  const boldFonts: boolean[] = [];
  let isInFonts = false;
  return {
    open(name, attributes, parent) {
      const { numFmtId = '0', formatCode, fontId } = attributes;
      if (parent === 'styleSheet') isInFonts = name === 'fonts';
      if (parent === 'numFmts') patterns.set(numFmtId, formatCode);
      if (parent === 'fonts') boldFonts.push(false);
      if (isInFonts && name === 'b') boldFonts[boldFonts.length - 1] = isOn(attributes);
      if (parent === 'cellXfs') {
        const pattern = patterns.get(numFmtId) ?? getFormatFromId(Number(numFmtId), locale);
        styles.push({ pattern, isBold: boldFonts[Number(fontId)] ?? false });
      }
    },
  };
}

export function readCell(cell: StoredCell, shared: Shared, is1904: boolean): CellText {
  const { type, style, value, inline } = cell;
  const { pattern, isBold } = shared.styles[style] ?? {};
  if (inline) return { ...inline, isBold };
  if (value === undefined) {
    const error = 'A formula has no value yet. Open the file in a spreadsheet, and save it again.';
    return { text: '=', error };
  }
  if (type === 'e') return { text: value, error: `A cell shows the error ${value}.` };
  if (type === 'b') return { text: isTrue(value) ? 'TRUE' : 'FALSE', isBold };
  if (type === 'str') return { text: unescapeCell(value), isBold };
  if (type !== 's') return { text: formatNumber(value, pattern, is1904), isBold };
  const string = shared.strings[Number(value)];
  if (!string) throw new Error('the text of a cell is missing.');
  return { ...string, isBold };
}

/** A number or an ISO date as its cell shows it. */
export function formatNumber(value: string, pattern = 'General', countsFrom1904 = false): string {
  const isIsoDate = Number.isNaN(Number(value));
  const number = isIsoDate ? dateToSerial(value.split(/[-T:Z]/).map(Number)) : Number(value);
  // Excel would show an ISBN as 9.78E+12.
  if (/^(general|@)$/i.test(pattern) && Number.isSafeInteger(number)) return String(number);
  // A duration, such as `[h]:mm`, is the same in both calendars.
  const isDate = countsFrom1904 && !isIsoDate && getFormatDateInfo(pattern).type.startsWith('date');
  const shift = isDate ? DAYS_FROM_1900_TO_1904 : 0;
  return format(pattern, (number ?? NaN) + shift, { locale }).trim();
}

type Run = { text: string; tags: string[] };

/** Collects the runs of a string. `take` returns that string, and starts the next. */
export function richText(): Required<Omit<XmlHandlers, 'close'>> & { take(): CellText } {
  const runs: Run[] = [];
  return {
    open(name, attributes, parent) {
      if (name === 'r' || (name === 't' && runs.length === 0)) runs.push({ text: '', tags: [] });
      const tag = TAGS[name === 'vertAlign' ? (attributes.val ?? '') : name];
      if (parent === 'rPr' && tag && isOn(attributes)) runs.at(-1)?.tags.push(tag);
    },
    text(text, element, parent) {
      const run = runs.at(-1);
      // `rPh` is the reading that Japanese Excel keeps beside a word, and does not show.
      if (run && element === 't' && parent !== 'rPh') run.text += text;
    },
    take: () => joinRuns(runs.splice(0)),
  };
}

function joinRuns(runs: Run[]): CellText {
  const text = runs.map((run) => unescapeCell(run.text)).join('');
  if (runs.every(({ tags }) => tags.length === 0)) return { text };
  const parts = runs.map(({ text, tags }) =>
    tags.reduce((html, tag) => `<${tag}>${html}</${tag}>`, escapeText(unescapeCell(text))),
  );
  return { text, html: parts.join('').trim().replaceAll('\n', '<br>') };
}

/** Excel writes a control character as `_x000D_`. */
function unescapeCell(text: string): string {
  return text
    .replace(/_x([\dA-F]{4})_/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16)))
    .replace(/\r+\n?/g, '\n');
}
