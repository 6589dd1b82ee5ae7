import { isDeepStrictEqual } from 'node:util';
import { unwrapField, isJsonObject, type JsonObject } from '@/text/json-values';
import { invalid } from '@/core/failure';
import { checkItemCount, checkTextLength } from './input-limits';
import type { JsonSchema } from './schemas';

/**
 * Converts a model's arguments to the types and names in the schema. A value that cannot be converted
 * is left as it is, for validation to report.
 */
export function coerce(value: unknown, schema: JsonSchema, path = ''): unknown {
  switch (schema.type) {
    case 'object':
      return asObject(fromJson(value), schema, path);
    case 'array': {
      const list = asList(value, schema);
      checkItemCount(path, list.length, schema.maxItems as number | undefined);
      return list.map((item, index) => coerce(item, schema.items ?? {}, `${path}[${index}]`));
    }
    case 'integer':
    case 'number':
      // A result's listed note, passed back in place of its id.
      if (isJsonObject(value) && 'noteId' in value && /(^|\.)notes\[\d+\]$/.test(path))
        return value.noteId;
      return typeof value === 'string' && /^\s*-?\d+(\.\d+)?\s*$/.test(value)
        ? Number(value)
        : value;
    case 'boolean':
      return typeof value === 'string' ? fromJson(value.toLowerCase()) : value;
    case 'string':
      if (typeof value === 'string') checkTextLength(path, value);
      return asText(value, schema);
    default:
      return value;
  }
}

function fromJson(value: unknown): unknown {
  try {
    return typeof value === 'string' ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

function asText(value: unknown, { enum: choices }: JsonSchema): unknown {
  const text = typeof value === 'number' || typeof value === 'boolean' ? String(value) : value;
  if (typeof text !== 'string') return text;
  return choices?.find((choice) => String(choice).toLowerCase() === text.toLowerCase()) ?? text;
}

function asList(value: unknown, { words, items }: JsonSchema): unknown[] {
  const parsed = fromJson(value);
  if (Array.isArray(parsed)) return parsed;
  if (typeof value !== 'string') return [value];
  if (words) return value.split(/,?\s+/).filter(Boolean);
  if (value === '') return [];
  return /^(integer|number)$/.test(items?.type ?? '') ? value.trim().split(/[\s,]+/) : [value];
}

function asObject(value: unknown, schema: JsonSchema, path: string): unknown {
  const { properties, additionalProperties: values } = schema;
  if (properties) return isJsonObject(value) ? withKnownNames(value, schema, path) : value;

  const entries = entriesOf(value);
  if (!entries || typeof values !== 'object') return value;
  checkItemCount(path, entries.length);
  const names = new Set<string>();
  for (const [name] of entries) {
    if (names.has(name)) throw invalid(`${path} names "${name}" twice.`);
    names.add(name);
  }
  return Object.fromEntries(
    entries
      .filter(([, member]) => member !== null)
      .map(([name, member]) => [name, coerce(unwrapField(member), values, `${path}.${name}`)]),
  );
}

/** A map may come as a list of name and value pairs, since some clients allow no open object. */
function entriesOf(value: unknown): [string, unknown][] | undefined {
  if (isJsonObject(value)) return Object.entries(value);
  const isPair = (item: unknown): item is { name: string; value: unknown } =>
    isJsonObject(item) && typeof item.name === 'string' && 'value' in item;
  return Array.isArray(value) && value.every(isPair)
    ? value.map((pair) => [pair.name, pair.value])
    : undefined;
}

function withKnownNames(
  given: JsonObject,
  { properties = {}, required = [], nulls = {}, ignores = [], samples = {} }: JsonSchema,
  path: string,
): JsonObject {
  const valid = Object.keys(properties);
  const members: JsonObject = {};
  for (const [spelling, value] of Object.entries(given)) {
    if (value === null || value === undefined || ignores.includes(spelling)) continue;
    if (isSampleOf(samples[spelling], value, given)) continue;
    const name = nameFor(spelling, valid);
    const at = (member: string): string => (path ? `${path}.${member}` : member);
    if (name === undefined) {
      const hint = valid.length > 0 ? `Valid here: ${valid.join(', ')}.` : 'This tool takes none.';
      throw invalid(`Unknown argument ${at(spelling)}.`, hint);
    }
    const coerced = coerce(value, properties[name] ?? {}, at(name));
    if (!required.includes(name) && isLeftEmpty(coerced, properties[name])) continue;
    if (name in members && !isDeepStrictEqual(members[name], coerced)) {
      throw invalid(`${at(name)} is given twice, with different values.`);
    }
    members[name] = coerced;
  }
  for (const [name, kind] of Object.entries(nulls)) {
    if (kind === 'implied' || given[name] === null) members[name] ??= null;
  }
  return members;
}

function isSampleOf(whole: string | undefined, value: unknown, given: JsonObject): boolean {
  return whole !== undefined && whole in given && Array.isArray(value) && value.every(isJsonObject);
}

/** Some models fill in every optional argument, with an empty value for those that they do not mean. */
function isLeftEmpty(value: unknown, schema: JsonSchema = {}): boolean {
  if (Array.isArray(value)) return value.length === 0 && schema.minItems !== 0;
  return value === '' && (schema.type !== 'string' || 'minLength' in schema || 'enum' in schema);
}

const normalized = (name: string): string => name.toLowerCase().replace(/[_\-\s]/g, '');

/** `deck_name` and `deck` share a stem, as do `noteIds` and `notes`. */
const stem = (name: string): string =>
  normalized(name)
    .replace(/^notetype/, 'model')
    .replace(/^(deck|model|field)name$/, '$1')
    .replace(/^(note|card|tag)(id)?s?$/, '$1');

function nameFor(spelling: string, valid: string[]): string | undefined {
  const only = (matches: string[]): string | undefined =>
    matches.length === 1 ? matches[0] : undefined;
  return (
    valid.find((name) => normalized(name) === normalized(spelling)) ??
    only(valid.filter((name) => stem(name) === stem(spelling))) ??
    (normalized(spelling) === 'noteid' && valid.includes('id') ? 'id' : undefined)
  );
}
