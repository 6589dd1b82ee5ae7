import { isDeepStrictEqual } from 'node:util';
import type { NoteType } from '@/anki/client/actions/replies';
import { fieldsOf } from '@/anki/ports/notes';
import type { TypedDraft } from '@/features/notes/samples';
import { cardsOfNote } from '@/text/card-preview';
import { deletedTexts } from '@/text/cloze';
import { renderSide } from '@/text/render-template';
import { withFieldsRenamed } from '@/text/template';
import { wordsOf } from './held-text';
import type { Member } from './member';

type Fields = TypedDraft['fields'];

interface Question {
  /** As it reads. */
  text: string;
  /** Its template, or for a cloze the words that it hides. These are the same if only the wording differs. */
  source: string[];
}

/** The position of the merged note's card that asks what a member's card does, if one does. */
export type CounterpartOf = (member: Member, ord: number) => number | undefined;

export function counterpartsIn(merged: TypedDraft): CounterpartOf {
  const questions = cardsOfNote(merged, merged.type).map((at) => ({
    at,
    ...questionOf(merged.fields, merged.type, at, merged.fields),
  }));
  return ({ note, type }, ord) => {
    const { text, source } = questionOf(fieldsOf(note), type, ord, merged.fields);
    const asked = questions.toSorted((a, b) => Number(b.at === ord) - Number(a.at === ord));
    const hasSource = (other: Question): boolean => isDeepStrictEqual(other.source, source);
    const match =
      asked.find((other) => other.text === text && hasSource(other)) ??
      asked.find((other) => other.text === text && text !== '' && !type.isCloze) ??
      asked.find(hasSource);
    return match?.at;
  };
}

function questionOf(
  fields: Fields,
  { isCloze, templates }: NoteType,
  ord: number,
  merged: Fields,
): Question {
  const front = templates[isCloze ? 0 : ord]?.front ?? '';
  return {
    text: wordsOf(renderSide(front, fields, { ord, side: 'front' })),
    source: isCloze
      ? [...fields.values()].flatMap((field) => deletedTexts(field, ord + 1).map(wordsOf))
      : [withFieldsRenamed(front, (name) => placeOf(name, fields, merged))],
  };
}

/** The merged note's field with this one's text. A note that was typed the other way round asks something else. */
function placeOf(name: string, fields: Fields, merged: Fields): string {
  const words = wordsOf(fields.get(name) ?? '');
  const holds = (other: string): boolean => wordsOf(merged.get(other) ?? '') === words;
  return (words && [name, ...merged.keys()].find(holds)) || name;
}
