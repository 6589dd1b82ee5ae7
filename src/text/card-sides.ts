import type { Element } from 'domhandler';
import { parseDocument } from 'htmlparser2';
import { unique } from '@/core/lists';
import { AnswerMarks, paintsOn } from './answer-marks';
import type { Audio, CardAudio } from './card-audio';
import { BUTTON_LINE, Controls, NoteText, type Panel, PANEL_LINE } from './card-controls';
import { Gaps, withBrackets } from './card-gaps';
import type { Load } from './css/cascade';
import { ANSWER_RULE, HIDDEN, Page } from './readable';
import {
  bodyClassOf,
  LATEX_NOTICE,
  PLAY_TAG,
  type RenderedCard,
  reviewerPage,
  TYPE_TAG,
} from './rendered-card';

export interface Side {
  text: string;
  /** What is behind each `[closed: name]` of the text. */
  panels: Panel[];
}

/** A card's text, and the files of the media folder that go with it. */
export type Sides = Record<'front' | 'back', { text: string; media: string[] }>;

/** One side as it stands on the screen. */
export interface Screen {
  page: Page;
  /** The text that a click on each of these elements shows. */
  opened?: ReadonlyMap<Element, string>;
  clocks?: ReadonlySet<Element>;
}

/** A card, and what is needed to read it. */
export interface Source {
  card: RenderedCard;
  audio: CardAudio;
  load?: Load;
}

const MEDIA_LABEL = /\[(?:image|sound): ([^\]]+)\]/g;

/** A side as it looks if no script runs. */
export function stillScreen({ card, load }: Source, side: 'question' | 'answer'): Screen {
  const html = withTypedAnswer(card[side].replace(LATEX_NOTICE, ''), card, side);
  return { page: new Page(parseDocument(reviewerPage(html, bodyClassOf(card))), { load }) };
}

/** Replaces the tags of `{{type:Field}}`. */
export function withTypedAnswer(
  html: string,
  { fields }: RenderedCard,
  side: 'question' | 'answer',
): string {
  return html.replace(TYPE_TAG, (_, target: string) => {
    if (side === 'question') return '<div>[type the answer]</div>';
    if (target.includes('cloze:')) return '';
    return `<div>${fields[target.replace(/^nc:/, '')]?.value ?? ''}</div>`;
  });
}

export function frontOf(source: Source, screen: Screen): Side {
  const side = read(source, screen, new Gaps(source.card, screen.page));
  // Anki plays a sound whose button is hidden. Such a file may belong to a hidden copy of the answer.
  const isAsked = ({ speech }: Audio): boolean => side.text === '' || speech !== undefined;
  return tidied(withUnseen(side, source.audio.q.filter(isAsked)));
}

/** The answer, without what it repeats of the question. */
export function backOf(source: Source, asked: Screen, screen: Screen): Side {
  const question = withoutHidden(read(source, asked, { rewrite: withBrackets }).text);
  const paints = paintsOn(asked.page);
  const answerOn = (page: Page): Side => {
    const marks = new AnswerMarks(source.card, page, paints);
    const { text, panels } = read(source, { ...screen, page }, marks);
    return { text: withoutQuestion(marks.completed(text), question), panels };
  };
  const isEmpty = ({ text }: Side): boolean => {
    const [answer, repeated] = [text, question].map((whole) =>
      tidied({ text: whole.replace(PANEL_LINE, '').replace(BUTTON_LINE, ''), panels: [] }),
    );
    return answer?.text === '' || answer?.text === repeated?.text;
  };

  let back = answerOn(screen.page);
  if (isEmpty(back) || back.text.includes(HIDDEN))
    back = answerOn(new Page(screen.page.document, { load: source.load, pointing: true }));
  back.text = withoutHidden(back.text).replace(BUTTON_LINE, '');
  if (isEmpty(back)) back = withOpened(back, () => true);
  return tidied(withUnseen(back, source.audio.a));
}

/** The side with some of its panels open. */
export function withOpened({ text, panels }: Side, isWanted: (name: string) => boolean): Side {
  return {
    text: text.replace(PANEL_LINE, (closed, name: string) => {
      const panel = isWanted(name) && panels.find((other) => other.name === name);
      return panel ? `${name}:\n${panel.text}` : closed;
    }),
    panels: panels.filter(({ name }) => !isWanted(name)),
  };
}

/** The files in the collection's media folder that a side shows or plays. */
export function mediaIn({ text }: Side): string[] {
  const names = [...text.matchAll(MEDIA_LABEL)].flatMap((match) => match[1] ?? []);
  return unique(names.filter((name) => !/[/\\]/.test(name)));
}

function read({ card, audio }: Source, screen: Screen, marks: Pick<AnswerMarks, 'rewrite'>): Side {
  const controls = new Controls(screen.page, new NoteText(card.fields), screen.opened);
  const text = screen.page.text({
    rewrite(element, inner, style) {
      if (screen.clocks?.has(element)) return '';
      return marks.rewrite(element, controls.rewrite(element, inner), style);
    },
  });
  const named = (tagged: string): string =>
    tagged.replace(PLAY_TAG, (_, side: 'q' | 'a', index: string) =>
      labelOf(audio[side][Number(index)]),
    );
  return {
    text: named(text),
    panels: controls.panels.map((panel) => ({ ...panel, text: named(panel.text) })),
  };
}

function labelOf(audio?: Audio): string {
  if (!audio?.speech) return audio ? `[sound: ${audio.file}]` : '[sound]';
  const { lang, text } = audio.speech;
  return text && `[speech ${lang}: ${text}]`;
}

/** Adds the sounds that are played although nothing on the side shows them. */
function withUnseen({ text, panels }: Side, played: Audio[]): Side {
  const all = [text, ...panels.map((panel) => panel.text)].join();
  const unseen = unique(played.map(labelOf)).filter((label) => !all.includes(label));
  return { text: [text, ...unseen].join('\n'), panels };
}

function withoutHidden(text: string): string {
  return text.replaceAll(`\n${HIDDEN}\n`, '\n').replaceAll(HIDDEN, '');
}

function withoutQuestion(answer: string, question: string): string {
  const rule = answer.indexOf(ANSWER_RULE);
  if (rule === -1) {
    const repeated = `${question.trim()}\n`;
    return answer.startsWith(repeated) ? answer.slice(repeated.length) : answer;
  }
  // Some templates add to the question above the rule, such as its reading.
  const asked = new Set(question.split('\n'));
  const added = answer
    .slice(0, rule)
    .split('\n')
    .filter((line) => line && !asked.has(line.replaceAll(HIDDEN, '')));
  return [...added, answer.slice(rule + 1).trim()].join('\n');
}

function tidied({ text, panels }: Side): Side {
  const tidy = text.replaceAll(ANSWER_RULE, '').replace(/\n{3,}/g, '\n\n');
  return {
    text: tidy.trim(),
    panels: panels.filter(({ name }) => text.includes(`[closed: ${name}]`)),
  };
}
