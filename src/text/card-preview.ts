import { AUDIO_TAG } from './card-audio';
import { clozeNumbers } from './cloze';
import { renderSide } from './render-template';
import type { RenderedCard } from './rendered-card';
import type { FieldValues, Replacement, Template } from './template';
import { countsAsFilled, partsShown } from './template';

// Renders the cards of a note or template that is not saved yet, which Anki cannot do.

/** Holds the place of the question, whose sounds Anki does not count as the answer's. */
const FRONT_SIDE = '\u001f';

type Side = keyof Template;

export interface CardType {
  isCloze: boolean;
  css?: string;
  templates: readonly (Template & { name: string })[];
}

export interface NoteDraft {
  fields: ReadonlyMap<string, string>;
  tags: readonly string[];
}

export type DraftCard = RenderedCard & { template: Template };

export type SampleCard = Record<Side, string>;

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

/** A card as Anki would render it. */
export function draftCard(note: NoteDraft, type: CardType, ord: number): DraftCard {
  const values = valuesOf(note, type, ord);
  const template = templateOf(type, ord) ?? { front: '', back: '' };
  const render = (side: Side, letter: string): string => {
    const withFront = {
      get: (name: string) => (name === 'FrontSide' ? FRONT_SIDE : values.get(name)),
    };
    let count = 0;
    return renderSide(template[side], withFront, { ord, side }).replace(
      AUDIO_TAG,
      () => `[anki:play:${letter}:${count++}]`,
    );
  };
  const style = `<style>${type.css ?? ''}</style>`;
  const question = render('front', 'q');
  return {
    question: style + question,
    answer: style + render('back', 'a').replaceAll(FRONT_SIDE, () => question),
    fields: Object.fromEntries([...note.fields].map(([name, value]) => [name, { value }])),
    ord,
    template,
  };
}

function templateOf(
  { isCloze, templates }: CardType,
  ord: number,
): CardType['templates'][0] | undefined {
  return templates[isCloze ? 0 : ord];
}

/** The note's fields, and those that Anki fills in by itself. */
function valuesOf(note: NoteDraft, type: CardType, ord: number): FieldValues {
  const builtIn = (name: string): string | undefined => {
    if (/^(Deck|Subdeck|Type|CardID|CardFlag)$/.test(name)) return `(${name})`;
    if (name === 'Card') return templateOf(type, ord)?.name;
    if (name === 'Tags') return note.tags.join(' ');
    return name === `c${ord + 1}` ? '1' : undefined;
  };
  return { get: (name) => note.fields.get(name) ?? builtIn(name) };
}

/** The note's own fields with text that one side of a card shows. */
function fieldsShown(note: NoteDraft, type: CardType, ord: number, side: Side): Replacement[] {
  return partsShown(templateOf(type, ord)?.[side] ?? '', valuesOf(note, type, ord)).filter(
    (part): part is Replacement =>
      typeof part !== 'string' && countsAsFilled(note.fields.get(part.field)),
  );
}
