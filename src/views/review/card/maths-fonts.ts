import ams from 'katex/dist/fonts/KaTeX_AMS-Regular.woff2';
import caligraphic from 'katex/dist/fonts/KaTeX_Caligraphic-Regular.woff2';
import fraktur from 'katex/dist/fonts/KaTeX_Fraktur-Regular.woff2';
import main from 'katex/dist/fonts/KaTeX_Main-Regular.woff2';
import mainBold from 'katex/dist/fonts/KaTeX_Main-Bold.woff2';
import math from 'katex/dist/fonts/KaTeX_Math-Italic.woff2';
import script from 'katex/dist/fonts/KaTeX_Script-Regular.woff2';
import size1 from 'katex/dist/fonts/KaTeX_Size1-Regular.woff2';
import size2 from 'katex/dist/fonts/KaTeX_Size2-Regular.woff2';
import size3 from 'katex/dist/fonts/KaTeX_Size3-Regular.woff2';
import size4 from 'katex/dist/fonts/KaTeX_Size4-Regular.woff2';
import katexStyles from 'katex/dist/katex.min.css';
import type { Font } from '../../card-frame/messages';
import { withoutFonts } from './fonts';

export const MATHS_STYLES = withoutFonts(katexStyles);

const FONTS: [family: string, bytes: BufferSource, FontFaceDescriptors?][] = [
  ['AMS', ams],
  ['Caligraphic', caligraphic],
  ['Fraktur', fraktur],
  ['Main', main],
  ['Main', mainBold, { weight: 'bold' }],
  ['Math', math, { style: 'italic' }],
  ['Script', script],
  ['Size1', size1],
  ['Size2', size2],
  ['Size3', size3],
  ['Size4', size4],
];

/** The browser synthesises the missing faces. */
export const MATHS_FONTS: Font[] = FONTS.map(([name, bytes, descriptors]) => ({
  family: `KaTeX_${name}`,
  bytes,
  descriptors,
}));
