import { attempt, Failure, invalid, messageOf } from '@/core/failure';
import { listSome, unique } from '@/core/lists';
import { unwrapField, isJsonObject, type JsonObject } from '../json-values';
import { normalizeName, sideOf } from './column-names';
import type { Role } from './columns';
import { COLUMNS_HINT, describeColumns, isFieldName, roleOf, toRow, toTag } from './columns';
import { splitHeader } from './header';
import { checkLimit } from './limits';
import type { ParseOptions, ParsedFile, Problem, Row } from './parsed';

/** Keys of `notesInfo` and `addNotes` that are not a note's text. */
const METADATA_KEYS = /^(id|note ?id|cards|mod|profile)$/;
/** A multiple-choice question makes no sense without these. */
const CHOICES = /^(options|choices)$/;

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** A key of a note, and its value. The keys under `fields` are fields, whatever they are called. */
interface Entry {
  key: string;
  value: unknown;
  role?: Role;
}

/** A list of notes, by itself, under one key or one a line. A problem's `line` is the note's place in the list. */
export function parseJson(source: string, hints: ParseOptions): ParsedFile {
  checkSize(source);
  const { items, wrapper } = unwrap(parseJsonOrLines(source), hints);
  const shared = Object.entries(wrapper)
    .map(([key, value]) => ({ key, value, role: roleOf(key, hints) }))
    .filter(({ role }) => typeof role === 'string');
  const { deck, noteType, tags } = entriesToRow(0, shared);
  const [rows, problems]: [Row[], Problem[]] = [[], []];

  const header = findHeader(items, hints);
  const roles = (hints.columns ?? header ?? []).map((name) => roleOf(name, hints));
  const objects = items.map((item) => (isJsonObject(item) ? entriesOf(item) : undefined));
  const keyRoles = rolesOfKeys(objects, hints);
  const entriesAt = (index: number): Entry[] => {
    const item = items[index];
    if (Array.isArray(item))
      return item.map((value: unknown, at) => ({
        key: header?.[at] ?? '',
        value,
        role: roles[at],
      }));
    const entries = objects[index];
    if (!entries) throw invalid('It is neither an object nor a list.');
    return entries.map((entry) => ({ ...entry, role: keyRoles.get(entry.key) }));
  };
  for (let index = header ? 1 : 0; index < items.length; index++) {
    const row = attempt(() => entriesToRow(index + 1, entriesAt(index)));
    if (row instanceof Failure) problems.push({ line: index + 1, reason: row.message });
    else rows.push(row);
  }
  return { deck, noteType, tags, rows, problems, unusedLines: [], detected: {} };
}

/** Counts the items of each list, since parsing takes many times the text's memory. */
function checkSize(source: string): void {
  const counts = [0];
  let [values, isInString] = [0, false];
  for (let at = 0; at < source.length; at++) {
    const sign = source[at];
    if (sign === '"') isInString = !isInString;
    else if (isInString) at += Number(sign === '\\');
    else if (sign === ']' || sign === '}') counts.length = Math.max(counts.length - 1, 1);
    else if (sign === '[' || sign === '{' || sign === ',') {
      // The outermost count is of the notes that stand one on a line.
      const count = (counts.pop() ?? 0) + Number(sign === ',' || counts.length === 0);
      counts.push(count);
      if (sign !== ',') counts.push(0);
      checkLimit('rows', count);
      checkLimit('values', ++values);
    }
  }
}

/** Keeps the digits of a number that JavaScript would write otherwise, such as 1.10. */
function parseExactly(json: string): unknown {
  const value: unknown = JSON.parse(json);
  const exact = json.replace(STRING_OR_NUMBER, (token) =>
    token.startsWith('"') || String(Number(token)) === token ? token : `"${token}"`,
  );
  return exact.length === json.length ? value : JSON.parse(exact);
}

function parseJsonOrLines(source: string): unknown {
  try {
    return parseExactly(source);
  } catch (error) {
    try {
      return source.split('\n').flatMap((line) => (line.trim() ? [parseExactly(line)] : []));
    } catch {
      throw invalid(`This is not JSON: ${messageOf(error)}`);
    }
  }
}

/** The notes, and the object around their list. */
function unwrap(whole: unknown, hints: ParseOptions): { items: unknown[]; wrapper: JsonObject } {
  if (!isJsonObject(whole)) return { items: Array.isArray(whole) ? whole : [whole], wrapper: {} };
  if ('crowdanki_uuid' in whole || whole.__type__ === 'Deck') {
    throw invalid(
      'This is a CrowdAnki export, which importNotes does not read.',
      'The user can import its folder with the CrowdAnki add-on in Anki, or get the deck as an .apkg file.',
    );
  }
  const lists = Object.entries(whole).filter(
    ([, value]) => Array.isArray(value) && typeof value[0] === 'object',
  );
  if (lists.length > 1) {
    throw invalid(
      `There are several lists: ${listSome(lists.map(([key]) => key))}.`,
      'Put all the notes in one list.',
    );
  }
  const [[, list] = []] = lists;
  if (list) return { items: list as unknown[], wrapper: whole };
  const keys = Object.keys(whole);
  const isKnown = (key: string): boolean =>
    normalizeName(key) === 'fields' || isFieldName(key, hints) || sideOf(key) !== undefined;
  if (hints.columns || keys.some(isKnown)) return { items: [whole], wrapper: {} };
  throw invalid(
    `This is one object, and none of its keys is a field: ${listSome(keys, 10)}.`,
    'If each key is a front, write a list of pairs: [["front", "back"]]. If it is one note, pass columns.',
  );
}

