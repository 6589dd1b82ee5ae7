import { escapeUTF8 } from 'entities';
import type { Mask, Size } from './picture';
import { rightEdgeOf } from './svg';

const BORDER = '#212121';
const OUTLINE = '#e00000';
/** The measures of a text shape in Anki's reviewer, in font sizes. */
const [ASCENT, LINE_HEIGHT] = [0.8, 1.08];
const TEXT_PADDING = 5;

/** The masks as a transparent SVG of the picture's size. Their labels lie above them all. */
export function masksAsSvg(masks: Mask[], size: Size): string {
  const placed = (mask: Mask, content: string): string =>
    `<g transform="translate(${mask.left * size.width} ${mask.top * size.height}) rotate(${mask.angle ?? 0})">${content}</g>`;
  const shapes = masks.map((mask) =>
    placed(mask, mask.shape === 'text' ? textShape(mask, size) : shape(mask, size)),
  );
  const labels = masks
    .filter(({ shape, text }) => shape !== 'text' && text)
    .map((mask) => placed(mask, label(mask, size)));
  return svgOf([...shapes, ...labels].join(''), size);
}

function svgOf(content: string, { width, height }: Size): string {
  return `<svg xmlns="http://www.w3.org/2000/svg" xml:space="preserve" width="${width}" height="${height}">${content}</svg>`;
}

function shape(mask: Mask, size: Size): string {
  const [width, height] = [mask.width * size.width, mask.height * size.height];
  const paint = mask.fill
    ? `fill="${escaped(mask.fill)}" stroke="${BORDER}"`
    : `fill="none" stroke="${OUTLINE}" stroke-width="3"`;
  if (mask.shape === 'ellipse') {
    const [rx, ry] = [width / 2, height / 2];
    return `<ellipse cx="${rx}" cy="${ry}" rx="${rx}" ry="${ry}" ${paint}/>`;
  }
  if (mask.shape === 'polygon') {
    const points = mask.points?.map(([x, y]) => `${x * size.width},${y * size.height}`);
    return `<polygon points="${points?.join(' ')}" ${paint}/>`;
  }
  return `<rect width="${width}" height="${height}" ${paint}/>`;
}

/** Text on a white box, which hides what is under it. */
function textShape({ text = '', height, fill = '#000' }: Mask, size: Size): string {
  const fontSize = height * size.height;
  const lines = text
    .split('\n')
    .map(
      (line, index) =>
        `<text y="${(ASCENT + index * LINE_HEIGHT) * fontSize}" font-size="${fontSize}" fill="${escaped(fill)}">${escaped(line)}</text>`,
    );
  const boxWidth = rightEdgeOf(svgOf(lines.join(''), size)) + TEXT_PADDING;
  const boxHeight = lines.length * LINE_HEIGHT * fontSize + TEXT_PADDING;
  return `<rect width="${boxWidth}" height="${boxHeight}" fill="#fff"/>${lines.join('')}`;
}

function label(mask: Mask, size: Size): string {
  const [width, height] = [mask.width * size.width, mask.height * size.height];
  const fontSize = Math.min(Math.max(0.8 * Math.min(width, height), 14), 48);
  return `<text x="${width / 2}" y="${height / 2 + 0.36 * fontSize}" font-size="${fontSize}" text-anchor="middle" stroke="#000" stroke-width="${fontSize / 24}">${escaped(mask.text ?? '')}</text>`;
}

/** XML has no way to write a control character. */
const escaped = (text: string): string => escapeUTF8(text.replace(/\p{Cc}/gu, ' '));
