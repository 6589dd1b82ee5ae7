import type { Element } from 'domhandler';
import { DomUtils } from 'htmlparser2';
import { matchesMedia } from './conditions';
import { type Declaration, declarationsIn, type Rule, type Sheet, sheetOf } from './sheets';

/** Gives the text of the script or style sheet at an address, if the card may have it. */
export type Load = (address: string) => string | undefined;

/** The properties that are set on an element itself, and the custom ones that it has or inherits. */
export interface Values {
  own: ReadonlyMap<string, string>;
  custom: ReadonlyMap<string, string>;
}

export type Cascade = (element: Element, parent?: Values, pseudo?: 'before' | 'after') => Values;

export interface CascadeOptions {
  load?: Load;
  /** As if the user pointed at everything, and had ticked every box. */
  pointing?: boolean;
}

const LAYER_WEIGHT = 1e7;
const INLINE_WEIGHT = 1e11;
const IMPORTANT_WEIGHT = 1e12;
const VARIABLE = /var\(\s*(--[^\s,)]+)\s*(?:,([^()]*))?\)/g;
const MAX_VARIABLE_DEPTH = 8;
const MAX_VALUE_LENGTH = 5000;

export const isSheet = ({ name, attribs }: Element): boolean =>
  name === 'style' || (name === 'link' && /\bstylesheet\b/i.test(attribs.rel ?? ''));

/** Applies these `<style>` and `<link>` elements, by importance, layer, specificity and order. */
export function cascadeOf(sources: Element[], { load, pointing }: CascadeOptions): Cascade {
  const sheets = sources
    .filter(({ attribs }) => attribs.disabled === undefined && matchesMedia(attribs.media ?? ''))
    .flatMap((source) =>
      withImports(
        source.name === 'link' ? load?.(source.attribs.href ?? '') : DomUtils.textContent(source),
        load,
      ),
    );
  const layers = sheets.flatMap((sheet) => sheet.layers);
  const rules = sheets.flatMap((sheet) => sheet.rules).filter((r) => pointing || !r.needsPointer);
  const weigh = ({ layer, specificity }: Rule, { isImportant }: Declaration): number => {
    const rank = layer === undefined ? layers.length : layers.indexOf(layer);
    return specificity + (isImportant ? -rank : rank) * LAYER_WEIGHT;
  };

  return (element, parent, pseudo) => {
    const weighed = rules
      .filter((rule) => rule.pseudo === pseudo && rule.matches(element))
      .flatMap((rule) => rule.declarations.map((each) => ({ ...each, weight: weigh(rule, each) })));
    const { style } = element.attribs;
    if (style && !pseudo)
      weighed.push(...declarationsIn(style).map((each) => ({ ...each, weight: INLINE_WEIGHT })));
    for (const each of weighed) if (each.isImportant) each.weight += IMPORTANT_WEIGHT;
    return valuesOf(
      weighed.sort((a, b) => a.weight - b.weight),
      parent,
    );
  };
}

function withImports(css: string | undefined, load?: Load, seen = new Set<string>()): Sheet[] {
  if (!css || seen.has(css)) return [];
  seen.add(css);
  const sheet = sheetOf(css);
  return [...sheet.imports.flatMap((address) => withImports(load?.(address), load, seen)), sheet];
}

/** The last declaration of a property wins. */
function valuesOf(declarations: Declaration[], parent?: Values): Values {
  const entries = declarations.map(({ property, value }) => [property, value] as const);
  const defined = entries.filter(([property]) => property.startsWith('--'));
  const inherited = parent?.custom ?? new Map<string, string>();
  const custom = defined.length > 0 ? new Map([...inherited, ...defined]) : inherited;
  const own = new Map<string, string>();
  for (const [property, value] of entries) if (value) own.set(property, resolve(value, custom));
  return { own, custom };
}

export function resolve(value: string, custom: Values['custom']): string {
  for (let depth = 0; depth < MAX_VARIABLE_DEPTH && value.includes('var('); depth++) {
    if (value.length > MAX_VALUE_LENGTH) return '';
    value = value.replace(VARIABLE, (_, name: string, fallback?: string) =>
      (custom.get(name) ?? fallback ?? '').slice(0, MAX_VALUE_LENGTH),
    );
  }
  return value.trim();
}
