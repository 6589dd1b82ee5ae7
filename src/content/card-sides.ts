import { unique } from '@/core/lists';
import { ANSWER_RULE, HIDDEN, type Options, readableText } from './readable';
import { soundsOn } from './template';

export interface Side {
  text: string;
  /** The files in the collection's media folder that this side shows or plays. */
  media: string[];
}

export interface Sides {
  front: Side;
  back: Side;
}

export interface RenderedCard {
  question: string;
  answer: string;
  ord: number;
  fields: Record<string, { value: string }>;
}

export const PLAY_TAG = /\[anki:play:([qa]):(\d+)\]/g;
export const TYPE_TAG = /\[\[type:([^\]]+)\]\]/g;
const MEDIA_LABEL = /\[(?:image|sound): ([^\]]+)\]/g;
/** Of Anki's own image occlusion, and of the add-on Image Occlusion Enhanced. */
const OCCLUSION_MASK = /<div class="cloze"[^>]* data-shape=|\bid=["']?io-overlay\b/;
export const LATEX_NOTICE = /LaTeX image generation is disabled in the preferences\.$/;

export function playsSound({ question, answer }: RenderedCard): boolean {
  return (question + answer).includes('[anki:play:');
}

/** Anki's rendering of a card as plain text. Without the template, sounds have no names. */
export function sidesOf(card: RenderedCard, template?: { front: string; back: string }): Sides {
  const sounds = soundsOf(card, template);
  const read = (html: string, options?: Options): string =>
    // Style sheets address the card's elements from `.card`, which Anki puts around them.
    readableText(
      `<div class="card card${card.ord + 1}"><div id="qa">${html.replace(LATEX_NOTICE, '')}</div></div>`,
      options,
    ).replace(PLAY_TAG, (_, side: 'q' | 'a', index: string) => {
      const name = sounds[side][Number(index)];
      return name ? `[sound: ${name}]` : '[sound]';
    });

  const asked = card.question.replace(TYPE_TAG, '<div>[type the answer]</div>');
  const seen = read(asked);
  // If one faded element is all that the card has, it must be the question.
  const question = seen === HIDDEN ? read(asked, { fadeIn: true }) : seen;
  const typedAnswer = (_: string, target: string): string =>
    target.includes('cloze:')
      ? ''
      : `<div>${card.fields[target.replace(/^nc:/, '')]?.value ?? ''}</div>`;
  const answer = (unhide: boolean): string =>
    read(card.answer.replace(TYPE_TAG, typedAnswer), { unfold: true, unhide });

  // Only Anki's script can draw the masks, and the bare picture would give the answer away.
  if (OCCLUSION_MASK.test(card.question)) {
    return {
      front: side(question.replace(MEDIA_LABEL, '[masked image: study it in Anki]')),
      back: side(answer(true)),
    };
  }
  const repeated = question.replaceAll(HIDDEN, '').trim();
  const back = side(withoutQuestion(answer(false), repeated));
  // Some templates leave it to a script to show the answer.
  const isMissing = back.text === '' || back.text === repeated || back.text.includes(HIDDEN);
  return {
    front: side(question),
    back: isMissing ? side(withoutQuestion(answer(true), repeated)) : back,
  };
}

/** The file behind each of a side's play tags, where it is known. */
export function soundsOf(
  card: RenderedCard,
  template?: { front: string; back: string },
): Record<'q' | 'a', (string | undefined)[]> {
  const fields = new Map(Object.entries(card.fields).map(([name, { value }]) => [name, value]));
  return {
    q: checked(template && soundsOn(template.front, fields, card.ord + 1), card.question, 'q'),
    a: checked(template && soundsOn(template.back, fields), card.answer, 'a'),
  };
}

/** A wrong name could play the answer, so names count only if they are as many as Anki's tags. */
function checked(
  names: (string | undefined)[] | undefined,
  html: string,
  side: 'q' | 'a',
): (string | undefined)[] {
  const tags = [...html.matchAll(PLAY_TAG)].filter((tag) => tag[1] === side);
  return names?.length === tags.length ? names : [];
}

function withoutQuestion(answer: string, question: string): string {
  const rule = answer.indexOf(ANSWER_RULE);
  if (rule === -1)
    return answer.startsWith(`${question}\n`) ? answer.slice(question.length) : answer;
  // Some templates add to the question above the rule, such as its reading.
  const asked = new Set(question.split('\n'));
  const added = answer
    .slice(0, rule)
    .split('\n')
    .filter((line) => line && !asked.has(line));
  return [...added, answer.slice(rule + 1).trim()].join('\n');
}

function side(text: string): Side {
  const names = [...text.matchAll(MEDIA_LABEL)].flatMap((match) => match[1] ?? []);
  return {
    text: text.replaceAll(ANSWER_RULE, '').trim(),
    media: unique(names.filter((name) => !/[/\\]/.test(name))),
  };
}
