import { isTrue, type OfficeFile } from '@/text/office-file';
import { decorationTest, pagesToSample, type PlacedPicture } from '../decoration';
import { checkPageCount, NOTES_LABEL, type ParsedDocument } from '../parsed-document';
import {
  bodyText,
  type Graphics,
  graphicText,
  lines,
  loadPicture,
  type OfficePicture,
  pictureOf,
  readGraphics,
  tableRow,
} from './drawings';
import { child, childrenNamed, descendants, readTree, type XmlElement } from './xml';

/** Placeholders for the date, footer, header and slide number. */
const MARGINAL = ['dt', 'ftr', 'hdr', 'sldNum'];
const TITLES = ['title', 'ctrTitle'];

interface Slide {
  text: string;
  pictures: (OfficePicture & PlacedPicture)[];
  hidden?: true;
}

interface Shape {
  element: XmlElement;
  /** In the square of the slide's units. A placeholder may leave its size to the layout. */
  area?: number;
}

/** Slides are numbered as PowerPoint numbers them: in the order shown, with the hidden ones. */
export async function parsePptx(file: OfficeFile, main: string): Promise<ParsedDocument> {
  const presentation = await readTree(file, main);
  const partsById = new Map((await file.relationsOf(main)).map(({ id, part }) => [id, part]));
  const ids = childrenNamed(child(presentation, 'sldIdLst'), 'sldId');
  checkPageCount(ids.length);
  const slideArea = areaOf(child(presentation, 'sldSz'));

  const slides: Slide[] = [];
  const slide = async (page: number): Promise<Slide> => {
    const part = partsById.get(ids[page - 1]?.attributes.id) ?? `slide ${page}`;
    return (slides[page] ??= await readSlide(file, part, slideArea));
  };
  const sample = await Promise.all(pagesToSample(ids.length).map(slide));
  const isDecoration = decorationTest(sample.map(({ pictures }) => pictures));
  const picturesOn = async (page: number): Promise<OfficePicture[]> =>
    (await slide(page)).pictures.filter((picture) => !isDecoration(picture));

  return {
    facts: { kind: 'pptx', pageCount: ids.length },
    page: async (page) => ({ ...(await slide(page)), pictures: (await picturesOn(page)).length }),
    picture: async ({ page, picture = 1, crop }) =>
      loadPicture(file, (await picturesOn(page))[picture - 1] as OfficePicture, crop),
  };
}

async function readSlide(
  file: OfficeFile,
  part: string,
  slideArea: number | undefined,
): Promise<Slide> {
  const [slide, relations] = await Promise.all([readTree(file, part), file.relationsOf(part)]);
  const graphics = await readGraphics(file, relations);
  const shapes = shapesIn(child(slide, 'cSld', 'spTree'));
  const isTitle = ({ element }: Shape): number => Number(TITLES.includes(placeholderOf(element)));
  const texts = shapes
    .toSorted((a, b) => isTitle(b) - isTitle(a))
    .map(({ element }) => shapeText(element, graphics));

  const notesPart = relations.find(({ type }) => type === 'notesSlide')?.part;
  const notesPage = notesPart && file.has(notesPart) ? await readTree(file, notesPart) : undefined;
  const notes = lines(
    shapesIn(child(notesPage, 'cSld', 'spTree')).map(({ element }) =>
      shapeText(element, new Map()),
    ),
  );

  const background = child(slide, 'cSld', 'bg');
  const filled = background ? [...shapes, { element: background, area: slideArea }] : shapes;
  const pictures = filled.flatMap(({ element, area }) =>
    descendants(element, 'blipFill').flatMap((fill) => {
      const picture = pictureOf(fill, relations, file);
      if (!picture) return [];
      const fingerprint = file.fingerprintOf(picture.part);
      return { ...picture, fingerprint, area: area && slideArea && area / slideArea };
    }),
  );
  const { show } = slide.attributes;
  return {
    text: lines([...texts, notes && `${NOTES_LABEL}\n${notes}`]),
    pictures,
    hidden: (show !== undefined && !isTrue(show)) || undefined,
  };
}

/** The visible shapes, also those in groups, in the order that a screen reader takes. */
function shapesIn(group: XmlElement | undefined, scale = 1): Shape[] {
  return (group?.children ?? []).flatMap((element): Shape[] => {
    if (isTrue(child(element.children[0], 'cNvPr')?.attributes.hidden)) return [];
    const frame = child(element, 'spPr', 'xfrm') ?? child(element, 'grpSpPr', 'xfrm');
    const area = areaOf(child(frame, 'ext'));
    if (element.name !== 'grpSp') return [{ element, area: area && area * scale }];
    const inner = areaOf(child(frame, 'chExt'));
    return shapesIn(element, area && inner ? (scale * area) / inner : scale);
  });
}

function areaOf(size: XmlElement | undefined): number | undefined {
  return Number(size?.attributes.cx) * Number(size?.attributes.cy) || undefined;
}

function placeholderOf(shape: XmlElement): string {
  return child(shape.children[0], 'nvPr', 'ph')?.attributes.type ?? '';
}

function shapeText(shape: XmlElement, graphics: Graphics): string {
  if (MARGINAL.includes(placeholderOf(shape))) return '';
  return lines(
    descendants(shape, 'txBody', 'tr', 'relIds', 'chart').map((part) => {
      if (part.name === 'txBody') return bodyText(part);
      if (part.name !== 'tr') return graphicText(part, graphics);
      return tableRow(childrenNamed(part, 'tc').map((cell) => bodyText(child(cell, 'txBody'))));
    }),
  );
}
