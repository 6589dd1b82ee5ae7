import Specificity from '@bramus/specificity';
import { compile } from 'css-select';
import type { Atrule, CssNode } from 'css-tree';
import parse from 'css-tree/parser';
import type { Element } from 'domhandler';
import { matchesMedia } from './conditions';

export interface Declaration {
  property: string;
  value: string;
  isImportant: boolean;
}

/** One selector, and what it sets. */
export interface Rule {
  matches(element: Element): boolean;
  pseudo?: string;
  /** It holds only while the user points at the element, or once a box is ticked. */
  needsPointer: boolean;
  specificity: number;
  layer?: string;
  declarations: Declaration[];
}

export interface Sheet {
  imports: string[];
  layers: string[];
  rules: Rule[];
}

interface Scope {
  selectors?: string[];
  layer?: string;
}

const SHALLOW = { parseValue: false, parseRulePrelude: false, parseAtrulePrelude: false };
const PSEUDO_ELEMENT = /::?(before|after)$/i;
const POINTER_STATE = /(?<!:not\():(hover|active|focus(-within|-visible)?|target)\b/gi;
const MAX_PARENT_LENGTH = 2000;
const MAX_CACHED = 50;
/** Every card of a note type has the same sheet. */
const cache = new Map<string, Sheet>();

/** A style sheet as a flat list of the rules that apply on Anki's screen. */
export function sheetOf(css: string): Sheet {
  let sheet = cache.get(css);
  if (!sheet) {
    if (cache.size >= MAX_CACHED) cache.clear();
    cache.set(css, (sheet = { imports: [], layers: [], rules: [] }));
    collect(childrenOf(parse(css, SHALLOW)), {}, sheet);
  }
  return sheet;
}

/** The declarations of a `style` attribute. */
export function declarationsIn(style: string): Declaration[] {
  return declarationsOf(childrenOf(parse(style, { ...SHALLOW, context: 'declarationList' })));
}

export function childrenOf(node: CssNode | null): CssNode[] {
  return node && 'children' in node ? [...(node.children ?? [])] : [];
}

const textOf = (node: CssNode | null): string => (node?.type === 'Raw' ? node.value.trim() : '');

function declarationsOf(nodes: CssNode[]): Declaration[] {
  return nodes.flatMap((node) => {
    if (node.type !== 'Declaration') return [];
    const { property, important } = node;
    return {
      property: property.startsWith('--')
        ? property
        : property.toLowerCase().replace(/^-webkit-/, ''),
      value: textOf(node.value)
        .replace(/\/\*.*?\*\//gs, '')
        .trim(),
      isImportant: Boolean(important),
    };
  });
}

function collect(nodes: CssNode[], scope: Scope, sheet: Sheet): void {
  const declarations = declarationsOf(nodes);
  if (declarations.length > 0)
    for (const selector of scope.selectors ?? [])
      sheet.rules.push(...rulesOf(selector, { layer: scope.layer, declarations }));

  for (const node of nodes) {
    if (node.type === 'Atrule') collectAtRule(node, scope, sheet);
    else if (node.type === 'Rule') {
      // Each level of nesting multiplies the length of a selector.
      if ((scope.selectors?.join().length ?? 0) > MAX_PARENT_LENGTH) continue;
      const selectors = selectorsIn(textOf(node.prelude), scope.selectors);
      collect(childrenOf(node.block), { ...scope, selectors }, sheet);
    } else if (node.type === 'Raw' && scope.selectors && node.value.includes('{')) {
      // The parser leaves a nested rule unread unless it starts with `&`.
      const nested = childrenOf(parse(node.value, SHALLOW)).filter(({ type }) => type !== 'Raw');
      collect(nested, scope, sheet);
    }
  }
}

function collectAtRule({ name, prelude, block }: Atrule, scope: Scope, sheet: Sheet): void {
  const text = textOf(prelude);
  switch (name.toLowerCase()) {
    case 'import': {
      const [source] = valuesIn(text);
      const media = text.slice(source?.loc?.end.offset).replace(/layer(\(.*?\))?/, '');
      if ((source?.type === 'Url' || source?.type === 'String') && matchesMedia(media))
        sheet.imports.push(source.value);
      return;
    }
    case 'layer': {
      const names = text.split(',').map((layer) => layer.trim());
      sheet.layers.push(...names);
      return collect(childrenOf(block), { ...scope, layer: names[0] }, sheet);
    }
    case 'media':
    case 'container':
      return collect(matchesMedia(text) ? childrenOf(block) : [], scope, sheet);
    case 'supports':
      return collect(
        /^not\b|-moz-|touch-callout/.test(text) ? [] : childrenOf(block),
        scope,
        sheet,
      );
  }
}

/** The parts of a property's value. None if it is malformed. */
export function valuesIn(value: string): CssNode[] {
  try {
    return childrenOf(parse(value, { context: 'value', positions: true }));
  } catch {
    return [];
  }
}

function selectorsIn(list: string, parents?: string[]): string[] {
  try {
    return childrenOf(parse(list, { context: 'selectorList', positions: true })).map(({ loc }) => {
      const selector = list.slice(loc?.start.offset, loc?.end.offset).trim();
      if (!parents) return selector;
      const nested = selector.includes('&') ? selector : `& ${selector}`;
      return nested.replaceAll('&', () => `:is(${parents.join()})`);
    });
  } catch {
    return [];
  }
}

function rulesOf(selector: string, rest: Pick<Rule, 'layer' | 'declarations'>): Rule[] {
  const pseudo = PSEUDO_ELEMENT.exec(selector)?.[1]?.toLowerCase();
  const plain = selector.replace(PSEUDO_ELEMENT, ':is(*)');
  const pointed = plain.replace(POINTER_STATE, ':is(*)');
  const ticked = pointed.replace(/(?<!:not\():checked\b/gi, ':is(*)');
  try {
    const { a = 0, b = 0, c = 0 } = Specificity.calculate(selector)[0] ?? {};
    const rule = { ...rest, pseudo, specificity: a * 1e4 + b * 100 + c };
    return [
      ...(pointed === plain ? [{ ...rule, matches: compile(plain), needsPointer: false }] : []),
      ...(ticked === plain ? [] : [{ ...rule, matches: compile(ticked), needsPointer: true }]),
    ];
  } catch {
    // Such as `::selection`, which selects no text.
    return [];
  }
}
