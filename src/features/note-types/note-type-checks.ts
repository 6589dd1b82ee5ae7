import type { Sides } from '@/anki/client/actions/note-types';
import { foldCase, matchName } from '@/text/names';
import { fieldsNamedIn, replacementsIn, unmatchedTagIn } from '@/text/template';
import { Failure, invalid } from '@/core/failure';

// Anki silently alters an invalid name, and refuses a bad template only when it is saved.

const FORBIDDEN = {
  'note type': [/["\p{Cc}\p{Cs}]/u, 'quotes'],
  template: [/["\p{Cc}\p{Cs}]/u, 'quotes'],
  field: [/[:{}"\p{Cc}\p{Cs}]|^[#^/]/u, ': { } or quotes, and cannot start with # ^ or /'],
} as const;

/** What Anki fills in by itself; `c1` and the like are conditions on the cloze number. */
export function isBuiltInField(name: string): boolean {
  return /^(|FrontSide|Card|CardFlag|CardID|Deck|Subdeck|Tags|Type|c\d+)$/.test(name);
}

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
  const duplicate = taken.find((other) => foldCase(other) === foldCase(name));
  if (duplicate !== undefined)
    throw new Failure('duplicate', `There is a ${what} "${duplicate}" already.`);
  return name;
}

export function newNames(what: keyof typeof FORBIDDEN, given: readonly string[]): string[] {
  return given.map((name, index) => newName(what, name, given.slice(0, index)));
}

/** Checks the templates named in `changed`. `all` has every template of the note type. */
export function checkTemplates(
  { fields, isCloze }: { fields: readonly string[]; isCloze: boolean },
  all: Record<string, Sides>,
  changed = Object.keys(all),
): void {
  for (const [name, sides] of Object.entries(all)) {
    if (!changed.includes(name)) continue;
    for (const side of ['Front', 'Back'] as const)
      checkSide(`The ${side} of "${name}"`, sides[side], fields);
    const replacements = replacementsIn(sides.Front);
    if (replacements.length === 0)
      throw invalid(`The Front of "${name}" shows no field.`, `Add one, like {{${fields[0]}}}.`);
    if (isCloze && !Object.values(sides).every(hasCloze)) {
      throw invalid(
        'Both sides of a cloze template need a cloze field.',
        `Write {{cloze:${fields[0]}}}.`,
      );
    }
    const duplicate = Object.keys(all).find(
      (other) => other !== name && all[other]?.Front === sides.Front,
    );
    if (duplicate !== undefined && !replacements.some(({ field }) => field === 'Card')) {
      throw invalid(
        `"${name}" and "${duplicate}" have the same Front, so their cards would be alike.`,
      );
    }
  }
}

function hasCloze(side: string): boolean {
  return replacementsIn(side).some(({ filters }) => filters.includes('cloze'));
}

/** Anki compares the code with its voices' letter by letter, so `es` and `es-ES` find none. */
function isVoiceless(filter: string): boolean {
  return /^tts($| [a-z]{2}(-[a-z]{2})?( |$))/i.test(filter);
}

function checkSide(where: string, template: string, fields: readonly string[]): void {
  if (template.trim() === '') throw invalid(`${where} is empty.`);
  const unmatched = unmatchedTagIn(template);
  if (unmatched) throw invalid(`${where} has {{${unmatched}}} without its counterpart.`);
  const mute = replacementsIn(template).find(({ filters }) => filters.some(isVoiceless));
  if (mute) {
    throw invalid(
      `${where} has {{${mute.text}}}, with no language that Anki has a voice for.`,
      `Give the language and its region, joined by _, like {{tts en_US:${mute.field}}}.`,
    );
  }
  const unknown = fieldsNamedIn(template).find(
    (name) => !isBuiltInField(name) && !fields.includes(name),
  );
  if (unknown === undefined) return;
  const otherCase = matchName(unknown, fields);
  throw invalid(
    `${where} names {{${unknown}}}, which is not a field.`,
    otherCase
      ? `Templates heed letter case: write {{${otherCase}}}.`
      : `The fields are: ${fields.join(', ')}.`,
  );
}
