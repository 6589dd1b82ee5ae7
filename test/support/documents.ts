// Small PPTX, DOCX and PDF files, built part by part as the formats specify.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32, deflateSync } from 'node:zlib';
import { escapeUTF8 } from 'entities';
import { zipSync } from 'fflate';
import { scratchFolder } from './files';

type Parts = Record<string, string | Buffer>;
type Link = [id: string, type: string, target: string];

const OFFICE = 'http://schemas.openxmlformats.org';
const NAMESPACES = Object.entries({
  a: 'drawingml/2006/main',
  p: 'presentationml/2006/main',
  w: 'wordprocessingml/2006/main',
  r: 'officeDocument/2006/relationships',
  m: 'officeDocument/2006/math',
})
  .map(([prefix, path]) => `xmlns:${prefix}="${OFFICE}/${path}"`)
  .join(' ');

export function saved(name: string, content: Buffer | string) {
  const path = join(scratchFolder(), name);
  writeFileSync(path, content);
  return path;
}

export function zip(parts: Parts) {
  const entries = Object.entries(parts).map(([name, content]) => [
    name,
    new Uint8Array(Buffer.from(content)),
  ]);
  return Buffer.from(zipSync(Object.fromEntries(entries)));
}

/** A PNG of upright stripes, one for each colour. */
export function colouredPng(width: number, height: number, ...colours: number[][]) {
  const chunk = (type: string, data: Buffer) => {
    const framed = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
    framed.writeUInt32BE(data.length);
    framed.writeUInt32BE(crc32(framed.subarray(4, -4)), framed.length - 4);
    return framed;
  };
  const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, 2, 0, 0, 0]);
  header.writeUInt32BE(width);
  header.writeUInt32BE(height, 4);
  const pixels = Array.from(
    { length: width },
    (_, x) => colours[Math.floor((x / width) * colours.length)]!,
  );
  const rows = Buffer.concat(Array(height).fill(Buffer.from([0, ...pixels.flat()])));
  return Buffer.concat([
    Buffer.from('89504e470d0a1a0a', 'hex'),
    chunk('IHDR', header),
    chunk('IDAT', deflateSync(rows)),
    chunk('IEND', Buffer.alloc(0)),
  ]);
}

function relationships(links: Link[]) {
  const items = links.map(
    ([id, type, target]) =>
      `<Relationship Id="${id}" Type="${OFFICE}/officeDocument/2006/relationships/${type}" Target="${target}"/>`,
  );
  return `<Relationships xmlns="${OFFICE}/package/2006/relationships">${items.join('')}</Relationships>`;
}

export interface Slide {
  title?: string;
  text?: string[];
  notes?: string;
  /** `side` is a share of the slide's, and `crop` the attributes of `a:srcRect`. */
  pictures?: (Buffer | { bytes: Buffer; side?: number; crop?: string })[];
  hidden?: boolean;
  /** More shapes. */
  xml?: string;
  /** More parts by their type, which is also the id that refers to each. */
  related?: Parts;
}

export const slideParagraph = (text: string) =>
  `<a:p><a:r><a:t>${escapeUTF8(text)}</a:t></a:r></a:p>`;

export function shape(paragraphs: string, placeholder?: string) {
  const role = placeholder ? `<p:ph type="${placeholder}"/>` : '';
  return `<p:sp><p:nvSpPr><p:cNvPr id="2" name=""/><p:cNvSpPr/><p:nvPr>${role}</p:nvPr></p:nvSpPr><p:spPr/><p:txBody><a:bodyPr/>${paragraphs}</p:txBody></p:sp>`;
}

/** The slides' files are numbered backwards, as after slides have been moved. */
export function pptx(slides: Slide[]) {
  const parts: Parts = {
    '_rels/.rels': relationships([['main', 'officeDocument', 'ppt/presentation.xml']]),
  };
  const tree = (shapes: string) => `<p:cSld><p:spTree>${shapes}</p:spTree></p:cSld>`;
  const slideLinks = slides.map(
    ({ title, text = [], notes, pictures = [], hidden, xml = '', related }, index): Link => {
      const name = `slide${slides.length - index}`;
      const links: Link[] = [];
      const link = (id: string, type: string, file: string, content: string | Buffer) => {
        parts[`ppt/${type}/${name}-${file}`] = content;
        links.push([id, type, `../${type}/${name}-${file}`]);
      };
      const frames = pictures.map((picture, number) => {
        const {
          bytes,
          side = 0.5,
          crop = '',
        } = Buffer.isBuffer(picture) ? { bytes: picture } : picture;
        link(`picture${number}`, 'image', `${number}.png`, bytes);
        return `<p:pic><p:nvPicPr><p:cNvPr id="3" name=""/><p:cNvPicPr/><p:nvPr/></p:nvPicPr><p:blipFill><a:blip r:embed="picture${number}"/><a:srcRect ${crop}/></p:blipFill><p:spPr><a:xfrm><a:off x="0" y="0"/><a:ext cx="${9e6 * side}" cy="${6e6 * side}"/></a:xfrm></p:spPr></p:pic>`;
      });
      if (notes) {
        const shapes =
          shape(slideParagraph(notes), 'body') + shape(slideParagraph(`${index + 1}`), 'sldNum');
        link(
          'notes',
          'notesSlide',
          'notes.xml',
          `<p:notes ${NAMESPACES}>${tree(shapes)}</p:notes>`,
        );
      }
      for (const [type, content] of Object.entries(related ?? {}))
        link(type, type, 'part.xml', content);
      const shapes = [
        shape(text.map(slideParagraph).join('')),
        shape(slideParagraph(title ?? ''), 'title'),
        xml,
        ...frames,
      ];
      parts[`ppt/slides/${name}.xml`] =
        `<p:sld ${NAMESPACES}${hidden ? ' show="0"' : ''}>${tree(shapes.join(''))}</p:sld>`;
      parts[`ppt/slides/_rels/${name}.xml.rels`] = relationships(links);
      return [name, 'slide', `slides/${name}.xml`];
    },
  );
  const ids = slideLinks.map(([id], index) => `<p:sldId r:id="${id}" id="${256 + index}"/>`);
  return zip({
    ...parts,
    'ppt/presentation.xml': `<p:presentation ${NAMESPACES}><p:sldIdLst>${ids.join('')}</p:sldIdLst><p:sldSz cx="9000000" cy="6000000"/></p:presentation>`,
    'ppt/_rels/presentation.xml.rels': relationships(slideLinks.toReversed()),
  });
}

