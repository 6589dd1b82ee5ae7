import type { CssNode } from 'css-tree';
import parse from 'css-tree/parser';

/** The window in which a card is read: Anki on a desktop, in its light theme. */
export const SCREEN = { width: 1000, height: 700 };

const FEATURES = new Map<string, string | number>([
  ...Object.entries(SCREEN),
  ['orientation', 'landscape'],
  ['prefers-color-scheme', 'light'],
  ['prefers-reduced-motion', 'no-preference'],
  ['hover', 'hover'],
  ['pointer', 'fine'],
]);
const PIXELS_PER_EM = 16;

/** Whether a media query, such as `screen and (min-width: 40em)`, holds in that window. */
export function matchesMedia(query: string): boolean {
  try {
    return query.trim() === '' || holds(parse(query.toLowerCase(), { context: 'mediaQueryList' }));
  } catch {
    return false;
  }
}

/** The nodes of a media query. The library's types lack them. */
type Query =
  | { type: 'MediaQueryList' | 'Condition'; children: Iterable<Query> }
  | { type: 'MediaQuery'; modifier?: string; mediaType?: string; condition?: Query }
  | { type: 'Feature'; name: string; value?: CssNode }
  | { type: 'Identifier'; name: string }
  | ({ type: 'FeatureRange' } & Record<'left' | 'middle' | 'right', CssNode | null> &
      Record<'leftComparison' | 'rightComparison', string>);

function holds(node: unknown): boolean {
  const query = node as Query;
  switch (query.type) {
    case 'MediaQueryList':
      return [...query.children].some(holds);
    case 'MediaQuery': {
      const isScreen = ['all', 'screen'].includes(query.mediaType ?? 'all');
      const result = isScreen && (!query.condition || holds(query.condition));
      return result !== (query.modifier === 'not');
    }
    case 'Condition': {
      const parts = [...query.children];
      const operators = parts.flatMap((part) => (part.type === 'Identifier' ? part.name : []));
      const results = parts.filter(({ type }) => type !== 'Identifier').map(holds);
      if (operators.includes('not')) return !results[0];
      return operators.includes('or') ? results.some(Boolean) : results.every(Boolean);
    }
    case 'Feature': {
      const [, bound, name = ''] = /^(min-|max-)?(?:any-|device-)?(.*)/.exec(query.name) ?? [];
      if (!query.value) return FEATURES.has(name) && FEATURES.get(name) !== 'no-preference';
      const sign = bound ? (bound === 'min-' ? '>=' : '<=') : '=';
      return compare(FEATURES.get(name), sign, valueOf(query.value));
    }
    case 'FeatureRange': {
      const [left, middle, right] = [query.left, query.middle, query.right].map((side) =>
        side?.type === 'Identifier' ? FEATURES.get(side.name) : valueOf(side),
      );
      return (
        compare(left, query.leftComparison, middle) &&
        (!query.right || compare(middle, query.rightComparison, right))
      );
    }
    default:
      return false;
  }
}

type Value = string | number | undefined;

function valueOf(node: CssNode | null): Value {
  if (node?.type === 'Identifier') return node.name;
  if (node?.type === 'Number') return Number(node.value);
  if (node?.type !== 'Dimension') return undefined;
  return Number(node.value) * (node.unit.endsWith('em') ? PIXELS_PER_EM : 1);
}

function compare(left: Value, sign: string, right: Value): boolean {
  if (left === undefined || right === undefined) return false;
  if (left === right) return sign.includes('=');
  return sign.includes(left < right ? '<' : '>');
}
