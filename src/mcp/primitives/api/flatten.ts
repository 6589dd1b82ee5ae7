import { groupBy, unique } from '@/core/lists';
import type { JsonSchema } from '../../kit/schemas';
import { choicesOf, type AnkiSchema, rulesOf } from './rules';

const KEPT = ['default', 'minimum', 'maximum', 'maxItems'];

/**
 * A schema that every client takes: one type for each value, and no unions. It allows more than the
 * real one, whose other rules go into the description.
 */
export function flattened(real: AnkiSchema): JsonSchema {
  const branches = branchesOf(real).filter(({ type }) => type !== 'null');
  const flat =
    real.type || choicesOf(real) || real.properties ? plain(real) : merged(branches.map(flattened));
  const description = [real.description ?? flat.description, ...rulesOf(real)]
    .filter(Boolean)
    .join(' ');
  const kept = KEPT.filter((keyword) => (real[keyword] ?? null) !== null);
  return {
    ...flat,
    required: flat.required?.length ? flat.required : undefined,
    ...Object.fromEntries(kept.map((keyword) => [keyword, real[keyword]])),
    ...(description && { description }),
  };
}

function branchesOf({ oneOf, anyOf, allOf }: AnkiSchema): AnkiSchema[] {
  return oneOf ?? anyOf ?? allOf ?? [];
}

function plain(real: AnkiSchema): JsonSchema {
  const choices = choicesOf(real)?.filter((choice) => choice !== null);
  const type =
    [real.type].flat().find((name) => name !== 'null') ?? (choices ? typeof choices[0] : 'object');
  if (type === 'object') return objectOf(real);
  // An empty list can mean something, such as "no tags", so it must not count as left out.
  if (type === 'array') return { type, items: flattened(real.items ?? {}), minItems: 0 };
  if (!choices) return { type, ...(Boolean(real.minLength) && { minLength: 1 }) };
  // Gemini takes an enum of strings alone.
  return type === 'string'
    ? { type, enum: choices }
    : { type, description: `Must be ${choices.map(String).join(' or ')}.` };
}

function objectOf({
  properties,
  required = [],
  additionalProperties: values,
}: AnkiSchema): JsonSchema {
  if (!properties) {
    const flat = typeof values === 'object' ? flattened(values) : {};
    // The kit reads a map's values leniently, so an object that may hold anything is not one.
    if (!flat.type) return { type: 'object' };
    return { type: 'object', additionalProperties: flat, description: `{name: ${flat.type}}` };
  }
  const members = Object.entries(properties);
  // No portable schema can ask for null, so leaving the member out stands for it.
  const nullable = members.filter(([, member]) => takesNull(member)).map(([name]) => name);
  return {
    type: 'object',
    properties: Object.fromEntries(members.map(([name, member]) => [name, flattened(member)])),
    required: required.filter((name) => !nullable.includes(name)),
    nulls: Object.fromEntries(
      nullable.map((name) => [name, required.includes(name) ? 'implied' : 'allowed']),
    ),
  };
}

function takesNull(real: AnkiSchema): boolean {
  return [real.type].flat().includes('null') || branchesOf(real).some(takesNull);
}

/** One schema for all the alternatives of the first one's type. */
function merged(alternatives: JsonSchema[]): JsonSchema {
  const [first = {}] = alternatives;
  const all = alternatives.filter(({ type }) => type === first.type);
  if (all.length < 2) return first;

  const { type } = first;
  if (type === 'array') return { ...first, items: merged(all.map(({ items = {} }) => items)) };
  if (all.every((each) => each.enum))
    return { type, enum: unique(all.flatMap((each) => each.enum)) };
  if (!all.every(({ properties }) => properties)) return { type };

  const members = groupBy(
    all.flatMap(({ properties = {} }) => Object.entries(properties)),
    ([name]) => name,
  );
  const nulls = all.flatMap((each) => Object.keys(each.nulls ?? {}));
  return {
    type,
    properties: Object.fromEntries(
      [...members].map(([name, entries]) => [name, merged(entries.map(([, member]) => member))]),
    ),
    required: first.required?.filter((name) =>
      all.every(({ required }) => required?.includes(name)),
    ),
    nulls: Object.fromEntries(nulls.map((name) => [name, 'allowed'])),
  };
}
