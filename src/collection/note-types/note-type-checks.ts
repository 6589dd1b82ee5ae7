import type { Sides } from '@/anki/actions/note-types';
import { fold, matchName } from '@/content/names';
import { fieldsNamedIn, replacementsIn, unmatchedTagIn } from '@/content/template';
import { Failure, invalid } from '@/core/failure';

// Anki mends a bad name in silence, and refuses a bad template only when it is saved.

const FORBIDDEN = {
  'note type': [/["\p{Cc}\p{Cs}]/u, 'quotes'],
  template: [/["\p{Cc}\p{Cs}]/u, 'quotes'],
  field: [/[:{}"\p{Cc}\p{Cs}]|^[#^/]/u, ': { } or quotes, and cannot start with # ^ or /'],
} as const;

/** What Anki fills in by itself; `c1` and the like are conditions on the cloze number. */
const BUILT_IN = /^(|FrontSide|Card|CardFlag|CardID|Deck|Subdeck|Tags|Type|c\d+)$/;

/** The name as Anki will store it. */
export function newName(
  what: keyof typeof FORBIDDEN,
  given: string,
  taken: readonly string[],
): string {
  const name = given.normalize('NFC');
  const [pattern, characters] = FORBIDDEN[what];
  if (pattern.test(name))
    throw invalid(`A ${what}'s name cannot hold ${characters}: ${JSON.stringify(name)}.`);
  const twin = taken.find((other) => fold(other) === fold(name));
  if (twin !== undefined) throw new Failure('duplicate', `There is a ${what} "${twin}" already.`);
  return name;
}

export function newNames(what: keyof typeof FORBIDDEN, given: readonly string[]): string[] {
  return given.map((name, index) => newName(what, name, given.slice(0, index)));
}

/** Checks the templates of `changed`, among all those of a note type. */
export function checkTemplates(
  { fields, isCloze }: { fields: readonly string[]; isCloze: boolean },
  all: Record<string, Sides>,
  changed = Object.keys(all),
): void {
  for (const [name, sides] of Object.entries(all)) {
    if (!changed.includes(name)) continue;
    for (const side of ['Front', 'Back'] as const)
      checkSide(`The ${side} of "${name}"`, sides[side], fields);
    const shown = replacementsIn(sides.Front);
    if (shown.length === 0)
      throw invalid(`The Front of "${name}" shows no field.`, `Add one, like {{${fields[0]}}}.`);
    if (isCloze && !Object.values(sides).every(hasCloze)) {
      throw invalid(
        'Both sides of a cloze template need a cloze field.',
        `Write {{cloze:${fields[0]}}}.`,
      );
    }
    const twin = Object.keys(all).find(
      (other) => other !== name && all[other]?.Front === sides.Front,
    );
    if (twin !== undefined && !shown.some(({ field }) => field === 'Card')) {
      throw invalid(`"${name}" and "${twin}" have the same Front, so their cards would be alike.`);
    }
  }
}

function hasCloze(side: string): boolean {
  return replacementsIn(side).some(({ filters }) => filters.includes('cloze'));
}

function checkSide(where: string, template: string, fields: readonly string[]): void {
  if (template.trim() === '') throw invalid(`${where} is empty.`);
  const unmatched = unmatchedTagIn(template);
  if (unmatched) throw invalid(`${where} has {{${unmatched}}} without its counterpart.`);
  const unknown = fieldsNamedIn(template).find(
    (name) => !BUILT_IN.test(name) && !fields.includes(name),
  );
  if (unknown === undefined) return;
  const respelt = matchName(unknown, fields);
  throw invalid(
    `${where} names {{${unknown}}}, which is not a field.`,
    respelt
      ? `Templates heed letter case: write {{${respelt}}}.`
      : `The fields are: ${fields.join(', ')}.`,
  );
}
