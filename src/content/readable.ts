import { type AnyNode, type Element, isTag, isText } from 'domhandler';
import { DomUtils, parseDocument } from 'htmlparser2';
import { fileOf } from './media-names';
import { type Style, stylesIn } from './styles';

/** Stands on a line of its own for `<hr id=answer>`. Anki stores no control character. */
export const ANSWER_RULE = '\u001e';

/** Stands for what is faded out. It may be the answer, or a part of the question that a script shows. */
export const HIDDEN = '[hidden on this side]';

/** Ends a line unless one has just ended. */
const BLOCK_EDGE = '\u001d';
/** A space that survives the collapsing of white space. */
const FIXED_SPACE = '\u001c';
/** Anki's editor keeps the spaces at the start of a line as no-break ones. */
const INDENT = new RegExp(`(?<=[\n${BLOCK_EDGE}])\u00a0[ \u00a0]+(?=[^\\s${BLOCK_EDGE}])`, 'g');
const MAX_DEPTH = 500;

const words = (text: string): Set<string> => new Set(text.split(' '));
const UNSEEN = words(
  'style script template head title noscript rp canvas button select annotation',
);
const BLOCKS = words(
  'div p li h1 h2 h3 h4 h5 h6 ul ol dl dt dd table caption tr blockquote pre section article header ' +
    'footer main aside nav figure figcaption center details summary fieldset address',
);
const SCRIPT_CHARACTERS = '0123456789+-=()';
const SCRIPTS = { sub: ['₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎', '_'], sup: ['⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾', '^'] } as const;

/** MathML elements, and the signs between their children. */
const FORMULAS = new Map(
  Object.entries({ mfrac: '/', msup: '^', msub: '_', msubsup: '_^', msqrt: '' }),
);

export interface Options {
  /** Shows what a click would open: hints and `<details>`. */
  unfold?: boolean;
  /** Shows what styles hide, too. */
  unhide?: boolean;
  /** Shows the outermost faded elements, as a script that fades the card in would. */
  fadeIn?: boolean;
}

/** HTML as plain text that reads as it looks, with `[image: name]` and `[sound: name]` for media. */
export function readableText(
  html: string,
  { unfold = false, unhide = false, fadeIn = false }: Options = {},
): string {
  const document = parseDocument(html);
  const styleOf = stylesIn(document);
  const fadesShown = unhide ? Infinity : Number(fadeIn);

  function render(node: AnyNode, depth: number, parent: Style): string {
    if (isText(node)) {
      if ((parent.noColor || parent.noSize) && !unhide) return withheld(node.data);
      return parent.keepsSpaces
        ? node.data.replaceAll('\t', '    ').replace(/[ \u00a0]/g, FIXED_SPACE)
        : node.data.replace(/[ \t\r\n]+/g, ' ');
    }
    if (!isTag(node) || UNSEEN.has(node.name)) return '';
    if (depth > MAX_DEPTH) return '…';
    const style = styleOf(node, parent);
    style.keepsSpaces ||= node.name === 'pre';
    if (style.removed && !unhide && !(unfold && node.attribs.class === 'hint')) return '';

    const folded = node.name === 'details' && !unfold && node.attribs.open === undefined;
    const children = node.children.filter(
      (child) => !folded || (isTag(child) && child.name === 'summary'),
    );
    const parts = children.map((child) => render(child, depth + 1, style));
    const text = decorate(
      node,
      FORMULAS.has(node.name) ? formula(node.name, parts) : listed(node, children, parts),
    );
    return style.fades > fadesShown ? withheld(text) : text;
  }

  return tidy(document.children.map((node) => render(node, 0, { fades: 0 })).join(''));
}

function withheld(text: string): string {
  if (trimEdges(text) === '') return '';
  return text.includes(BLOCK_EDGE) ? BLOCK_EDGE + HIDDEN + BLOCK_EDGE : HIDDEN;
}

function decorate(element: Element, inner: string): string {
  const { name, attribs } = element;
  const block = (text: string): string => BLOCK_EDGE + text + BLOCK_EDGE;
  switch (name) {
    case 'br':
      return '\n';
    case 'hr':
      return block(attribs.id === 'answer' ? ANSWER_RULE : '');
    case 'img':
      // Anki has not always drawn the picture, and its source says more.
      if (attribs.class === 'latex' && attribs.alt) return attribs.alt;
      return mediaLabel('image', attribs.src);
    case 'audio':
    case 'video':
    case 'source':
      return mediaLabel('sound', attribs.src) || inner;
    case 'sub':
    case 'sup':
      return raisedOrLowered(inner.trim(), name);
    case 'rt':
      return `(${inner})`;
    case 's':
    case 'del':
    case 'strike':
      return `~~${inner}~~`;
    case 'td':
    case 'th':
      return (DomUtils.prevElementSibling(element) ? ' | ' : '') + trimEdges(inner);
    default:
      return BLOCKS.has(name) ? block(inner) : inner;
  }
}

function mediaLabel(kind: string, source: string | undefined): string {
  if (!source) return '';
  if (source.startsWith('data:')) return `[${kind}]`;
  return `[${kind}: ${fileOf(source).replaceAll(' ', FIXED_SPACE)}]`;
}

function raisedOrLowered(text: string, kind: keyof typeof SCRIPTS): string {
  const [glyphs, operator] = SCRIPTS[kind];
  const mapped = [...text.replaceAll('−', '-')].map((c) => glyphs[SCRIPT_CHARACTERS.indexOf(c)]);
  if (mapped.every(Boolean)) return mapped.join('');
  return text.length === 1 ? operator + text : `${operator}(${text})`;
}

/** Joins an element's children. List items get their marks, and their further lines an indent. */
function listed({ name, attribs }: Element, children: AnyNode[], parts: string[]): string {
  let number = /^-?\d+$/.test(attribs.start ?? '') ? Number(attribs.start) : 1;
  const marked = parts.map((part, index) => {
    const child = children[index] as AnyNode;
    if (!isTag(child) || child.name !== 'li' || part === '') return part;
    const indented = trimEdges(part).replaceAll(BLOCK_EDGE, BLOCK_EDGE + FIXED_SPACE.repeat(2));
    return `${BLOCK_EDGE}${name === 'ol' ? `${number++}.` : '-'} ${indented}${BLOCK_EDGE}`;
  });
  return marked.join('');
}

function formula(name: string, parts: string[]): string {
  const terms = parts.map((part) => part.trim()).filter(Boolean);
  const grouped = terms.map((term) => (/^[\p{L}\d]+$/u.test(term) ? term : `(${term})`));
  if (name === 'msqrt') return `√(${terms.join('')})`;
  return grouped.map((term, index) => (FORMULAS.get(name)?.[index - 1] ?? '') + term).join('');
}

function trimEdges(text: string): string {
  return text
    .split(BLOCK_EDGE)
    .filter((part) => part.trim())
    .join(BLOCK_EDGE)
    .trim();
}

function tidy(text: string): string {
  const blocks = text
    .replace(INDENT, (spaces) => FIXED_SPACE.repeat(spaces.length))
    .replace(/[ \u00a0]+/g, ' ')
    .split(BLOCK_EDGE);
  return blocks
    .filter((block) => block !== '' && block !== ' ')
    .flatMap((block) => block.replace(/\n ?$/, '').split('\n'))
    .map((line) => line.trim())
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim()
    .replaceAll(FIXED_SPACE, ' ');
}
