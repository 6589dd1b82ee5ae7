import type { StoredNote } from '@/anki/ports/audit';
import { renderSide } from '@/text/render-template';
import { countsAsFilled, type FieldValues, partsShown, type Replacement } from '@/text/template';
import { ClozeField } from './cloze-field';
import type { Layout, TemplateLayout } from './layout';

export interface AuditedNote extends StoredNote {
  layout: Layout;
  /** Of a cloze note, the fields that have clozes, by name. */
  clozes: Map<string, ClozeField>;
  /** The selected cards that ask something in text, pictures or sound. Image occlusions are left out. */
  questions: Question[];
  /** The selected cards with a blank front. */
  emptyCards: { cardId: number; ord: number }[];
}

/** What one card asks. All its texts are HTML. */
export interface Question {
  noteId: number;
  cardId: number;
  ord: number;
  template: TemplateLayout;
  /** The template's own text on the front, which may depend on conditions. */
  frame: string[];
  /** Every field of the front, also those that only a script, a hint or a voice gives. */
  given: string[];
  /** The fields of the front that a reader sees, each on its own line. */
  front: string;
  /** The text of each gap, or else of the one field that answers. */
  answers: string[];
  /** Whether `answers` surely is what the card asks for. */
  isAsked: boolean;
  /** Of a cloze card, the fields with its gaps. */
  clozeFields: ClozeField[];
}

/** `ords` has the selected cards. */
export function auditedNote(
  { noteId, modelName, fields, tags, cards }: StoredNote,
  layout: Layout,
  ords: ReadonlyMap<number, number>,
): AuditedNote {
  const { isCloze, fields: names } = layout.type;
  const clozes = new Map<string, ClozeField>();
  for (const [at, field] of isCloze ? fields.entries() : [])
    if (field.includes('{{c')) clozes.set(names[at] ?? '', new ClozeField(field));
  const note: AuditedNote = {
    noteId,
    modelName,
    fields,
    tags,
    cards,
    layout,
    clozes,
    questions: [],
    emptyCards: [],
  };
  for (const cardId of cards) {
    const ord = ords.get(cardId);
    if (ord === undefined) continue;
    const question = questionOf(note, cardId, ord);
    const isEmpty = isCloze ? ![...clozes.values()].some(({ ords }) => ords.has(ord)) : !question;
    if (isEmpty) note.emptyCards.push({ cardId, ord });
    else if (question && !question.clozeFields.some(({ isOcclusion }) => isOcclusion))
      note.questions.push(question);
  }
  return note;
}

/** Undefined if the card has no template, or its front shows no field. */
function questionOf(note: AuditedNote, cardId: number, ord: number): Question | undefined {
  const { noteId, layout, clozes } = note;
  const template = layout.templates[layout.type.isCloze ? 0 : ord];
  if (!template) return undefined;
  const values = valuesOf(note, ord);
  const isAsked = layout.type.isCloze || template.askedField !== undefined;
  const question: Question = {
    noteId,
    cardId,
    ord,
    template,
    isAsked,
    frame: [],
    given: [],
    front: '',
    answers: [],
    clozeFields: [],
  };
  let hasContent = false;
  for (const part of partsShown(template.front, values)) {
    if (typeof part === 'string') {
      question.frame.push(part);
      continue;
    }
    const value = values.get(part.field) ?? '';
    if (!countsAsFilled(value)) continue;
    hasContent = true;
    if (part.filters.includes('type')) continue;
    const cloze = part.filters.includes('cloze') ? clozes.get(part.field) : undefined;
    const gaps = cloze?.card(ord);
    if (gaps?.answers.length === 0) continue;
    if (cloze && gaps && !question.clozeFields.includes(cloze)) {
      question.clozeFields.push(cloze);
      question.answers.push(...gaps.answers);
    }
    const html = gaps?.front ?? rendered(part, value);
    question.given.push(html);
    if (template.seenOnFront.has(part.text)) question.front += (question.front && '<br>') + html;
  }
  const answer = template.answerFields.map((name) => values.get(name)).find(countsAsFilled);
  if (answer && !layout.type.isCloze) question.answers.push(answer);
  return hasContent ? question : undefined;
}

function rendered({ text, filters }: Replacement, value: string): string {
  if (filters.length === 0) return value;
  return renderSide(`{{${text}}}`, { get: () => value }, { ord: 0, side: 'front' });
}

/** The note's fields, and those that Anki fills in by itself. */
function valuesOf({ fields, tags, layout: { positions } }: AuditedNote, ord: number): FieldValues {
  return {
    get(name) {
      const position = positions.get(name);
      if (position !== undefined) return fields[position];
      if (name === 'Tags') return tags.join(' ');
      return /^(Deck|Subdeck|Type|Card|CardID)$/.test(name) || name === `c${ord + 1}` ? name : '';
    },
  };
}
