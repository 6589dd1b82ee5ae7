// Labelled diagrams, drawn from SVG. Where each label's ink lies is measured by the SVG renderer.
import { readFileSync } from 'node:fs';
import { ImageMagick, type IMagickImage, MagickFormat } from '@imagemagick/magick-wasm';
import { initWasm, Resvg } from '@resvg/resvg-wasm';
import './pictures';

beforeAll(() => initWasm(readFileSync(require.resolve('@resvg/resvg-wasm/index_bg.wasm'))));

const FONTS = {
  sans: '@expo-google-fonts/arimo/400Regular/Arimo_400Regular.ttf',
  bold: '@expo-google-fonts/arimo/700Bold/Arimo_700Bold.ttf',
  italic: '@expo-google-fonts/arimo/400Regular_Italic/Arimo_400Regular_Italic.ttf',
  serif: 'katex/dist/fonts/KaTeX_Main-Regular.ttf',
  mono: 'katex/dist/fonts/KaTeX_Typewriter-Regular.ttf',
};

/** The text's lines are parted by `\n`. `x` and `y` are where its first baseline is anchored. */
type Label = [text: string, x: number, y: number, attributes?: string];

export interface Diagram {
  size: [width: number, height: number];
  /** Pixels to a unit. */
  scale?: number;
  font?: keyof typeof FONTS;
  fontSize: number;
  /** SVG that lies under the labels. */
  drawing: string;
  labels: Label[];
  format?: MagickFormat;
  change?: (image: IMagickImage) => unknown;
}

export function drawn(diagram: Diagram) {
  const { size, scale = 1, font = 'sans', fontSize, drawing, labels, format, change } = diagram;
  const [width, height] = size;
  const svgOf = (content: string) =>
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" font-size="${fontSize}">${content}</svg>`;
  const written = ([text, x, y, attributes = '']: Label) =>
    text
      .split('\n')
      .map(
        (line, row) =>
          `<text x="${x}" y="${y + 1.2 * fontSize * row}" ${attributes}>${line}</text>`,
      )
      .join('');
  const options = { font: { fontBuffers: [readFileSync(require.resolve(FONTS[font]))] } };
  const svg = svgOf(drawing + labels.map(written).join(''));
  const fitTo = { mode: 'zoom', value: scale } as const;
  const png = new Resvg(svg, { ...options, fitTo }).render().asPng();
  const bytes =
    format || change
      ? ImageMagick.read(png, (image) => {
          change?.(image);
          return image.write(format ?? MagickFormat.Png, (data) => Buffer.from(data));
        })
      : Buffer.from(png);
  return {
    svg,
    bytes,
    labels: labels.map((label) => {
      const ink = new Resvg(svgOf(written(label)), options).getBBox()!;
      const [left, top] = [ink.x / width, ink.y / height];
      const text = label[0].replaceAll('\n', ' ');
      return { text, left, top, width: ink.width / width, height: ink.height / height };
    }),
  };
}

interface Box {
  left: number;
  top: number;
  width: number;
  height: number;
}

/** Whether a mask hides all of a label's ink, and not much else. */
export function fits(mask: Box, ink: Box) {
  const margins = [
    ink.left - mask.left,
    ink.top - mask.top,
    mask.left + mask.width - ink.left - ink.width,
    mask.top + mask.height - ink.top - ink.height,
  ];
  return Math.min(...margins) >= 0 && mask.width * mask.height < 4 * ink.width * ink.height;
}

const END = 'text-anchor="end"';
const MIDDLE = 'text-anchor="middle"';
export const paper = (colour: string) => `<rect width="100%" height="100%" fill="${colour}"/>`;
const strokes = (path: string, colour = '#222', width = 1.5) =>
  `<path d="${path}" fill="none" stroke="${colour}" stroke-width="${width}"/>`;
const times = (count: number, draw: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => draw(index)).join('');

