// What slides and Word files share: text in shapes, tables, SmartArt, charts and pictures.
import { extname } from 'node:path';
import { groupBy } from '@/core/lists';
import type { Box } from '@/features/pictures/picture';
import type { OfficeFile, Relation } from '@/text/office-file';
import { type EmbeddedPicture, within } from '../parsed-document';
import { joinRuns, type Run, textInFont } from '../runs';
import { equationText } from './equations';
import { levelOf, numeral } from './numbering';
import { child, childrenNamed, descendants, readTree, valueAt, type XmlElement } from './xml';

export interface OfficePicture {
  part: string;
  /** What the author left visible. */
  crop?: Box;
}

/** The text of the SmartArt and charts of a part, by the id that refers to each. */
export type Graphics = Map<string | undefined, string>;

export function lines(texts: (string | undefined)[]): string {
  return texts.filter((text) => text?.trim()).join('\n');
}

export function tableRow(cells: string[]): string {
  const texts = cells.map((cell) => cell.trim().replace(/\s*\n\s*/g, ' / '));
  return texts.some(Boolean) ? texts.join(' | ') : '';
}

/** A shape's paragraphs, with their indents and numbers. */
export function bodyText(body: XmlElement | undefined): string {
  const counts: (number | undefined)[] = [];
  return lines(
    childrenNamed(body, 'p').map((paragraph) => {
      const text = joinRuns(paragraph.children.map(runOf)).trim();
      if (!text) return '';
      const level = levelOf(child(paragraph, 'pPr')?.attributes.lvl);
      const list = child(paragraph, 'pPr', 'buAutoNum')?.attributes;
      const number = list && (counts[level] ?? Number(list.startAt ?? 1) - 1) + 1;
      counts.length = level;
      counts[level] = number;
      return '  '.repeat(level) + (number ? `${numeral(number, list.type ?? '')}. ` : '') + text;
    }),
  );
}

function runOf(element: XmlElement): Run {
  if (element.name === 'br') return { text: '\n' };
  if (element.name === 'm') return { text: element.children.map(equationText).join('') };
  const properties = child(element, 'rPr');
  const font = (name: string): string | undefined => child(properties, name)?.attributes.typeface;
  const text = textInFont(child(element, 't')?.text ?? '', font('latin'), font('sym'));
  const { baseline = '0', strike = 'noStrike' } = properties?.attributes ?? {};
  if (parseFloat(baseline)) return { text, style: parseFloat(baseline) > 0 ? 'sup' : 'sub' };
  return { text, style: strike === 'noStrike' ? undefined : 'struck' };
}

export async function readGraphics(file: OfficeFile, relations: Relation[]): Promise<Graphics> {
  const graphics: Graphics = new Map();
  for (const { id, type, part } of relations) {
    const read = type === 'diagramData' ? smartArtText : type === 'chart' ? chartText : undefined;
    if (read && file.has(part)) graphics.set(id, read(await readTree(file, part)));
  }
  return graphics;
}

/** For a `relIds` (SmartArt) or `chart` element. */
export function graphicText({ attributes }: XmlElement, graphics: Graphics): string {
  return graphics.get(attributes.dm ?? attributes.id) ?? '';
}

/** The outline that SmartArt is drawn from. */
function smartArtText(model: XmlElement): string {
  const points = new Map(descendants(model, 'pt').map((pt) => [pt.attributes.modelId, pt]));
  const root = [...points.values()].find(({ attributes }) => attributes.type === 'doc');
  const links = descendants(model, 'cxn')
    .map(({ attributes }) => attributes)
    .filter(({ type = 'parOf' }) => type === 'parOf')
    .sort((a, b) => Number(a.srcOrd) - Number(b.srcOrd));
  const linksFrom = groupBy(links, ({ srcId }) => srcId);
  const outline = (id: string | undefined, depth: number): string[] => {
    const own = linksFrom.get(id) ?? [];
    // A damaged file may link in a circle.
    linksFrom.delete(id);
    return own.flatMap(({ destId }) => {
      const text = bodyText(child(points.get(destId), 't'));
      return [text && `${'  '.repeat(depth)}- ${text}`, ...outline(destId, depth + 1)];
    });
  };
  return lines(outline(root?.attributes.modelId, 0));
}

/** A chart's titles, and its data as a table with a row for each series. */
function chartText(chart: XmlElement): string {
  const values = (series: XmlElement | undefined, ...names: string[]): string[] => {
    const cells: string[] = [];
    const source = series?.children.find(({ name }) => names.includes(name));
    for (const point of descendants(descendants(source, 'lvl')[0] ?? source, 'pt')) {
      const index = Number(point.attributes.idx);
      if (index < 1000) cells[index] = child(point, 'v')?.text ?? '';
    }
    const length = Math.min(Number(valueAt(descendants(source, 'ptCount')[0]) ?? 0), 1000);
    return Array.from({ length: Math.max(length, cells.length) }, (_, index) => cells[index] ?? '');
  };
  const titles = descendants(chart, 'title').map((title) => bodyText(child(title, 'tx', 'rich')));
  let heading = '';
  const rows = descendants(chart, 'ser').flatMap((series) => {
    const previous = heading;
    heading = tableRow(['', ...values(series, 'cat', 'xVal')]);
    const name = descendants(child(series, 'tx'), 'v')[0]?.text ?? '';
    return [
      heading === previous ? '' : heading,
      tableRow([name, ...values(series, 'val', 'yVal')]),
    ];
  });
  return lines([...titles, ...rows]);
}

/** The picture of a `blipFill`, or of Word's older `imagedata`. One that is only linked is left out. */
export function pictureOf(
  fill: XmlElement,
  relations: Relation[],
  file: OfficeFile,
): OfficePicture | undefined {
  const id =
    fill.name === 'imagedata'
      ? fill.attributes.id
      : descendants(fill, 'blip', 'svgBlip')
          .flatMap((blip) => [blip, ...descendants(blip, 'svgBlip')])
          .find(({ attributes }) => attributes.embed)?.attributes.embed;
  const part = id && relations.find((relation) => relation.id === id)?.part;
  if (!part || !file.has(part)) return undefined;
  const { l, t, r, b } = child(fill, 'srcRect')?.attributes ?? {};
  const [left, top] = [shareOf(l), shareOf(t)];
  const crop = { left, top, width: 1 - left - shareOf(r), height: 1 - top - shareOf(b) };
  const isCropped = crop.width > 0 && crop.height > 0 && crop.width * crop.height < 1;
  return { part, crop: isCropped ? crop : undefined };
}

/** Thousandths of a percent, or a percentage. A negative crop only adds an empty margin. */
function shareOf(given = '0'): number {
  return Math.max(parseFloat(given) / (given.endsWith('%') ? 100 : 100_000), 0) || 0;
}

export async function loadPicture(
  file: OfficeFile,
  picture: OfficePicture,
  crop: Box | undefined,
): Promise<EmbeddedPicture> {
  return {
    bytes: await file.bytesOf(picture.part),
    ending: extname(picture.part).toLowerCase(),
    crop: picture.crop ? within(picture.crop, crop) : crop,
  };
}
