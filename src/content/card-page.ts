import { escapeAttribute } from 'entities';
import { unique } from '@/core/lists';
import { LATEX_NOTICE, PLAY_TAG, type RenderedCard, soundsOf, TYPE_TAG } from './card-sides';
import { deletedTexts } from './cloze';
import { readableText } from './readable';

export interface TypeIn {
  expected: string;
  ignoresAccents: boolean;
}

/** A card's two sides as HTML. It is still a stranger's: whoever shows it must sanitise it. */
export interface CardPage {
  question: string;
  answer: string;
  typeIn?: TypeIn;
}

/** Turns the tags that Anki leaves for its reviewer, for sounds and typed answers, into elements. */
export function cardPageOf(
  card: RenderedCard,
  template?: { front: string; back: string },
): CardPage {
  const sounds = soundsOf(card, template);
  const typeIn = typeInOf(card);
  const expand = (html: string, typed: string): string =>
    html
      .replace(LATEX_NOTICE, '')
      .replace(TYPE_TAG, typeIn ? typed : '')
      .replace(PLAY_TAG, (_, side: 'q' | 'a', index: string) => {
        const source = escapeAttribute(sounds[side][Number(index)] ?? '').replaceAll('%', '%25');
        return `<audio data-side="${side}" src="${source}"></audio>`;
      });
  return {
    question: expand(card.question, '<input id="typeans" aria-label="Your answer">'),
    answer: expand(card.answer, '<div><code id="typeans"></code></div>'),
    typeIn,
  };
}

function typeInOf({ question, fields, ord }: RenderedCard): TypeIn | undefined {
  const [tag] = question.matchAll(TYPE_TAG);
  const filters = tag?.[1]?.split(':') ?? [];
  const field = fields[filters.pop() ?? '']?.value ?? '';
  const html = filters.includes('cloze') ? unique(deletedTexts(field, ord + 1)).join(', ') : field;
  const expected = readableText(html)
    .replace(/\[(image|sound)\b[^\]]*\]/g, '')
    .replace(/\s+/g, ' ')
    .trim();
  return expected ? { expected, ignoresAccents: filters.includes('nc') } : undefined;
}
