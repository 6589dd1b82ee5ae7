// resvg runs no scripts, and as WASM it has no files or network: an SVG gets only what it embeds.
import { existsSync, readFileSync } from 'node:fs';
import arimo from '@expo-google-fonts/arimo/400Regular/Arimo_400Regular.ttf';
import { initWasm, Resvg, type ResvgRenderOptions } from '@resvg/resvg-wasm';
import resvgWasm from '@resvg/resvg-wasm/index_bg.wasm';
import { decodeXML } from 'entities';
import { readAsset } from '@/core/worker-side';
import { sizeOf } from './headers';
import { checkPixels, type Size } from './picture';

/** Our own font has Arial's measures, and Latin, Greek, Cyrillic and Hebrew letters. */
const OTHER_LETTER =
  /(?![\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{sc=Hebrew}\p{sc=Common}])\p{L}/u;
const SYMBOL = /[\u2190-\u2bff]/;
const EAST_ASIAN = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/u;
/** Fonts that macOS, Windows and Linux have for the rest. */
const SYSTEM_FONTS = {
  eastAsian: [
    '/System/Library/Fonts/Supplemental/Arial Unicode.ttf',
    'C:/Windows/Fonts/msyh.ttc',
    'C:/Windows/Fonts/malgun.ttf',
    '/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc',
  ],
  other: [
    '/System/Library/Fonts/Supplemental/Arial Unicode.ttf',
    'C:/Windows/Fonts/tahoma.ttf',
    'C:/Windows/Fonts/seguisym.ttf',
    'C:/Windows/Fonts/Nirmala.ttf',
    '/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf',
  ],
};
const EMBEDDED_PICTURE = /data:[^,"']*;base64,([^"']+)/g;

let loading: Promise<void> | undefined;

export function loadSvgRenderer(): Promise<void> {
  return (loading ??= initWasm(readAsset(resvgWasm)));
}

/** `sideFor` gives the length of the longer side, from the length that the file states. */
export function drawSvg(
  name: string,
  svg: Uint8Array,
  sideFor: (natural: number) => number,
): Size & { rgba: Uint8Array; lacksLetters: boolean } {
  // An SVG that was copied from a web page lacks its namespace.
  const source = new TextDecoder()
    .decode(svg)
    .replace(/<svg\b[^>]*>/, (tag) =>
      /\sxmlns\s*=/.test(tag)
        ? tag
        : tag.replace('<svg', '<svg xmlns="http://www.w3.org/2000/svg"'),
    );
  for (const [, base64 = ''] of source.matchAll(EMBEDDED_PICTURE)) {
    const size = sizeOf(Buffer.from(base64, 'base64'));
    if (size) checkPixels(`A picture in ${name}`, size);
  }
  const { font, lacksLetters } = fontsFor(source);
  const natural = using(new Resvg(source, { font }), ({ width, height }) => ({ width, height }));
  const mode = natural.width >= natural.height ? 'width' : 'height';
  const fitTo = { mode, value: Math.round(sideFor(natural[mode])) } as const;
  return using(new Resvg(source, { font, fitTo }), (drawing) =>
    using(drawing.render(), ({ pixels, width, height }) => ({
      rgba: withStraightAlpha(pixels),
      width,
      height,
      lacksLetters,
    })),
  );
}

/** How far to the right the drawing reaches. */
export function rightEdgeOf(svg: string): number {
  return using(new Resvg(svg, { font: fontsFor(svg).font }), (drawing) => {
    const box = drawing.getBBox();
    return box ? using(box, ({ x, width }) => x + width) : 0;
  });
}

function fontsFor(svg: string): { font: ResvgRenderOptions['font']; lacksLetters: boolean } {
  const text = decodeXML(svg.match(/<text\b[^]*?<\/text>/g)?.join('') ?? '');
  const needsMore = OTHER_LETTER.test(text);
  const wanted = SYSTEM_FONTS[EAST_ASIAN.test(text) ? 'eastAsian' : 'other'];
  const found = needsMore || SYMBOL.test(text) ? wanted.filter((path) => existsSync(path)) : [];
  const fontBuffers = [readAsset(arimo), ...found.map((path) => readFileSync(path))];
  return {
    font: { fontBuffers, defaultFontFamily: 'Arimo', defaultFontSize: 16 },
    lacksLetters: needsMore && found.length === 0,
  };
}

/** resvg gives colours that are multiplied by their opacity. */
function withStraightAlpha(rgba: Uint8Array): Uint8Array {
  for (let i = 0; i < rgba.length; i += 4) {
    const alpha = rgba[i + 3] ?? 0;
    if (alpha === 0 || alpha === 255) continue;
    for (let c = i; c < i + 3; c++) rgba[c] = ((rgba[c] ?? 0) * 255) / alpha;
  }
  return rgba;
}

function using<T extends { free(): void }, R>(resource: T, use: (resource: T) => R): R {
  try {
    return use(resource);
  } finally {
    resource.free();
  }
}
