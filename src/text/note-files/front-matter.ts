import { parseDocument } from 'yaml';
import { invalid } from '@/core/failure';
import { isJsonObject } from '../json-values';
import { normalizeName, sideOf } from './column-names';
import { splitTags, toTag } from './columns';
import { isCardLine } from './markdown-labels';
import type { ParsedFile } from './parsed';

const MAX_LENGTH = 20_000;
const FENCED = /^\s*?---[ \t]*\n([^]*?\n)??(?:---|\.\.\.)[ \t]*(?=\n|$)/;

/** The YAML at the top of a Markdown file. In `body`, empty lines take its place. */
export function splitFrontMatter(
  source: string,
): { body: string } & Pick<ParsedFile, 'deck' | 'noteType' | 'tags'> {
  const [whole = '', yaml = ''] = FENCED.exec(source.slice(0, MAX_LENGTH)) ?? [];
  const lines = yaml.split('\n').filter((line) => /^\s*[^\s#]/.test(line));
  const isSetting = (line: string): boolean => /^["']?(deck|tags|title)["']?:/i.test(line);
  // A first card can stand between two rules.
  const others = lines.filter((line) => !isSetting(line) && !/^\s/.test(line));
  const sides = others.map((line) => sideOf(line.split(':')[0] ?? ''));
  const isCard = others.some(isCardLine) || (sides.includes(0) && sides.includes(1));
  if (isCard || !/^\s*(\{|["']?[\p{L}\d_ -]+["']?:(?!:))/u.test(lines[0] ?? ''))
    return { body: source };

  // With this schema every value is text, so a deck called 007 or "no" keeps its name.
  const document = parseDocument(yaml, { schema: 'failsafe', logLevel: 'silent' });
  const [error] = document.errors;
  if (error) {
    throw invalid(
      `The front matter is not valid YAML: ${error.message.split('\n')[0]}`,
      'Put a value that holds a colon in quotes, and indent with spaces.',
    );
  }
  const settings: unknown = document.toJS({ maxAliasCount: -1 });
  if (!isJsonObject(settings)) return { body: source };
  const setting = (pattern: RegExp): unknown =>
    Object.entries(settings).find(([key]) => pattern.test(normalizeName(key)))?.[1];
  const tags = setting(/^tags?$/);
  return {
    body: whole.replace(/[^\n]/g, '') + source.slice(whole.length),
    deck: settingText(setting(/^((anki|cards|target) ?)?deck( ?name)?$/), 'deck'),
    noteType: settingText(setting(/^(anki ?)?(note ?type|model ?name)$/), 'note type'),
    tags: Array.isArray(tags)
      ? tags.map((tag) => toTag(settingText(tag, 'tag') ?? '')).filter(Boolean)
      : splitTags(settingText(tags, 'tag') ?? ''),
  };
}

function settingText(value: unknown, what: string): string | undefined {
  if (typeof value === 'string') return value.trim() || undefined;
  if (value) throw invalid(`A ${what} in the front matter is a list or a map, where text is due.`);
}
