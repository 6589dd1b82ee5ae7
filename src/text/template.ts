export interface Template {
  front: string;
  back: string;
}

/** A `{{…}}` of a card template. */
export interface Replacement {
  text: string;
  /** `#` or `^` opens a condition, and `/` closes one. Empty for a tag that shows its field. */
  sign: string;
  field: string;
  /** Such as `cloze` or `type`. */
  filters: string[];
}

export type FieldValues = Pick<ReadonlyMap<string, string>, 'get'>;
type Part = string | Replacement;

const TAG = /\{\{([^{}]*)\}\}/g;
const COMMENT = /<!--.*?-->/gs;
const MAX_CACHED = 100;
/** An import checks every row against the same templates. */
const cache = new Map<string, Part[]>();

function parse(template: string): Part[] {
  if (cache.size > MAX_CACHED) cache.clear();
  const parts =
    cache.get(template) ??
    template
      .replace(COMMENT, '')
      .split(TAG)
      .map((part, index) => (index % 2 === 1 ? parseTag(part.trim()) : part));
  cache.set(template, parts);
  return parts;
}

function parseTag(text: string): Replacement {
  const [sign = ''] = /^[#^/]/.exec(text) ?? [];
  const filters = (sign ? [text.slice(1)] : text.split(':')).map((part) => part.trim());
  return { text, sign, field: filters.pop() ?? '', filters };
}

const parseTags = (template: string): Replacement[] =>
  parse(template).filter((part) => typeof part !== 'string');

/** The text of each `{{…}}`, in order. */
export function tagsIn(template: string): string[] {
  return parseTags(template).map(({ text }) => text);
}

/** The fields that a card template shows, in order, without its conditions. */
export function replacementsIn(template: string): Replacement[] {
  return parseTags(template).filter(({ sign }) => !sign);
}

/** Every field that a template names, in a condition or to show it. */
export function fieldsNamedIn(template: string): string[] {
  return parseTags(template).map(({ field }) => field);
}

/** Whether a template treats the field as filled. White space and line breaks do not count. */
export function countsAsFilled(field = ''): boolean {
  return /^[^\s<]/.test(field) || field.replace(/[ \t-\r]|<\/?(br|div) ?\/?>/gi, '') !== '';
}

/** The template as it is after some of its fields were renamed. */
export function withFieldsRenamed(template: string, nameOf: (former: string) => string): string {
  return template.replace(TAG, (whole, tag: string) => {
    const [, start = '', former = ''] = /^(\s*[#^/]|.*:)?(.*)$/s.exec(tag) ?? [];
    const name = nameOf(former.trim());
    return name === former.trim() ? whole : `{{${start.trimStart()}${name}}}`;
  });
}

/** The template as Anki leaves it when a field is removed: the text inside its conditions stays. */
export function withoutField(template: string, name: string): string {
  return template.replace(TAG, (whole) => (fieldsNamedIn(whole)[0] === name ? '' : whole));
}

/** The text and the replacements that are left of a template once its conditions are evaluated. */
export function partsShown(template: string, fields: FieldValues): Part[] {
  const conditions: boolean[] = [];
  return parse(template).filter((part) => {
    if (typeof part === 'string' || !part.sign) return conditions.every(Boolean);
    if (part.sign === '/') conditions.pop();
    else conditions.push(countsAsFilled(fields.get(part.field)) === (part.sign === '#'));
    return false;
  });
}

/** The first condition that is not closed, or closed without being open. */
export function unmatchedTagIn(template: string): string | undefined {
  const open: Replacement[] = [];
  for (const tag of parseTags(template)) {
    if (tag.sign === '/' && open.pop()?.field !== tag.field) return tag.text;
    if (tag.sign === '#' || tag.sign === '^') open.push(tag);
  }
  return open.pop()?.text;
}
