import { levelOf, numeral } from './numbering';
import { child, childrenNamed, valueAt, type XmlElement } from './xml';

const MAX_INHERITANCE = 10;

function byId(
  parent: XmlElement | undefined,
  name: string,
  key: string,
): Map<string | undefined, XmlElement> {
  return new Map(childrenNamed(parent, name).map((one) => [one.attributes[key] ?? '', one]));
}

/** A Word file's styles and lists. It counts list items, so paragraphs must come in order. */
export class WordStyles {
  private readonly styles;
  private readonly lists;
  private readonly definitions;
  /** The last number at each level. Lists with one definition count on together. */
  private readonly counts = new Map<XmlElement, number[]>();
  private readonly begun = new Set<XmlElement>();

  constructor(styles: XmlElement | undefined, numbering: XmlElement | undefined) {
    this.styles = byId(styles, 'style', 'styleId');
    this.lists = byId(numbering, 'num', 'numId');
    this.definitions = byId(numbering, 'abstractNum', 'abstractNumId');
  }

  /** A property of a paragraph (`p`) or run (`r`): its own, or else its style's. */
  property(element: XmlElement, ...path: string[]): XmlElement | undefined {
    const group = `${element.name}Pr`;
    let found = child(element, group, ...path);
    let style = this.styles.get(valueAt(element, group, `${element.name}Style`));
    for (let depth = 0; !found && style && depth < MAX_INHERITANCE; depth++) {
      found = child(style, group, ...path);
      style = this.styles.get(valueAt(style, 'basedOn'));
    }
    return found;
  }

  /** What stands before a paragraph's text: `## ` for a heading, and a list's bullet or number. */
  nextLabel(paragraph: XmlElement): string {
    const outline = Number(valueAt(this.property(paragraph, 'outlineLvl')));
    const heading = outline >= 0 && outline < 9 ? `${'#'.repeat(outline + 1)} ` : '';
    const list = this.lists.get(valueAt(this.property(paragraph, 'numPr', 'numId')));
    const level = levelOf(valueAt(this.property(paragraph, 'numPr', 'ilvl')));
    const mark = list && this.nextMark(list, level);
    return mark ? `${heading || '  '.repeat(level)}${mark} ` : heading;
  }

  private nextMark(list: XmlElement, level: number): string | undefined {
    const definition = this.definitions.get(valueAt(list, 'abstractNumId'));
    if (!definition) return '-';
    const atLevel = (parent: XmlElement, name: string, depth: number): XmlElement | undefined =>
      childrenNamed(parent, name).find(({ attributes }) => attributes.ilvl === String(depth));
    const setting = (depth: number, name: string): string | undefined =>
      valueAt(atLevel(list, 'lvlOverride', depth), 'lvl', name) ??
      valueAt(atLevel(definition, 'lvl', depth), name);
    const start = (depth: number): number => Number(setting(depth, 'start') ?? 1);

    const counts = (this.counts.get(definition) ?? []).slice(0, level + 1);
    const restart = child(atLevel(list, 'lvlOverride', level), 'startOverride');
    counts[level] =
      restart && !this.begun.has(restart)
        ? Number(valueAt(restart))
        : (counts[level] ?? start(level) - 1) + 1;
    if (restart) this.begun.add(restart);
    this.counts.set(definition, counts);

    if (setting(level, 'numFmt') === 'bullet') return '-';
    return setting(level, 'lvlText')?.replace(/%([1-9])/g, (_, digit: string) => {
      const depth = Number(digit) - 1;
      return numeral(counts[depth] ?? start(depth), setting(depth, 'numFmt') ?? '');
    });
  }
}