const STEPS = ['Glucose', 'Pyruvate', 'Acetyl CoA', 'Citrate', 'Electron\ntransport', 'Lactate'];
const BOX_COLOURS = ['#1d4e89', '#f6d55c', '#8c2f39', '#cdeac0', '#2d6a4f', '#e9ecef'];
const STRATA = ['topsoil', 'subsoil', 'weathered rock', 'water table', 'sandstone', 'bedrock'];

export const DIAGRAMS = {
  'a textbook figure with leader lines': {
    size: [1200, 800],
    fontSize: 22,
    drawing: `${paper('#fff')}
      <ellipse cx="600" cy="420" rx="310" ry="290" fill="#fde9d9" stroke="#a85" stroke-width="6"/>
      <circle cx="580" cy="400" r="90" fill="#c9b6e4" stroke="#537" stroke-width="4" stroke-dasharray="22 7"/>
      <circle cx="590" cy="390" r="26" fill="#537"/>
      ${times(9, (i) => `<circle cx="${440 + 19 * i}" cy="${250 + (i % 2) * 4}" r="7" fill="none" stroke="#333" stroke-width="2"/>`)}
      ${times(5, (i) => strokes(`M${720 + 14 * i} 330q30 50 0 110`, '#c63', 6))}
      <ellipse cx="480" cy="580" rx="70" ry="32" fill="#f4a6a0" stroke="#922" stroke-width="3"/>
      ${strokes('M425 580l12-18 12 36 12-36 12 36 12-36 12 36 12-36 12 36', '#922', 3)}
      ${strokes('M244 143L440 245M244 293L500 380M238 443H380M244 593H410M244 703L470 680M956 133L760 175M956 283L600 385M956 310L660 370M959 453L780 400M956 600L760 560')}`,
    labels: [
      ['Ribosomes', 240, 150, END],
      ['Nuclear envelope', 240, 300, END],
      ['Cytoplasm', 240, 450, END],
      ['Mitochondrion', 240, 600, END],
      ['Plasma\nmembrane', 240, 700, END],
      ['Microvilli', 960, 140],
      ['Nucleolus', 960, 290],
      ['Chromatin', 960, 317],
      ['Golgi apparatus', 960, 460],
      ['Rough endoplasmic\nreticulum', 960, 600],
    ],
  },
  'a flow chart with light and dark boxes': {
    size: [900, 420],
    scale: 2,
    font: 'bold',
    fontSize: 20,
    drawing:
      paper('#f7f7f2') +
      times(
        6,
        (i) =>
          `<rect x="${50 + 300 * (i % 3)}" y="${i < 3 ? 60 : 270}" width="190" height="84" rx="12" fill="${BOX_COLOURS[i]}" stroke="#222"/>`,
      ) +
      strokes(
        'M240 102H345l-12-8m12 8l-12 8M540 102H645l-12-8m12 8l-12 8M745 144V265l-8-12m8 12l8-12M240 312H345l-12-8m12 8l-12 8',
        '#222',
        3,
      ),
    labels: [
      ...STEPS.map((text, i): Label => [
        text,
        145 + 300 * (i % 3),
        i < 3 ? 108 : 310,
        `${MIDDLE} fill="${i % 2 ? '#111' : '#fff'}"`,
      ]),
      ['ATP', 292, 88, MIDDLE],
      ['NADH', 292, 298, MIDDLE],
      ['Fermentation', 735, 212, END],
    ],
  },
  'a dark slide': {
    size: [1280, 720],
    font: 'italic',
    fontSize: 26,
    drawing: `<linearGradient id="night"><stop stop-color="#0b1026"/><stop offset="1" stop-color="#35507a"/></linearGradient>
      ${paper('url(#night)')}
      ${times(8, (i) => strokes(`M300 360l${110 * Math.cos(i)} ${130 * Math.sin(i)}l${30 * Math.cos(3 * i)} ${30 * Math.sin(3 * i)}`, '#f7b267', 5))}
      <circle cx="300" cy="360" r="60" fill="#f79d65"/>
      ${times(6, (i) => `<rect x="${430 + 95 * i}" y="340" width="84" height="40" rx="18" fill="#9ad1d4"/>`)}
      ${strokes('M180 150L250 250M200 570L290 410M400 505L385 370M560 215V338M710 520V372M900 235V338M1100 470L1030 380', '#ddd')}
      ${strokes('M360 360H430M990 360l90-50m-90 50l100 10m-100-10l80 60', '#f7b267', 5)}`,
    labels: [
      ['Dendrites', 110, 140, 'fill="#fff"'],
      ['Cell body', 120, 600, 'fill="#fff"'],
      ['Axon hillock', 340, 535, 'fill="#ffe066"'],
      ['Myelin sheath', 560, 205, `${MIDDLE} fill="#9ad1d4"`],
      ['Node of\nRanvier', 710, 550, `${MIDDLE} fill="#fff"`],
      ['Schwann cell', 900, 225, `${MIDDLE} fill="#fff"`],
      ['Synaptic\nterminals', 1060, 500, 'fill="#ffe066"'],
    ],
  },
  'a small, rough JPEG': {
    size: [420, 300],
    fontSize: 12,
    drawing:
      paper('#dff1fb') +
      times(
        6,
        (i) =>
          `<path d="M0 ${60 + 40 * i}q105 -14 210 0t210 0V300H0z" fill="${['#b08968', '#ddb892', '#c9c5ba', '#a2d2ff', '#e9c46a', '#555'][i]}"/>`,
      ) +
      times(
        30,
        (i) =>
          `<circle cx="${230 + ((i * 53) % 180)}" cy="${150 + ((i * 17) % 28)}" r="${2 + (i % 3)}" fill="#777"/>`,
      ),
    labels: [
      ...STRATA.map((text, i): Label => [
        text,
        40 + 12 * i,
        78 + 40 * i,
        i === 5 ? 'fill="#fff"' : '',
      ]),
      ['rainfall', 250, 30],
      ['spring', 340, 210],
    ],
    format: MagickFormat.Jpeg,
    change: (image) => (image.quality = 55),
  },
  'a large, askew photo of a page': {
    size: [1000, 700],
    scale: 2.2,
    font: 'serif',
    fontSize: 17,
    drawing: `<radialGradient id="lamp" cx=".3" r=".9"><stop stop-color="#f4eedd"/><stop offset="1" stop-color="#a59c86"/></radialGradient>
      ${paper('url(#lamp)')}
      <circle cx="500" cy="350" r="190" fill="none" stroke="#333" stroke-width="5"/>
      <ellipse cx="375" cy="350" rx="26" ry="62" fill="none" stroke="#333" stroke-width="2"/>
      ${times(24, (i) => strokes(`M${560 + 5 * i} ${300 + i}l-22 40`, '#444', 0.8))}
      ${strokes('M205 195L335 260M205 295L360 290M205 395L350 360M205 505L380 420M795 175L650 235M795 285L675 300M795 385H690M795 515L660 450M500 95V160', '#333', 1)}`,
    labels: (
      [
        ['Cornea', 200, 200, END],
        ['Ciliary Muscle', 200, 300, END],
        ['Anterior\nChamber', 200, 390, END],
        ['Suspensory\nLigament', 200, 500, END],
        ['Sclera', 800, 180],
        ['Fovea Centralis', 800, 290],
        ['Optic Nerve', 800, 390],
        ['Retina', 800, 520],
        ['Vitreous Body', 500, 88, MIDDLE],
      ] as Label[]
    ).map(([text, x, y, anchor = '']) => [
      text,
      x,
      y,
      `${anchor} fill="#2b2b2b" transform="rotate(1.5 500 350)"`,
    ]),
    format: MagickFormat.Jpeg,
  },
} satisfies Record<string, Diagram>;
