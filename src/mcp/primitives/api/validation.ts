import { Ajv } from '@modelcontextprotocol/server/validators/ajv';
import type { Method } from '@/anki/api/description';
import { Failure, invalid, messageOf } from '@/core/failure';
import { type AnkiSchema, rulesOf } from './rules';

type Validate = ReturnType<InstanceType<typeof Ajv>['compile']>;
type SchemaError = NonNullable<Validate['errors']>[number];

const validators = new WeakMap<Method, Validate>();

/** Anki's own error names no field, so the real schema is applied here first. No default is filled in. */
export function validate(method: Method, params: object): void {
  const check = validators.get(method) ?? compile(method);
  validators.set(method, check);
  const error = check(params) ? undefined : mostSpecific(check.errors ?? []);
  if (error) throw invalid(describeError(error));
}

function compile({ name, params }: Method): Validate {
  try {
    const options = { strict: false, verbose: true, meta: false, validateSchema: false };
    return new Ajv({ ...options, validateFormats: false, unicodeRegExp: false }).compile(params);
  } catch (error) {
    throw new Failure('unsupported', `Anki's schema for ${name} is broken: ${messageOf(error)}`);
  }
}

/** Ajv reports each branch of a union, then the union. The branch with the deepest error is the one that was meant. */
function mostSpecific(errors: SchemaError[]): SchemaError | undefined {
  const last = errors.at(-1);
  if (!last || !/^(oneOf|anyOf|if)$/.test(last.keyword)) return last;

  const hasForms = rulesIn(last) !== '';
  const meant = errors.slice(0, -1).findLastIndex(({ instancePath, keyword, params }) => {
    const depth = instancePath.split('/').length - last.instancePath.split('/').length;
    if (!hasForms) return params.type !== 'null';
    return depth > 1 || (depth === 1 && !/^(const|enum)$/.test(keyword));
  });
  return meant < 0 ? last : mostSpecific(errors.slice(0, meant + 1));
}

const rulesIn = ({ parentSchema }: SchemaError): string =>
  rulesOf(parentSchema as AnkiSchema).join(' ');

function describeError(error: SchemaError): string {
  const { keyword, instancePath, message, schema } = error;
  const { missingProperty, additionalProperty } = error.params as Record<
    string,
    string | undefined
  >;
  const member = missingProperty ?? additionalProperty;
  const path = (member ? `${instancePath}/${member}` : instancePath)
    .replace(/\/(\d+)(?=\/|$)/g, '[$1]')
    .replaceAll('/', '.')
    .slice(1);
  const reason = {
    required: 'required.',
    additionalProperties: 'not allowed here.',
    const: `must be ${JSON.stringify(schema)}.`,
    enum: `must be one of ${JSON.stringify(schema)}.`,
    not: rulesIn(error) || 'not an allowed value.',
    oneOf: rulesIn(error),
    anyOf: rulesIn(error),
  }[keyword];
  return `${path || 'arguments'}: ${reason || `${message}.`}`;
}
