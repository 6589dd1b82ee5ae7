import { escapeText } from 'entities';
import { dateToSerial, format, getFormatFromId, isDateFormat } from 'numfmt';
import type { Attributes, Workbook, XmlHandlers } from './workbook';

/** A file does not say how its dates and decimals were shown. Excel follows the computer, and so do we. */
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
}

export interface Style {
  pattern: string;
  isBold: boolean;
}

const isOn = ({ val }: Attributes): boolean => !['0', 'false', 'none'].includes(val ?? '');

/** The styles of cells, by number. */
export async function readStyles(workbook: Workbook, part: string): Promise<Style[]> {
  const patterns = new Map<string | undefined, string | undefined>();
  const boldFonts: boolean[] = [];
  const styles: Style[] = [];
  let isInFonts = false;
  await workbook.read(part, {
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
  });
  return styles;
}

/** A number or an ISO date as its cell shows it. */
export function displayed(value: string, pattern = 'General', countsFrom1904 = false): string {
  const isIsoDate = Number.isNaN(Number(value));
  const number = isIsoDate ? dateToSerial(value.split(/[-T:Z]/).map(Number)) : Number(value);
  // Excel would show an ISBN as 9.78E+12.
  if (/^(general|@)$/i.test(pattern) && Number.isSafeInteger(number)) return String(number);
  const shift = countsFrom1904 && !isIsoDate && isDateFormat(pattern) ? DAYS_FROM_1900_TO_1904 : 0;
  return format(pattern, (number ?? NaN) + shift, { locale }).trim();
}

/** Collects one string: plain, or made of runs with their own formatting. */
export class RichText implements XmlHandlers {
  private runs: { text: string; tags: string[] }[] = [];

  open(name: string, attributes: Attributes, parent: string | undefined): void {
    if (name === 'r' || (name === 't' && this.runs.length === 0))
      this.runs.push({ text: '', tags: [] });
    const tag = TAGS[name === 'vertAlign' ? (attributes.val ?? '') : name];
    if (parent === 'rPr' && tag && isOn(attributes)) this.runs.at(-1)?.tags.push(tag);
  }

  text(text: string, element: string | undefined, parent: string | undefined): void {
    const run = this.runs.at(-1);
    // `rPh` is the reading that Japanese Excel keeps beside a word, and does not show.
    if (run && element === 't' && parent !== 'rPh') run.text += text;
  }

  /** What was collected since the last call. */
  take(): CellText {
    const runs = this.runs.splice(0).map(({ text, tags }) => ({ text: unescaped(text), tags }));
    const text = runs.map((run) => run.text).join('');
    if (runs.every(({ tags }) => tags.length === 0)) return { text };
    const parts = runs.map(({ text, tags }) =>
      tags.reduce((html, tag) => `<${tag}>${html}</${tag}>`, escapeText(text)),
    );
    return { text, html: parts.join('').trim().replaceAll('\n', '<br>') };
  }
}

/** Excel writes a control character as `_x000D_`. */
export function unescaped(text: string): string {
  return text
    .replace(/_x([\dA-F]{4})_/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16)))
    .replace(/\r+\n?/g, '\n');
}
