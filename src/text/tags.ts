import { currentJob } from '@/core/job';
import { invalid } from '@/core/failure';
import { foldCase } from './names';

/** Tags as Anki will store them. It would split one at a space, so a space becomes `_`. */
export function cleanTags(tags: readonly string[]): string[] {
  const cleaned = new Map<string, string>();
  for (const tag of tags.map((text) => text.trim().normalize('NFC'))) {
    if (tag === '') continue;
    const levels = tag.split('::').map((level) => level.trim().replace(/\s+/g, '_'));
    if (levels.some((level) => level === '' || /\p{Cc}|\p{Cs}/u.test(level))) {
      throw invalid(`The tag ${JSON.stringify(tag)} has an empty level or a control character.`);
    }
    const stored = levels.join('::');
    if (stored !== tag) currentJob().warn(`Tags cannot hold spaces: "${tag}" became "${stored}".`);
    if (!cleaned.has(foldCase(stored))) cleaned.set(foldCase(stored), stored);
  }
  return [...cleaned.values()];
}

/** Whether a tag is this one or a child of it, in any letter case. */
export function isUnder(tag: string, ancestor: string): boolean {
  return `${foldCase(tag)}::`.startsWith(`${foldCase(ancestor)}::`);
}

/** Removes tags, with their children. */
export function withoutTags(held: readonly string[], removed: readonly string[]): string[] {
  return held.filter((tag) => !removed.some((ancestor) => isUnder(tag, ancestor)));
}

/** Those of `tags` that are not among `held`. */
export function missingTags(held: readonly string[], tags: readonly string[]): string[] {
  const known = new Set(held.map(foldCase));
  return tags.filter((tag) => !known.has(foldCase(tag)));
}

export function sameTags(a: readonly string[], b: readonly string[]): boolean {
  return missingTags(a, b).length + missingTags(b, a).length === 0;
}

/** Renames a tag and its children, as Anki's sidebar does. Other tags come back as they are. */
export function renameTag(tag: string, from: string, to: string): string {
  if (!isUnder(tag, from)) return tag;
  return [to, ...tag.split('::').slice(from.split('::').length)].join('::');
}
