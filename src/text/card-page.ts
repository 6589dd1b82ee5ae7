import { decodeHTMLStrict } from 'entities';
import { unique } from '@/core/lists';
import { deletedTexts } from './cloze';
import { LATEX_NOTICE, PLAY_TAG, type RenderedCard, TYPE_TAG } from './rendered-card';

const PLAY_BUTTON =
  '<button class="replay-button soundLink" data-play="$1:$2"><svg viewBox="0 0 24 24" aria-hidden="true"><path d="M9 7v10l8-5Z"/></svg></button>';

export interface TypeIn {
  expected: string;
  ignoresAccents: boolean;
}

/** A card's two sides as HTML. It is untrusted, and must be sanitised or sandboxed to be shown. */
export interface CardPage {
  question: string;
  answer: string;
}

/** Turns the tags that Anki leaves for its reviewer, for sounds and typed answers, into elements. */
export function cardPageOf({ question, answer }: CardPage, typeIn?: TypeIn): CardPage {
  const expand = (html: string, typed: string): string =>
    html
      .replace(LATEX_NOTICE, '')
      .replace(TYPE_TAG, typeIn ? typed : '')
      .replace(PLAY_TAG, PLAY_BUTTON);
  return {
    question: expand(question, '<input id="typeans" aria-label="Your answer">'),
    answer: expand(answer, '<div><code id="typeans"></code></div>'),
  };
}

export function typeInOf({ question, fields, ord }: RenderedCard): TypeIn | undefined {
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
