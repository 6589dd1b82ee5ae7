import { type Failure, invalid } from '@/core/failure';
import { cardsOfNote } from '@/text/card-preview';
import { clozeNumbers, hasUnclosedDeletion, mistypedCloze } from '@/text/cloze';
import { isBlank, unstorableCharacter } from '@/text/fields';
import { foldCase, matchName } from '@/text/names';
import { replacementsIn } from '@/text/template';
import type { NoteType } from '../client/actions/replies';
import type { NamedNoteType } from './note-types';

const LAST_CLOZE = 500;
const CODE = /<code\b[^]*?(?:<\/code>|$)/g;

type Fields = ReadonlyMap<string, string>;

/** The given text under the note type's own field names. Anki would drop the rest in silence. */
export function matchFields(given: Record<string, string>, type: NamedNoteType): Fields {
  const matched = new Map<string, string>();
  for (const [name, text] of Object.entries(given)) {
    const field = fieldNamed(name, type);
    if (matched.has(field)) throw invalid(`The field "${field}" is given twice.`);
    const character = unstorableCharacter(text);
    if (character) {
      throw invalid(
        `The field "${field}" holds the character ${JSON.stringify(character)}, which Anki cannot store.`,
        'If it was meant as LaTeX, double the backslash in JSON.',
      );
    }
    matched.set(field, text);
  }
  return matched;
}

export function fieldNamed(name: string, type: NamedNoteType): string {
  const alias = type.fieldAliases?.findIndex((english) => foldCase(english) === foldCase(name));
  const field = matchName(name, type.fields) ?? type.fields[alias ?? -1];
  if (field !== undefined) return field;
  throw invalid(
    `The note type "${type.name}" has no field "${name}".`,
    `Its fields are: ${type.fields.join(', ')}.`,
  );
}

/** Why these fields do not make a working note, if they do not. */
export function checkFields(fields: Fields, type: NoteType): Failure | undefined {
  const [first = ''] = type.fields;
  if (isBlank(fields.get(first) ?? '')) return invalid(`The first field, "${first}", is empty.`);

  const clozeFields = clozeFieldsOf(type);
  const withDeletions = type.fields.filter((name) => clozeNumbers(fields.get(name) ?? '').size > 0);
  const stray = withDeletions.find((name) => !clozeFields.includes(name));
  if (stray !== undefined) {
    return invalid(
      `"${stray}" holds a cloze deletion, but is not a cloze field of "${type.name}".`,
      type.isCloze ? `Put it in: ${clozeFields.join(', ')}.` : 'Use a cloze note type.',
    );
  }
  if (type.isCloze) {
    const unclosed = clozeFields.find((name) => hasUnclosedDeletion(fields.get(name) ?? ''));
    if (unclosed !== undefined)
      return invalid(`A cloze deletion in "${unclosed}" is never closed.`, 'End it with }}.');
    if (Math.max(...clozeCardsOf(fields, type)) > LAST_CLOZE)
      return invalid(`Cloze numbers go up to ${LAST_CLOZE}.`);
  }
  for (const [name, text] of fields) {
    // Outside a cloze field, code may show how a cloze is written.
    const slip = mistypedCloze(clozeFields.includes(name) ? text : text.replace(CODE, ''));
    if (slip === undefined) continue;
    return invalid(
      `"${slip}" in "${name}" is not a cloze that Anki reads, so the card would show the answer.`,
      'Write {{c1::the answer}}, in a cloze field. If it is meant as text, write each { as &#123;.',
    );
  }
  if (type.isCloze) {
    return withDeletions.length > 0
      ? undefined
      : invalid(
          `A "${type.name}" note needs a cloze deletion, and this one has none.`,
          `Write one in "${clozeFields[0]}", like {{c1::the answer}}.`,
        );
  }
  // The note's tags are not known here, and a front may depend on its having some.
  return cardsOfNote({ fields, tags: ['tag'] }, type).length > 0
    ? undefined
    : invalid('Every card of this note would have a blank front.', whatFrontsNeed(type));
}

function clozeCardsOf(fields: Fields, type: NoteType): Set<number> {
  return new Set(clozeFieldsOf(type).flatMap((name) => [...clozeNumbers(fields.get(name) ?? '')]));
}

export function clozeFieldsOf({ isCloze, templates }: NoteType): string[] {
  return replacementsIn(isCloze ? (templates[0]?.front ?? '') : '')
    .filter(({ filters }) => filters.includes('cloze'))
    .map(({ field }) => field);
}

function whatFrontsNeed({ requirements, fields }: NoteType): string {
  const needed = fields.filter((_, at) => requirements.some((need) => need.fields.includes(at)));
  return `Its fronts show: ${needed.join(', ')}.`;
}
