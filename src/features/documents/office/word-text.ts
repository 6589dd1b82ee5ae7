import { joinRuns, type Run, symbolIn, textInFont } from '../runs';
import { type Graphics, graphicText, tableRow } from './drawings';
import { equationText } from './equations';
import type { WordStyles } from './word-styles';
import { child, descendants, isOn, valueAt, type XmlElement } from './xml';

// Marks in the text, which are resolved when it is cut into pages. A run's text has no control characters.
export const PAGE_BREAK = '\f';
/** A new page begins here, unless one has just begun. */
export const PAGE_START = '\v';
/** Holds an index into `WordText.anchored`. */
export const ANCHOR = /\0(\d+)\0/g;

/** Deleted text, and properties. */
const UNSEEN = new Set(['del', 'moveFrom', 'pPr', 'rPr', 'sdtPr', 'sectPr']);
const SIGNS = new Map(
  Object.entries({
    tab: '\t',
    ptab: '\t',
    cr: '\n',
    noBreakHyphen: '-',
    lastRenderedPageBreak: PAGE_START,
  }),
);

/** The text of a Word file as it reads with all tracked changes accepted. */
export class WordText {
  /** Pictures and references to notes, which belong to the page that their anchor falls on. */
  readonly anchored: XmlElement[] = [];
  private readonly sections: XmlElement[];

  constructor(
    body: XmlElement | undefined,
    private readonly styles: WordStyles,
    private readonly graphics: Graphics,
  ) {
    this.sections = descendants(body, 'sectPr');
  }

  blocks(parent: XmlElement | undefined): string {
    return (parent?.children ?? [])
      .map((element) => {
        if (element.name === 'p') return this.paragraph(element);
        if (element.name === 'tr') return this.row(element);
        return UNSEEN.has(element.name) ? '' : this.blocks(element);
      })
      .join('');
  }

  private paragraph(paragraph: XmlElement): string {
    const text = joinRuns(this.runsIn(paragraph));
    const isJoinedToNext =
      child(paragraph, 'pPr', 'rPr', 'del') ?? child(paragraph, 'pPr', 'rPr', 'moveFrom');
    if (isJoinedToNext) return text;
    const label = this.styles.nextLabel(paragraph);
    const before = isOn(this.styles.property(paragraph, 'pageBreakBefore')) ? PAGE_START : '';
    // The label goes after any page break that the paragraph starts with.
    const labelled = text.replace(/\S/, (first) => label + first);
    return `${before}${labelled}\n${this.endsPage(paragraph) ? PAGE_START : ''}`;
  }

  /** A section's last paragraph holds its settings, but the next section's say how that one begins. */
  private endsPage(paragraph: XmlElement): boolean {
    const section = child(paragraph, 'pPr', 'sectPr');
    if (!section) return false;
    const type = valueAt(this.sections[this.sections.indexOf(section) + 1], 'type');
    return type !== 'continuous' && type !== 'nextColumn';
  }

  /** A row that runs over the end of a page has that break in each cell. It moves whole to the next page. */
  private row(row: XmlElement): string {
    if (child(row, 'trPr', 'del')) return '';
    const cells = descendants(row, 'tc').map((cell) => this.blocks(cell));
    const breaks = Math.max(0, ...cells.map((cell) => cell.split(PAGE_START).length - 1));
    const text = tableRow(cells.map((cell) => cell.replace(/[\f\v]/g, '')));
    return `${breaks > 0 ? PAGE_START : ''}${text}\n${PAGE_BREAK.repeat(Math.max(breaks - 1, 0))}`;
  }

  private runsIn(parent: XmlElement | undefined): Run[] {
    return (parent?.children ?? []).flatMap((element) => {
      if (element.name === 'r') return this.run(element);
      if (element.name.startsWith('oMath')) return { text: equationText(element) };
      return UNSEEN.has(element.name) ? [] : this.runsIn(element);
    });
  }

  private run(run: XmlElement): Run[] {
    const property = (name: string): XmlElement | undefined => this.styles.property(run, name);
    if (isOn(property('vanish'))) return [];
    const position = valueAt(property('vertAlign'));
    const struck = isOn(property('strike')) || isOn(property('dstrike')) ? 'struck' : undefined;
    const style = position === 'superscript' ? 'sup' : position === 'subscript' ? 'sub' : struck;
    return run.children.map((element): Run => {
      const { font = '', char = '20' } = element.attributes;
      if (element.name === 't')
        return { text: textInFont(element.text, property('rFonts')?.attributes.ascii), style };
      if (element.name === 'sym')
        return { text: symbolIn(font, String.fromCharCode(parseInt(char, 16))), style };
      return { text: this.inline(element) };
    });
  }

  private inline(element: XmlElement): string {
    switch (element.name) {
      case 'br':
        return element.attributes.type === 'page' ? PAGE_BREAK : '\n';
      case 'ruby':
        return `${joinRuns(this.runsIn(child(element, 'rubyBase')))}[${joinRuns(this.runsIn(child(element, 'rt')))}]`;
      case 'footnoteReference':
      case 'endnoteReference':
      case 'blipFill':
      case 'imagedata':
        return `\0${this.anchored.push(element) - 1}\0`;
      case 'txbxContent':
        return `\n${this.blocks(element).replace(/[\f\v]/g, '')}`;
      case 'relIds':
      case 'chart':
        return `\n${graphicText(element, this.graphics)}\n`;
      case 'rPr':
        return '';
      default:
        return SIGNS.get(element.name) ?? element.children.map((one) => this.inline(one)).join('');
    }
  }
}
