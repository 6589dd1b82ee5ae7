import { sidesOf } from './card-sides';
import { abbreviate } from './clip';
import { clozeNumbers, clozeParts, deletedTexts } from './cloze';
import { countsAsFilled, partsShown, type Replacement } from './template';

// Anki renders only what it has stored. This works out the cards of a note or a template that it has not.

const SAMPLE_LENGTH = 300;

interface Template {
  name: string;
  front: string;
  back: string;
}

export interface CardType {
  isCloze: boolean;
  templates: readonly Template[];
}

export interface NoteDraft {
  fields: ReadonlyMap<string, string>;
  tags: readonly string[];
}

export interface SampleCard {
  front: string;
  back: string;
}

/** The positions of the cards that Anki makes of this note. */
export function cardsOfNote(note: NoteDraft, type: CardType): number[] {
  if (!type.isCloze)
    return [...type.templates.keys()].filter((ord) => hasQuestion(note, type, ord));
  const numbers = [...note.fields.values()].flatMap((text) => [...clozeNumbers(text)]);
  return [...new Set(numbers)].map((number) => number - 1).sort((a, b) => a - b);
}

/** False for a card on which Anki would say that its front is blank, or that it has no cloze. */
export function hasQuestion(note: NoteDraft, type: CardType, ord: number): boolean {
  return fieldsShown(note, type, ord, 'front').some(
    ({ field, filters }) =>
      !type.isCloze ||
      (filters.includes('cloze') && clozeNumbers(note.fields.get(field) ?? '').has(ord + 1)),
  );
}

/** Whether a card's back shows a field that its front does not. */
export function hasAnswer(note: NoteDraft, type: CardType, ord: number): boolean {
  const asked = fieldsShown(note, type, ord, 'front');
  const isNew = ({ field, filters }: Replacement): boolean =>
    !asked.some((other) => other.field === field && other.filters.join() === filters.join());
  return (
    asked.some(({ filters }) => filters.includes('type') || filters.includes('cloze')) ||
    fieldsShown(note, type, ord, 'back').some(
      (shown) => note.fields.has(shown.field) && isNew(shown),
    )
  );
}

/** A card as plain text, as the quiz would give it. */
export function sampleCard(note: NoteDraft, type: CardType, ord: number): SampleCard {
  const values = valuesOf(note, type, ord);
  const render = (side: 'front' | 'back', frontSide = ''): string =>
    partsOf(values, type, ord, side)
      .map((part) => {
        if (typeof part === 'string') return part;
        return part.field === 'FrontSide' ? frontSide : filtered(part, values, ord, side);
      })
      .join('');
  const question = render('front');
  const fields = Object.fromEntries([...note.fields].map(([name, value]) => [name, { value }]));
  const { front, back } = sidesOf({ question, answer: render('back', question), ord, fields });
  return {
    front: abbreviate(front.text, SAMPLE_LENGTH),
    back: abbreviate(back.text, SAMPLE_LENGTH),
  };
}

function templateOf({ isCloze, templates }: CardType, ord: number): Template | undefined {
  return templates[isCloze ? 0 : ord];
}

/** The note's fields, and those that Anki fills in by itself. */
function valuesOf(note: NoteDraft, type: CardType, ord: number): Map<string, string> {
  return new Map([
    ...['Deck', 'Subdeck', 'Type', 'CardID', 'CardFlag'].map(
      (name) => [name, `(${name})`] as const,
    ),
    ['Card', templateOf(type, ord)?.name ?? ''],
    ['Tags', note.tags.join(' ')],
    [`c${ord + 1}`, '1'],
    ...note.fields,
  ]);
}

function partsOf(
  values: ReadonlyMap<string, string>,
  type: CardType,
  ord: number,
  side: 'front' | 'back',
): (string | Replacement)[] {
  return partsShown(templateOf(type, ord)?.[side] ?? '', values);
}

/** The note's own fields with text that one side of a card shows. */
function fieldsShown(
  note: NoteDraft,
  type: CardType,
  ord: number,
  side: 'front' | 'back',
): Replacement[] {
  // Only a condition needs the values, and an import asks for each row.
  const hasConditions = /\{\{\s*[#^]/.test(templateOf(type, ord)?.[side] ?? '');
  return partsOf(hasConditions ? valuesOf(note, type, ord) : note.fields, type, ord, side)
    .filter((part) => typeof part !== 'string')
    .filter(({ field }) => countsAsFilled(note.fields.get(field)));
}

function filtered(
  { field, filters }: Replacement,
  values: ReadonlyMap<string, string>,
  ord: number,
  side: 'front' | 'back',
): string {
  const value = values.get(field) ?? '';
  if (filters.includes('type'))
    return `[[type:${filters.includes('cloze') ? 'cloze:' : ''}${field}]]`;
  if (filters.some((filter) => filter.startsWith('tts '))) return '[sound]';
  if (filters.includes('hint')) return side === 'front' && value ? field : value;
  if (filters.includes('cloze-only')) return deletedTexts(value, ord + 1).join(', ');
  return filters.includes('cloze') ? withCloze(value, side === 'front' ? ord + 1 : 0) : value;
}

/** A cloze field with the deletions of one number hidden. */
function withCloze(field: string, hidden: number): string {
  const parts = clozeParts(field);
  let gapDepth = 0;
  return parts
    .map(({ kind, text, numbers, depth }, at) => {
      if (!numbers.includes(hidden)) return kind === 'text' ? text : '';
      gapDepth ||= depth;
      if (kind !== 'close' || depth > gapDepth) return '';
      gapDepth = 0;
      const last = parts[at - 1];
      return `[${last?.kind === 'hint' ? last.text.slice(2) : '...'}]`;
    })
    .join('');
}