/** The first of a list of lists, if it names the columns. */
function findHeader(items: unknown[], hints: ParseOptions): string[] | undefined {
  const top = items.slice(0, 50).map((item, index) => ({
    line: index + 1,
    cells: Array.isArray(item) ? item.map(String) : [],
  }));
  if (!top[0]?.cells.length) return undefined;
  const { title, header } = splitHeader(top, hints);
  return title.length === 0 ? header : undefined;
}

function entriesOf(item: JsonObject): Entry[] {
  return Object.entries(item).flatMap(([key, value]): Entry[] => {
    if (normalizeName(key) !== 'fields' || typeof value !== 'object')
      // The options of `addNotes` are an object. A list of options is text for the card.
      return [{ key, value, role: key === 'options' && isJsonObject(value) ? 'skip' : undefined }];
    return Object.entries(value ?? {}).map(([name, text]: [string, unknown]) =>
      Array.isArray(value)
        ? { key: `fields[${name}]`, value: text, role: {} }
        : { key: name, value: text, role: { name, isExplicit: true } },
    );
  });
}

/** `columns` either picks some keys by name, or has a name for each key in the order of the file. */
function rolesOfKeys(objects: (Entry[] | undefined)[], hints: ParseOptions): Map<string, Role> {
  const firstEntries = new Map<string, Entry>();
  for (const entry of objects.flatMap((entries) => entries ?? []))
    if (!firstEntries.has(entry.key)) firstEntries.set(entry.key, entry);
  checkLimit('different keys', firstEntries.size);

  const { columns } = hints;
  const keys = [...firstEntries.keys()];
  const picked = unique(columns?.map(normalizeName) ?? []);
  const picksKeys = picked.every((name) => keys.some((key) => normalizeName(key) === name));
  if (columns && !picksKeys && keys.length > 0 && columns.length !== keys.length) {
    const cells = [...firstEntries.values()].map(({ value }) => valueText(value) ?? '');
    throw invalid(
      `columns has ${columns.length} names. ${describeColumns({ cells, names: keys })}`,
      COLUMNS_HINT,
    );
  }
  const roleOfKey = ({ key, role = defaultRole(key, hints) }: Entry, index: number): Role => {
    if (!columns) return role;
    if (!picksKeys || (picked.length < columns.length && columns.length === keys.length))
      return roleOf(columns[index] ?? '', hints);
    return typeof role === 'string' || picked.includes(normalizeName(key)) ? role : 'skip';
  };
  let position = 0;
  return new Map(
    [...firstEntries.values()].map((entry, index) => {
      const role = roleOfKey(entry, index);
      return [entry.key, typeof role === 'string' ? role : { ...role, position: position++ }];
    }),
  );
}

function defaultRole(key: string, hints: ParseOptions): Role {
  // A note type can have a field such as ID.
  const isField = hints.hasType ? isFieldName(key, hints) : hints.fieldNames.includes(key);
  if (METADATA_KEYS.test(normalizeName(key)) && !isField) return 'skip';
  const role = roleOf(key, hints);
  if (typeof role === 'string') return role;
  return { name: role.name, isOptional: !CHOICES.test(normalizeName(key)) };
}

function entriesToRow(line: number, entries: Entry[]): Row {
  const cells = entries.map(({ key, value, role }) => {
    if (role === 'tags' && Array.isArray(value))
      return value.map((tag) => toTag(valueText(tag) ?? '')).join(' ');
    const text = valueText(value);
    if (text !== undefined || role === 'skip') return text ?? '';
    throw invalid(`An object stands where text is due${key && `, under "${key}"`}.`);
  });
  const roles = entries.map(({ value, role = {} }, index): Role => {
    if (role === 'tags') return /[,;]/.test(cells[index] ?? '') ? 'tagList' : role;
    const isUnset = unwrapField(value) === null;
    return isUnset && typeof role === 'object' ? { ...role, isUnset } : role;
  });
  const keys = entries.map(({ key }) => key);
  return toRow(line, cells, roles, keys);
}

/** A value as text, with a line for each item of a list. Returns `undefined` for an object. */
function valueText(given: unknown): string | undefined {
  const value = unwrapField(given);
  const parts = (Array.isArray(value) ? value : [value ?? '']) as unknown[];
  return parts.some((part) => typeof part === 'object') ? undefined : parts.join('\n');
}
