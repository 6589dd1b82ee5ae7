import { attempt, Failure, invalid, messageOf } from '@/core/failure';
import { listSome } from '@/core/lists';
import { bareValue, isMembers, type Members } from '../members';
import { isFieldName, isHeader, plainName, type Role, roleOf, rowOf } from './columns';
import type { Hints, Parsed, Row } from './parsed';

/** What `notesInfo` gives beside a note's text. */
const IGNORED = /^(id|note ?id|cards|mod|profile|options)$/;

/** A list of notes, by itself, under one key or one a line. A problem's `line` is the note's place in the list. */
export function parseJson(source: string, hints: Hints): Parsed {
  const whole = read(source);
  const wrapper = isMembers(whole) ? whole : {};
  const list = listIn(wrapper);
  const items = Array.isArray(whole) ? (whole as unknown[]) : (list ?? [whole]);
  const { deck, noteType, tags } = list
    ? rowFrom(0, { ...wrapper, fields: {} }, hints, true)
    : rowOf(0, [], []);

  const first = Array.isArray(items[0]) ? items[0].map(String) : [];
  const header = (hints.header ?? isHeader(first, hints)) && first.length > 0 ? first : undefined;
  const roles = (hints.columns ?? header ?? []).map((name) => roleOf(name, hints));
  const parsed: Parsed = { deck, noteType, tags, rows: [], problems: [], detected: {} };
  items.forEach((item, index) => {
    const line = index + 1;
    if (index === 0 && header) return;
    const row = attempt(() => {
      if (isMembers(item)) return rowFrom(line, item, hints);
      if (Array.isArray(item))
        return rowWith(
          line,
          item.map((value, column) => [roles[column] ?? {}, value]),
        );
      throw invalid('It is neither an object nor a list.');
    });
    if (row instanceof Failure) parsed.problems.push({ line, reason: row.message });
    else parsed.rows.push(row);
  });
  return parsed;
}

function listIn(wrapper: Members): unknown[] | undefined {
  const lists = Object.entries(wrapper).filter(
    ([, value]) => Array.isArray(value) && typeof value[0] === 'object',
  );
  if (lists.length <= 1) return lists[0]?.[1] as unknown[] | undefined;
  throw invalid(
    `There are several lists: ${listSome(lists.map(([key]) => key))}.`,
    'Put all the notes in one list.',
  );
}

/** A note type can have a field such as ID or Options. */
function isIgnored(key: string, hints: Hints): boolean {
  if (!IGNORED.test(plainName(key))) return false;
  return !(hints.hasType ? isFieldName(key, hints) : hints.fieldNames.includes(key));
}

function read(source: string): unknown {
  try {
    return JSON.parse(source);
  } catch (error) {
    try {
      return source
        .split('\n')
        .flatMap((line) => (line.trim() ? [JSON.parse(line) as unknown] : []));
    } catch {
      throw invalid(`This is not JSON: ${messageOf(error)}`);
    }
  }
}

function rowFrom(line: number, item: Members, hints: Hints, onlyPlace = false): Row {
  const cells: [Role, unknown][] = [];
  for (const [key, value] of Object.entries(item)) {
    const role = roleOf(key, hints);
    if (plainName(key) === 'fields' && typeof value === 'object') {
      for (const [name, text] of Object.entries(value ?? {})) {
        cells.push([Array.isArray(value) ? {} : { name }, text]);
      }
    } else if (role === 'tags' && Array.isArray(value)) {
      cells.push([role, value.map((tag) => textOf(tag).trim().replace(/\s+/g, '_')).join(' ')]);
    } else if (typeof role === 'string' || !(onlyPlace || isIgnored(key, hints))) {
      cells.push([role, value]);
    }
  }
  return rowWith(line, cells);
}

function rowWith(line: number, cells: [Role, unknown][]): Row {
  return rowOf(
    line,
    cells.map(([, value]) => textOf(value)),
    cells.map(([role, value]) =>
      bareValue(value) === null && typeof role === 'object' ? { ...role, isUnset: true } : role,
    ),
  );
}

function textOf(given: unknown): string {
  const value = bareValue(given);
  if (typeof value === 'object' && value !== null)
    throw invalid('A list or an object stands where text is due.');
  return String((value as string | number | boolean | null) ?? '');
}
