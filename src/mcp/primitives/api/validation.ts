import { Ajv } from '@modelcontextprotocol/server/validators/ajv';
import type { Method } from '@/anki/api/description';
import { Failure, invalid, messageOf } from '@/core/failure';
import { type RealSchema, rulesOf } from './rules';

type Validate = ReturnType<InstanceType<typeof Ajv>['compile']>;
type Fault = NonNullable<Validate['errors']>[number];

const validators = new WeakMap<Method, Validate>();

/** Anki's own complaint names no field, so the real schema is applied here first. No default is filled in. */
export function validate(method: Method, params: object): void {
  const check = validators.get(method) ?? compile(method);
  validators.set(method, check);
  const fault = check(params) ? undefined : telling(check.errors ?? []);
  if (fault) throw invalid(wordsFor(fault));
}

function compile({ name, params }: Method): Validate {
  try {
    const options = { strict: false, verbose: true, meta: false, validateSchema: false };
    return new Ajv({ ...options, validateFormats: false, unicodeRegExp: false }).compile(params);
  } catch (error) {
    throw new Failure('unsupported', `Anki's schema for ${name} is broken: ${messageOf(error)}`);
  }
}

/** A union's fault follows one for each branch. The branch that got furthest is the one that was meant. */
function telling(faults: Fault[]): Fault | undefined {
  const last = faults.at(-1);
  if (!last || !/^(oneOf|anyOf|if)$/.test(last.keyword)) return last;

  const hasForms = rulesIn(last) !== '';
  const meant = faults.slice(0, -1).findLastIndex(({ instancePath, keyword, params }) => {
    const depth = instancePath.split('/').length - last.instancePath.split('/').length;
    if (!hasForms) return params.type !== 'null';
    return depth > 1 || (depth === 1 && !/^(const|enum)$/.test(keyword));
  });
  return meant < 0 ? last : telling(faults.slice(0, meant + 1));
}

const rulesIn = ({ parentSchema }: Fault): string => rulesOf(parentSchema as RealSchema).join(' ');

function wordsFor(fault: Fault): string {
  const { keyword, instancePath, message, schema } = fault;
  const { missingProperty, additionalProperty } = fault.params as Record<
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
    not: rulesIn(fault) || 'not an allowed value.',
    oneOf: rulesIn(fault),
    anyOf: rulesIn(fault),
  }[keyword];
  return `${path || 'arguments'}: ${reason || `${message}.`}`;
}
