import { unique } from '@/core/lists';

/** A schema as Anki describes it, with keywords that a portable one may not have. */
export interface AnkiSchema {
  type?: string | string[];
  properties?: Record<string, AnkiSchema>;
  additionalProperties?: AnkiSchema | boolean;
  items?: AnkiSchema;
  required?: string[];
  enum?: unknown[];
  description?: string;
  oneOf?: AnkiSchema[];
  anyOf?: AnkiSchema[];
  allOf?: AnkiSchema[];
  not?: AnkiSchema;
  if?: AnkiSchema;
  then?: AnkiSchema;
  [keyword: string]: unknown;
}

export function choicesOf(schema: AnkiSchema): unknown[] | undefined {
  return 'const' in schema ? [schema.const] : schema.enum;
}

/** Says in words which members of an object go together. */
export function rulesOf(schema: AnkiSchema): string[] {
  const { oneOf, anyOf, allOf = [], not, if: condition, then: consequence } = schema;
  const rules = [
    oneOf?.every(namesMembers) && `Give exactly one of ${oneOf.map(formOf).join(' or ')}.`,
    anyOf?.every(namesMembers) && `Give at least one of ${anyOf.map(formOf).join(' or ')}.`,
    not?.required && `Do not give ${not.required.join(' together with ')}.`,
    condition && consequence && `With ${formOf(condition)}, give ${formOf(consequence)}.`,
    schema.minProperties === 1 && 'Give at least one member.',
  ];
  return [...rules.filter((rule) => typeof rule === 'string'), ...allOf.flatMap(rulesOf)];
}

const namesMembers = ({ properties, required }: AnkiSchema): boolean =>
  Boolean(properties ?? required);

/** Such as `{op: "addField", field, index?}`. */
function formOf({ properties = {}, required = [] }: AnkiSchema): string {
  const members = unique([...Object.keys(properties), ...required]).map((name) => {
    const choices = choicesOf(properties[name] ?? {});
    if (choices) return `${name}: ${choices.map((choice) => JSON.stringify(choice)).join('|')}`;
    return required.includes(name) ? name : `${name}?`;
  });
  return `{${members.join(', ')}}`;
}
