import { z } from 'zod';
import { INSTALL_ADDON } from '@/core/advice';
import { Failure, messageOf } from '@/core/failure';
import { log } from '@/core/log';
import type { MethodName } from '../client/actions';

const members = z.record(z.string(), z.unknown());

const method = z.object({
  name: z.custom<MethodName>((name) => /^(?=.{3,64}$)\w+(\.\w+)+$/.test(String(name))),
  summary: z.string(),
  notes: z.string().default(''),
  /** In upstream's terms, such as `read`, `write`, `gui` or `batch`. */
  effect: z.string(),
  completion: z.enum(['completed', 'operation']),
  /** A JSON Schema with no references left. */
  params: members,
  /** Why this Anki cannot do it, if it cannot. */
  lack: z.string().optional(),
});
export type Method = z.output<typeof method>;

/** What we need of `api.describe`. */
export const description = z.object({
  methods: z.array(method),
  maxRequestBytes: z.number().optional(),
});
export type Description = z.output<typeof description>;

const reply = z.object({
  schema: z.object({ $defs: members, 'x-methods': members }),
  methods: z.array(z.unknown()),
  limits: z.object({ maxRequestBytes: z.number().optional() }).optional(),
});
const offer = z.object({ name: z.string(), available: z.boolean(), reason: z.string().nullish() });

export function noApi(): Failure {
  return new Failure(
    'unsupported',
    'The AnkiConnect in this Anki has no API v1, which the api toolset needs.',
    `The other toolsets work without it. An update (Tools > Add-ons > Check for Updates) may bring it, and our add-on has it. ${INSTALL_ADDON}`,
  );
}

/** A method that makes no sense is left out, and the others stay. */
export function descriptionFrom(answer: unknown): Description {
  const { data } = reply.safeParse(answer);
  if (!data) throw noApi();
  const { $defs, 'x-methods': entries } = data.schema;

  const methods = data.methods.flatMap((listed) => {
    try {
      const { name, available, reason } = offer.parse(listed);
      // Our engine's own methods serve the other toolsets, which guard them.
      if (name.startsWith('engine.')) return [];
      const entry = members.parse(entries[name]);
      const lack = available ? undefined : (reason ?? 'it gives no reason');
      return method.parse({ ...entry, name, lack, params: inlined(entry.params, $defs) });
    } catch (error) {
      log.warn({ method: listed }, `A method of API v1 is left out: ${messageOf(error)}`);
      return [];
    }
  });
  return { methods, maxRequestBytes: data.limits?.maxRequestBytes };
}

function inlined(
  node: unknown,
  definitions: Record<string, unknown>,
  within: string[] = [],
): unknown {
  if (Array.isArray(node)) return node.map((item) => inlined(item, definitions, within));
  if (typeof node !== 'object' || node === null) return node;

  const { $ref, ...siblings } = node as Record<string, unknown>;
  if (typeof $ref !== 'string') {
    const entries = Object.entries(node);
    return Object.fromEntries(
      entries.map(([key, value]) => [key, inlined(value, definitions, within)]),
    );
  }
  const { data: target } = members.safeParse(definitions[$ref.replace('#/$defs/', '')]);
  if (!target) throw new Error(`${$ref} is not defined`);
  // A type that holds itself is followed once. Anki checks what lies deeper.
  if (within.includes($ref)) return { type: target.type };
  return inlined({ ...target, ...siblings }, definitions, [...within, $ref]);
}
