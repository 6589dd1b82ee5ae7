// A view may not fetch fonts, not even from a `data:` address, so it makes them from their bytes.
import type { Font } from '../../card-frame/messages';

const FONT_FACE = /@font-face\s*\{[^}]*\}/gi;

export const withoutFonts = (css: string): string => css.replace(FONT_FACE, '');

/** The `@font-face` rules of a style sheet, as the browser reads them. */
export function fontRulesIn(css: string): (Omit<Font, 'bytes'> & { src: string })[] {
  if (!/@font-face/i.test(css)) return [];
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  return [...sheet.cssRules]
    .filter((rule) => rule instanceof CSSFontFaceRule)
    .map(({ style }) => {
      const value = (name: string): string | undefined => style.getPropertyValue(name) || undefined;
      return {
        family: value('font-family')?.replace(/^"|"$/g, '') ?? '',
        src: value('src') ?? '',
        descriptors: {
          weight: value('font-weight'),
          style: value('font-style'),
          unicodeRange: value('unicode-range'),
        },
      };
    });
}

/** Returns a function that removes them. Fonts are the whole page's, so the view's own cannot be replaced. */
export function addFonts(fonts: Font[]): () => void {
  const ours = getComputedStyle(document.body)
    .fontFamily.toLowerCase()
    .split(/"?,\s*"?|"/);
  const faces = fonts
    .filter(({ family }) => !ours.includes(family.toLowerCase()))
    .map(({ family, bytes, descriptors }) => new FontFace(family, bytes, descriptors));
  for (const face of faces) document.fonts.add(face);
  return () => faces.forEach((face) => document.fonts.delete(face));
}
