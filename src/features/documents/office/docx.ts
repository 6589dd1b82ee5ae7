import type { OfficeFile } from '@/text/office-file';
import { checkPageCount, type ParsedDocument } from '../parsed-document';
import { lines, loadPicture, type OfficePicture, pictureOf, readGraphics } from './drawings';
import { WordStyles } from './word-styles';
import { ANCHOR, PAGE_BREAK, PAGE_START, WordText } from './word-text';
import { child, descendants, readTree, type XmlElement } from './xml';

/** In characters. Text between breaks that no page could hold is cut into pages of the usual length. */
const FULLEST_PAGE = 6000;
const USUAL_PAGE = 3000;

interface WordPage {
  text: string;
  pictures: OfficePicture[];
}

/** Pages end where Word last laid them out. Other programs record only the breaks that the author put in. */
export async function parseDocx(file: OfficeFile, main: string): Promise<ParsedDocument> {
  const relations = await file.relationsOf(main);
  const related = async (wanted: string): Promise<XmlElement | undefined> => {
    const part = relations.find(({ type }) => type === wanted)?.part;
    return part && file.has(part) ? readTree(file, part) : undefined;
  };
  const body = child(await readTree(file, main), 'body');
  const styles = new WordStyles(await related('styles'), await related('numbering'));
  const reader = new WordText(body, styles, await readGraphics(file, relations));
  const notes = new Map<string, XmlElement>();
  for (const list of [await related('footnotes'), await related('endnotes')])
    for (const note of list?.children ?? [])
      notes.set(`${note.name}Reference ${note.attributes.id}`, note);

  const marked = splitAtBreaks(reader.blocks(body));
  const isLaidOut = descendants(body, 'lastRenderedPageBreak').length > 0;
  const texts = isLaidOut ? marked : marked.flatMap(splitByLength);
  checkPageCount(texts.length);

  let noteCount = 0;
  const pages = texts.map((withAnchors): WordPage => {
    const pictures: OfficePicture[] = [];
    const footnotes: string[] = [];
    const text = withAnchors.replace(ANCHOR, (_, index: string) => {
      const element = reader.anchored[Number(index)] as XmlElement;
      const note = notes.get(`${element.name} ${element.attributes.id}`);
      if (note) {
        footnotes.push(`[^${++noteCount}]: ${reader.blocks(note).replace(ANCHOR, '').trim()}`);
        return `[^${noteCount}]`;
      }
      const picture = pictureOf(element, relations, file);
      if (picture) pictures.push(picture);
      return '';
    });
    return { text: lines([...text.split('\n'), ...footnotes]), pictures };
  });

  const at = (page: number): WordPage => pages[page - 1] as WordPage;
  return {
    facts: { kind: 'docx', pageCount: pages.length, pagesEstimated: texts.length > marked.length },
    page: (page) => ({ text: at(page).text, pictures: at(page).pictures.length }),
    picture: ({ page, picture = 1, crop }) =>
      loadPicture(file, at(page).pictures[picture - 1] as OfficePicture, crop),
  };
}

function splitAtBreaks(text: string): string[] {
  return text.split(PAGE_BREAK).flatMap((stretch) => {
    const pages = stretch.split(PAGE_START).filter((page) => page.trim());
    return pages.length > 0 ? pages : [''];
  });
}

function splitByLength(text: string): string[] {
  if (text.length <= FULLEST_PAGE) return [text];
  const pages = [''];
  for (const line of text.trim().split('\n')) {
    const page = pages.pop() ?? '';
    if (page.trim() && line.trim() && page.length + line.length > USUAL_PAGE)
      pages.push(page, line);
    else pages.push(`${page}\n${line}`);
  }
  return pages;
}
