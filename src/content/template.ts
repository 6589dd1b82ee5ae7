import { decodeHTML } from 'entities';
import { withoutDeletion } from './cloze';

export interface Replacement {
  field: string;
  /** Such as `cloze` or `type`. */
  filters: string[];
}

const TAG = /\{\{([^{}]*)\}\}/g;
const COMMENT = /<!--.*?-->/gs;

function parseTag(tag: string): Replacement {
  const parts = tag.split(':').map((part) => part.trim());
  return { field: parts.pop() ?? '', filters: parts };
}

/** The text of each `{{…}}`, in order. */
export function tagsIn(template: string): string[] {
  return [...template.replace(COMMENT, '').matchAll(TAG)].map(([, tag = '']) => tag.trim());
}

/** The fields that a card template shows, in order. Conditions are not among them. */
export function replacementsIn(template: string): Replacement[] {
  return tagsIn(template)
    .filter((tag) => !/^[#^/]/.test(tag))
    .map(parseTag);
}

/** Every field that a template names, in a condition or to show it. */
export function fieldsNamedIn(template: string): string[] {
  return tagsIn(template).map((tag) =>
    /^[#^/]/.test(tag) ? tag.slice(1).trim() : parseTag(tag).field,
  );
}

/** As a template sees it. The line breaks that Anki's editor leaves behind are no content. */
export function countsAsFilled(field = ''): boolean {
  return field.replace(/[ \t-\r]|<\/?(br|div) ?\/?>/gi, '') !== '';
}

/** The template as it is after some of its fields were renamed. */
export function withFieldsRenamed(template: string, nameOf: (former: string) => string): string {
  return template.replace(TAG, (whole, tag: string) => {
    const [, start = '', former = ''] = /^(\s*[#^/]|.*:)?(.*)$/s.exec(tag) ?? [];
    const name = nameOf(former.trim());
    return name === former.trim() ? whole : `{{${start.trimStart()}${name}}}`;
  });
}

/** The template as Anki leaves it when a field is removed: what stood under its conditions stays. */
export function withoutField(template: string, name: string): string {
  return template.replace(TAG, (whole) => (fieldsNamedIn(whole)[0] === name ? '' : whole));
}

/** The text and the replacements that are left of a template once its conditions are decided. */
export function partsShown(
  template: string,
  fields: ReadonlyMap<string, string>,
): (string | Replacement)[] {
  const sections: boolean[] = [];
  return template
    .replace(COMMENT, '')
    .split(TAG)
    .flatMap((part, index): string | Replacement | [] => {
      const tag = index % 2 === 1 ? part.trim() : undefined;
      if (tag?.startsWith('/')) {
        sections.pop();
      } else if (tag && /^[#^]/.test(tag)) {
        const filled = countsAsFilled(fields.get(tag.slice(1).trim()));
        sections.push(filled === tag.startsWith('#'));
      } else if (sections.every(Boolean)) {
        return tag === undefined ? part : parseTag(tag);
      }
      return [];
    });
}

/** The first condition that is not closed, or closed without being open. */
export function unmatchedTagIn(template: string): string | undefined {
  const open: string[] = [];
  for (const tag of tagsIn(template)) {
    if (/^[#^]/.test(tag)) open.push(tag);
    else if (tag.startsWith('/') && open.pop()?.slice(1).trim() !== tag.slice(1).trim()) return tag;
  }
  return open.pop();
}

/**
 * The sound files that one side of a card plays, in order; text-to-speech takes a place too.
 * AnkiConnect renders a sound as its number alone, so the names come from the template.
 */
export function soundsOn(
  template: string,
  fields: ReadonlyMap<string, string>,
  hiddenCloze?: number,
): (string | undefined)[] {
  const shown = partsShown(template, fields)
    .map((part) => (typeof part === 'string' ? part : expand(part, fields, hiddenCloze)))
    .join('');
  return [...shown.matchAll(/\[sound:([^\]]+)\]|\[anki:tts\b/g)].map(
    ([, name]) => name && decodeHTML(name),
  );
}

function expand(
  { field, filters }: Replacement,
  fields: ReadonlyMap<string, string>,
  hiddenCloze?: number,
): string {
  if (filters.some((filter) => filter.startsWith('tts '))) return '[anki:tts]';
  if (filters.includes('type')) return '';
  const value = fields.get(field) ?? '';
  return hiddenCloze && filters.includes('cloze') ? withoutDeletion(value, hiddenCloze) : value;
}
