import { parse } from '@adobe/css-tools';
import { compile } from 'css-select';
import { type Document, type Element } from 'domhandler';
import { DomUtils } from 'htmlparser2';

/** What an element's style means for reading it. */
export interface Style {
  removed?: boolean;
  /** How many of it and its ancestors are there, but cannot be seen. */
  fades: number;
  // Children inherit these, and can undo them.
  noColor?: boolean;
  noSize?: boolean;
  turnedAway?: boolean;
  keepsSpaces?: boolean;
}

type Applied = (property: string) => string;

interface Declaration {
  matches(element: Element): boolean;
  property: string;
  value: string;
  /** The heavier wins, and of equals the later. */
  weight: number;
}

const RELEVANT =
  /display|visibility|opacity|color|font|white-space|animation|background|stroke|filter|height|overflow|transform|padding-bottom/i;
const UNREADABLE_BLUR_PX = 3;
const INLINE_WEIGHT = 1e6;
const IMPORTANT_WEIGHT = 1e7;

/**
 * Applies a card's own styles; templates hide answers there for their scripts to reveal. Rules
 * under `@media` are left out.
 */
export function stylesIn(document: Document): (element: Element, parent: Style) => Style {
  const sheets = DomUtils.getElementsByTagName('style', document.children);
  const declarations = declarationsIn(DomUtils.textContent(sheets));
  return (element, parent) => {
    const { style, hidden } = element.attribs;
    const inline = style ? declarationsIn(`* { ${style} }`, INLINE_WEIGHT) : [];
    const applied = new Map(hidden === undefined ? [] : [['display', 'none']]);
    const matching = [...declarations, ...inline].filter((declaration) =>
      declaration.matches(element),
    );
    for (const { property, value } of matching.sort((a, b) => a.weight - b.weight))
      applied.set(property, value);
    return styleFrom(
      (property) => applied.get(property) ?? applied.get(`-webkit-${property}`) ?? '',
      parent,
    );
  };
}

function styleFrom(value: Applied, parent: Style): Style {
  const size = value('font-size') || value('font');
  const turnedAway = /rotate[xy]\(-?180deg/.test(value('transform')) !== !!parent.turnedAway;
  const isStill = /^(none)?$/.test(value('animation-name') || value('animation'));
  const isClear = value('color') ? value('color') === 'transparent' : parent.noColor;
  // A gradient or an outline shows clear text.
  const isDrawn =
    /(^|[ ,])text([ ,]|$)/.test(value('background-clip') || value('background')) ||
    /[1-9][\d.]*(px|em)/.test(value('text-stroke'));
  const isFaded =
    (isStill && isUnseen(value)) || (turnedAway && value('backface-visibility') === 'hidden');
  return {
    removed: value('display') === 'none' || /^(hidden|collapse)$/.test(value('visibility')),
    fades: parent.fades + Number(isFaded),
    noColor: isStill && isClear && !isDrawn,
    noSize: isStill && (isZero(size) || (parent.noSize && /^([\d.]+(em|%))?$/.test(size))),
    turnedAway,
    keepsSpaces: parent.keepsSpaces || /^(pre|pre-wrap|break-spaces)$/.test(value('white-space')),
  };
}

function isUnseen(value: Applied): boolean {
  const isFlat = isZero(value('height')) || isZero(value('max-height'));
  const isClipped = (value('overflow-y') || value('overflow')) === 'hidden';
  return (
    isZero(value('opacity')) ||
    Number(/blur\(([\d.]+)px/.exec(value('filter'))?.[1]) >= UNREADABLE_BLUR_PX ||
    // The padding of a flat box can make room for its content.
    (isFlat && isClipped && isZero(value('padding-bottom') || '0'))
  );
}

const isZero = (length: string): boolean => parseFloat(length) === 0;

function declarationsIn(css: string, baseWeight = 0): Declaration[] {
  if (!RELEVANT.test(css)) return [];
  return parse(css, { silent: true }).stylesheet.rules.flatMap((rule) => {
    if (!('selectors' in rule) || !rule.declarations) return [];
    const relevant = rule.declarations.flatMap((item) =>
      'property' in item && RELEVANT.test(item.property) ? item : [],
    );
    if (relevant.length === 0) return [];
    return rule.selectors.flatMap((selector) => {
      const matches = matcher(selector);
      return relevant.map(({ property, value }) => ({
        matches,
        property: property.toLowerCase(),
        value: value.replace(/!.*/, '').trim().toLowerCase(),
        weight:
          baseWeight +
          specificityOf(selector) +
          (/!\s*important/i.test(value) ? IMPORTANT_WEIGHT : 0),
      }));
    });
  });
}

function specificityOf(selector: string): number {
  const bare = selector.replace(/\[[^\]]*\]/g, '.x').replace(/:(not|is|has)\(/g, ' ');
  const count = (pattern: RegExp): number => bare.match(pattern)?.length ?? 0;
  return count(/#/g) * 1e4 + count(/[.:]/g) * 100 + count(/(^|[\s>+~])[a-z]/gi);
}

function matcher(selector: string): Declaration['matches'] {
  try {
    return compile(selector);
  } catch {
    // Such as `::before`, which selects no element of the document.
    return () => false;
  }
}
