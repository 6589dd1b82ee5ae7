import { type AnyNode, type Document, type Element, isTag, isText } from 'domhandler';
import { DomUtils, parseDocument } from 'htmlparser2';
import { type Cascade, cascadeOf, type CascadeOptions, isSheet } from './css/cascade';
import { words } from './html';
import { decodeFileName } from './media-names';
import { contentOf, type Style, styleOf } from './styles';

/** Replaces `<hr id=answer>`, on a line of its own. No field contains a control character. */
export const ANSWER_RULE = '\u001e';

/** Replaces text that takes up room but cannot be made out, such as a blurred answer. */
export const HIDDEN = '[hidden on this side]';

/** Ends a line unless one has just ended. */
const BLOCK_EDGE = '\u001d';
/** A space that survives the collapsing of white space. */
const FIXED_SPACE = '\u001c';
/** Anki's editor keeps the spaces at the start of a line as no-break ones. */
const INDENT = new RegExp(`(?<=[\n${BLOCK_EDGE}])\u00a0[ \u00a0]+(?=[^\\s${BLOCK_EDGE}])`, 'g');
const MAX_DEPTH = 500;

const NEVER_READ = words('noscript canvas select iframe');
const SCRIPT_CHARACTERS = '0123456789+-=()';
const SCRIPTS = { sub: ['₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎', '_'], sup: ['⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾', '^'] } as const;

/** MathML elements, and the signs between their children. */
const FORMULAS = new Map(
  Object.entries({ mfrac: '/', msup: '^', msub: '_', msubsup: '_^', msqrt: '' }),
);

export interface ReadOptions {
  /** Changes the text of each element that is shown. `plain` and `asLine` work on such a text. */
  rewrite?: (element: Element, text: string, style: Style) => string;
  /** Opens hints and `<details>`. */
  unfold?: boolean;
}

/** HTML as plain text that reads as it looks, with `[image: name]` and `[sound: name]` for media. */
export function readableText(html: string): string {
  return new Page(parseDocument(html)).text();
}

/** A document under its own styles. */
export class Page {
  private readonly cascade: Cascade;
  private readonly styles = new Map<Element, Style>();

  constructor(
    readonly document: Document,
    options: CascadeOptions = {},
  ) {
    this.cascade = cascadeOf(DomUtils.findAll(isSheet, document.children), options);
  }

  text(options: ReadOptions = {}, nodes: AnyNode[] = this.document.children): string {
    return plain(nodes.map((node) => this.render(node, 0, options)).join(''));
  }

  private styleOf(element: AnyNode | null): Style | undefined {
    if (!element || !isTag(element)) return undefined;
    let style = this.styles.get(element);
    if (!style) {
      const parent = this.styleOf(element.parent);
      style = styleOf(element, this.cascade(element, parent?.values), parent);
      this.styles.set(element, style);
    }
    return style;
  }

  private render(node: AnyNode, depth: number, options: ReadOptions): string {
    if (isText(node)) return textIn(node.data, this.styleOf(node.parent));
    if (!isTag(node) || NEVER_READ.has(node.name)) return '';
    if (depth > MAX_DEPTH) return '…';
    const style = this.styleOf(node) as Style;
    if (style.display === 'none' && !(options.unfold && isHint(node))) return '';

    const folded = options.unfold ? [] : foldedIn(node);
    const children = node.children.filter((child) => !folded.includes(child));
    const parts = children.map((child) => this.render(child, depth + 1, options));
    const inner = FORMULAS.has(node.name)
      ? formula(node.name, parts)
      : this.generated(node, style, 'before') +
        joinChildren(node, children, parts) +
        this.generated(node, style, 'after');
    if (style.isInvisible && trimEdges(inner) === '') return '';

    const decorated = decorate(node, inner, style);
    const text = style.isVeiled ? hiddenLabel(decorated) : decorated;
    return options.rewrite?.(node, text, style) ?? text;
  }

  private generated(element: Element, parent: Style, pseudo: 'before' | 'after'): string {
    const values = this.cascade(element, parent.values, pseudo);
    if (!values.own.has('content')) return '';
    const style = styleOf(element, values, parent);
    return style.display === 'none' || style.isVeiled
      ? ''
      : textIn(contentOf(element, values), style);
  }
}

/** What a `{{hint:Field}}` hides. */
export function isHint(element: Element | null): element is Element {
  return element?.name === 'div' && element.attribs.class === 'hint';
}

/** What a closed `<details>` hides. */
export function foldedIn({ name, attribs, children }: Element): AnyNode[] {
  if (name !== 'details' || 'open' in attribs) return [];
  return children.filter((child) => !isTag(child) || child.name !== 'summary');
}

export function asLine(text: string): string {
  return BLOCK_EDGE + text + BLOCK_EDGE;
}

/** Puts signs around a text, on its first and last line. */
export function enclosed(text: string, before: string, after: string): string {
  const core = trimEdges(text);
  const start = text.indexOf(core.charAt(0));
  const end = text.lastIndexOf(core.slice(-1)) + 1;
  return core
    ? text.slice(0, start) + before + text.slice(start, end) + after + text.slice(end)
    : text;
}

function textIn(text: string, style?: Style): string {
  if (style?.isInvisible) return '';
  if (style?.noColor || style?.noSize) return hiddenLabel(text);
  return style?.keepsSpaces
    ? text.replaceAll('\t', '    ').replace(/[ \u00a0]/g, FIXED_SPACE)
    : text.replace(/[ \t\r\n]+/g, ' ');
}

function hiddenLabel(text: string): string {
  if (trimEdges(text) === '') return '';
  return text.includes(BLOCK_EDGE) ? asLine(HIDDEN) : HIDDEN;
}

function decorate(element: Element, inner: string, { display }: Style): string {
  const { name, attribs } = element;
  switch (name) {
    case 'br':
      return '\n';
    case 'hr':
      return asLine(attribs.id === 'answer' ? ANSWER_RULE : '');
    case 'img':
      // Anki has not always drawn the picture, and its source says more.
      if (attribs.class === 'latex' && attribs.alt) return attribs.alt;
      return mediaLabel('image', attribs.src);
    case 'audio':
    case 'video':
    case 'source':
      return mediaLabel('sound', attribs.src) || inner;
    case 'input':
      if (!/^(checkbox|radio)$/.test(attribs.type ?? '')) return '';
      return 'checked' in attribs ? '[x] ' : '[ ] ';
    case 'sub':
    case 'sup':
      return scriptText(inner.trim(), name);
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
      return /^(inline|contents|ruby|initial|unset)/.test(display) ? inner : asLine(inner);
  }
}

function mediaLabel(kind: string, source: string | undefined): string {
  if (!source) return '';
  if (source.startsWith('data:')) return `[${kind}]`;
  return `[${kind}: ${decodeFileName(source).replaceAll(' ', FIXED_SPACE)}]`;
}

/** A subscript or superscript as plain text: `⁹`, or `^(x+y)` where Unicode has no such characters. */
export function scriptText(text: string, kind: keyof typeof SCRIPTS): string {
  const [glyphs, operator] = SCRIPTS[kind];
  const mapped = [...text.replaceAll('−', '-')].map((c) => glyphs[SCRIPT_CHARACTERS.indexOf(c)]);
  if (mapped.every(Boolean)) return mapped.join('');
  return text.length === 1 ? operator + text : `${operator}(${text})`;
}

/** Joins an element's children. List items get their marks, and their further lines an indent. */
function joinChildren({ name, attribs }: Element, children: AnyNode[], parts: string[]): string {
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

/** Collapses white space as a browser does. */
export function plain(text: string): string {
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
