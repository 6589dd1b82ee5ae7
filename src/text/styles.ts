import type { Element } from 'domhandler';
import type { Values } from './css/cascade';
import { valuesIn } from './css/sheets';
import { words } from './html';

/** What an element's style means for reading it. */
export interface Style {
  values: Values;
  display: string;
  /** It takes up room, but nothing in it can be made out. */
  isVeiled: boolean;
  // Children inherit these, and can override them.
  color: string;
  /** That of the nearest element with one. The page's own does not count: night mode changes it. */
  background: string;
  isInvisible: boolean;
  noColor: boolean;
  noSize: boolean;
  isFlipped: boolean;
  keepsSpaces: boolean;
}

type PropertyValue = (property: string) => string;

const UNREADABLE_BLUR_PX = 3;
const OFF_SCREEN_PX = -999;
const NOT_DISPLAYED = words('style script link template head title rp annotation datalist');
const BLOCKS = words(
  'html body div p li h1 h2 h3 h4 h5 h6 ul ol dl dt dd table caption tr blockquote pre section article ' +
    'header footer main aside nav figure figcaption center details summary fieldset legend form address',
);

export function styleOf(element: Element, values: Values, parent?: Style): Style {
  const value: PropertyValue = (property) => values.own.get(property)?.toLowerCase() ?? '';
  const inherited = (property: string, pattern: RegExp, otherwise = false): boolean =>
    /^(inherit|unset)?$/.test(value(property)) ? otherwise : pattern.test(value(property));

  const size = value('font-size') || value('font');
  const isFlipped = /rotate[xy]\(-?180deg/.test(value('transform')) !== !!parent?.isFlipped;
  const isStill = !isAnimatedAtOnce(value);
  const ownBackground = value('background-color') || value('background');
  const color = colorOf(value('color')) ?? parent?.color ?? '';
  const isPage = /^(html|body)$/.test(element.name);
  const background = isPage ? '' : (colorOf(ownBackground) ?? parent?.background ?? '');
  const isTransparent =
    inherited('color', /^(transparent|(rgb|hsl)a\(.*,\s*0\))$/, parent?.noColor) ||
    (background !== '' && background === color);
  // A gradient or an outline makes transparent text visible.
  const isDrawn =
    /(^|[ ,])text([ ,]|$)/.test(value('background-clip') || ownBackground) ||
    /[1-9][\d.]*(px|em)/.test(value('text-stroke'));
  const isTurnedAway = isFlipped && value('backface-visibility') === 'hidden';
  const isPre = element.name === 'pre' || parent?.keepsSpaces;
  return {
    values,
    display: displayOf(element, value('display'), parent),
    isVeiled: (isStill && isVeiled(value)) || isTurnedAway,
    color,
    background,
    isInvisible: inherited('visibility', /^(hidden|collapse)$/, parent?.isInvisible),
    noColor: isStill && isTransparent && !isDrawn,
    noSize: isStill && (isZero(size) || (!!parent?.noSize && /^([\d.]+(em|%))?$/.test(size))),
    isFlipped,
    keepsSpaces: inherited('white-space', /^(pre|pre-wrap|break-spaces)$/, isPre),
  };
}

/** One spelling for a colour, since Anki's editor and a template write it differently. */
function colorOf(value: string): string | undefined {
  if (/^(inherit|unset|)$/.test(value)) return undefined;
  const hex = value.replace(/^black$/, '#000').replace(/^white$/, '#fff');
  const pairs = /^#\w{3}$/.test(hex) ? hex.replace(/\w/g, '$&$&') : hex;
  const parts = /^#(..)(..)(..)$/.exec(pairs)?.slice(1);
  return parts ? `rgb(${parts.map((part) => parseInt(part, 16)).join()})` : hex.replace(/ /g, '');
}

function displayOf({ name, attribs }: Element, declared: string, parent?: Style): string {
  if (NOT_DISPLAYED.has(name)) return 'none';
  if (declared === 'inherit') return parent?.display ?? 'block';
  const isClosed = attribs.hidden !== undefined || (name === 'dialog' && !('open' in attribs));
  const display = declared || (isClosed ? 'none' : BLOCKS.has(name) ? 'block' : 'inline');
  const isItem = /^(flex|grid)$/.test(parent?.display ?? '');
  return isItem && display.startsWith('inline') ? 'block' : display;
}

/** An animation that fades a card in, and not one that reveals its answer after a while. */
function isAnimatedAtOnce(value: PropertyValue): boolean {
  if (/^(none)?$/.test(value('animation-name') || value('animation'))) return false;
  const delay = value('animation-delay') || value('animation').match(/[\d.]+m?s\b/g)?.[1] || '0s';
  return parseFloat(delay) < (delay.endsWith('ms') ? 1000 : 1);
}

function isVeiled(value: PropertyValue): boolean {
  const isFlat = ['height', 'max-height', 'width', 'max-width'].map(value).some(isZero);
  const isClipped = /^(hidden|clip)$/.test(value('overflow-y') || value('overflow'));
  return (
    isZero(value('opacity')) ||
    Number(/blur\(([\d.]+)px/.exec(value('filter'))?.[1]) >= UNREADABLE_BLUR_PX ||
    /^rect\(([01](px)?[ ,]*){4}\)$/.test(value('clip')) ||
    /^(inset\((50|100)%|circle\(0(px|%)?[ )])/.test(value('clip-path')) ||
    /scale[xy]?\(0\)/.test(value('transform')) ||
    ['left', 'top', 'text-indent'].some((side) => parseFloat(value(side)) <= OFF_SCREEN_PX) ||
    // The padding of a box with no height can make room for its content.
    (isFlat && isClipped && isZero(value('padding-bottom') || '0'))
  );
}

const isZero = (length: string): boolean => parseFloat(length) === 0;

/** The text of a `::before` or `::after`, without counters and the signs of icon fonts. */
export function contentOf({ attribs }: Element, { own }: Values): string {
  const content = own.get('content') ?? '';
  if (content.includes('counter')) return '';
  const parts = valuesIn(content).map((part) => {
    if (part.type === 'String') return part.value;
    const name = part.type === 'Function' && part.name === 'attr' ? part.children.first : null;
    return name?.type === 'Identifier' ? (attribs[name.name] ?? '') : '';
  });
  return parts.join('').replace(/\p{Co}/gu, '');
}

/** The colour that an element sets for its background, or else for its text. */
export function paintOf({ values: { own } }: Style): string {
  return own.get('background-color') ?? own.get('background') ?? own.get('color') ?? '';
}
