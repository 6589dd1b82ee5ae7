import { decodeHTMLStrict, escapeAttribute } from 'entities';
import { unique } from '@/core/lists';
import { LATEX_NOTICE, PLAY_TAG, type RenderedCard, soundsOf, TYPE_TAG } from './card-sides';
import { deletedTexts } from './cloze';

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
  const deleted = deletedTexts(field, ord + 1);
  const cloze = unique(deleted).length === 1 ? deleted.slice(0, 1) : deleted;
  const expected = textToType(filters.includes('cloze') ? cloze.join(', ') : field);
  return expected ? { expected, ignoresAccents: filters.includes('nc') } : undefined;
}

/** Anki does not parse the field for this: all from a `<` to the next `>` goes, so `x<sup>2</sup>` is `x2`. */
function textToType(field: string): string {
  const bare = field
    .replace(/\[sound:[^\]]+\]|\[anki:tts\b.*?\[\/anki:tts\]/gs, '')
    .replace(/(?:<br\s?\/?>|<\/?div>|\n)+/gi, ' ')
    .replace(/<(style|script).*?<\/\1>|<!--.*?-->|<[^>]*>/gis, '');
  return decodeHTMLStrict(bare).replaceAll('\u00a0', ' ').trim();
}