export const wordRun = (text: string, properties = '') =>
  `<w:r><w:rPr>${properties}</w:rPr><w:t xml:space="preserve">${escapeUTF8(text)}</w:t></w:r>`;

/** Takes the pages' texts, or the body's XML. `related` are more parts by their type, which is also their id. */
export function docx(content: string[] | string, related: Parts = {}) {
  const paragraphs = (page: string) =>
    page
      .split('\n')
      .map((line) => `<w:p>${wordRun(line)}</w:p>`)
      .join('');
  const body = Array.isArray(content)
    ? content.map(paragraphs).join('<w:p><w:r><w:br w:type="page"/></w:r></w:p>')
    : content;
  return zip({
    '_rels/.rels': relationships([['main', 'officeDocument', 'word/document.xml']]),
    'word/document.xml': `<w:document ${NAMESPACES}><w:body>${body}</w:body></w:document>`,
    'word/_rels/document.xml.rels': relationships(
      Object.keys(related).map((type) => [type, type, type]),
    ),
    ...Object.fromEntries(Object.entries(related).map(([type, part]) => [`word/${type}`, part])),
  });
}

/** Draws text in a PDF. The page is 600 by 800, from its bottom left corner. */
export const pdfText = (text: string, x: number, y: number, size = 12) =>
  `BT /F ${size} Tf ${x} ${y} Td (${text.replace(/[()\\]/g, '\\$&')}) Tj ET\n`;

/** Draws a picture of one colour, such as `ff0000`, in a PDF. */
export const pdfImage = (colour: string, x: number, y: number, width: number, height: number) =>
  `q ${width} 0 0 ${height} ${x} ${y} cm BI /W 1 /H 1 /CS /RGB /BPC 8 /F /AHx ID ${colour}> EI Q\n`;

/** Draws a JPEG of this many pixels in a PDF, at half a point to a pixel. */
export const pdfJpeg = (jpeg: Buffer, x: number, y: number, width: number, height: number) =>
  `q ${width / 2} 0 0 ${height / 2} ${x} ${y} cm BI /W ${width} /H ${height} /CS /RGB /BPC 8 /F [/AHx /DCT] ID ${jpeg.toString('hex')}> EI Q\n`;

/** Takes each page's lines of text, or its drawing commands. The fonts are /F and /S (Symbol). In /F, \x01 is the ligature fi. */
export function pdf(pages: (string | { draw: string; rotate?: number })[], trailer = '') {
  const symbol =
    '<< /Type /Font /Subtype /Type1 /BaseFont /OpenSymbol /Encoding /WinAnsiEncoding >>';
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, index) => `${4 + 2 * index} 0 R`).join(' ')}] >>`,
    '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding << /BaseEncoding /WinAnsiEncoding /Differences [1 /fi] >> >>',
    ...pages.flatMap((page, index) => {
      const { draw, rotate = 0 } =
        typeof page === 'string'
          ? {
              draw: page
                .split('\n')
                .map((line, row) => pdfText(line, 50, 750 - 14 * row))
                .join(''),
            }
          : page;
      return [
        `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Rotate ${rotate} /Resources << /Font << /F 3 0 R /S ${symbol} >> >> /Contents ${5 + 2 * index} 0 R >>`,
        `<< /Length ${draw.length} >>\nstream\n${draw}\nendstream`,
      ];
    }),
  ];
  let file = '%PDF-1.4\n';
  const offsets = objects.map((object, index) => {
    const offset = file.length;
    file += `${index + 1} 0 obj\n${object}\nendobj\n`;
    return `${String(offset).padStart(10, '0')} 00000 n \n`;
  });
  const size = objects.length + 1;
  const end = `xref\n0 ${size}\n0000000000 65535 f \n${offsets.join('')}trailer\n<< /Size ${size} /Root 1 0 R ${trailer} >>\nstartxref\n${file.length}\n%%EOF\n`;
  return Buffer.from(file + end, 'latin1');
}
