import { decodeHTML } from 'entities';
import { renderSide, withoutTags } from './render-template';
import { PLAY_TAG, type RenderedCard } from './rendered-card';
import type { Template } from './template';

export interface Speech {
  text: string;
  /** As Anki writes it, such as `es_ES`. */
  lang: string;
  /** In order of preference, such as `Apple_Monica`. */
  voices: string[];
  speed: number;
}

/** What a play tag plays. */
export type Audio = { file: string; speech?: never } | { speech: Speech; file?: never };

/** `[anki:play:q:1]` plays `q[1]`. */
export type CardAudio = Record<'q' | 'a', Audio[]>;

export const AUDIO_TAG =
  /\[sound:([^\]]+)\]|\[anki:tts\s((?:"[^"]*"|[^\]"])*)\](.*?)\[\/anki:tts\]/gs;
const OPTION = /([^\s=]+)=(?:"([^"]*)"|(\S*))/g;
const LINE_BREAK =
  /<\/?(?:br|div|p|li|ul|ol|d[dlt]|h[1-6r]|table|tr|td|th|pre|blockquote)\b[^>]*>/gi;

/**
 * What a card's play tags play. AnkiConnect gives only their numbers, so the template is filled in
 * again. A side's list is empty if that gives another count, since a wrong sound could be the answer.
 */
export function audioOf(card: RenderedCard, template?: Template): CardAudio {
  const builtIn = new Map([
    ['Deck', card.deckName],
    ['Subdeck', card.deckName?.split('::').at(-1)],
    [`c${card.ord + 1}`, '1'],
  ]);
  const values = { get: (name: string) => card.fields[name]?.value ?? builtIn.get(name) };
  const on = (side: keyof Template, html: string, letter: string): Audio[] => {
    const filled = renderSide(template?.[side] ?? '', values, { ord: card.ord, side });
    const audio = [...filled.matchAll(AUDIO_TAG)].map(([, file, options = '', text = '']) =>
      file ? { file: decodeHTML(file) } : { speech: speechOf(options, text) },
    );
    const tags = [...html.matchAll(PLAY_TAG)].filter((tag) => tag[1] === letter);
    return audio.length === tags.length ? audio : [];
  };
  return { q: on('front', card.question, 'q'), a: on('back', card.answer, 'a') };
}

function speechOf(optionText: string, html: string): Speech {
  const options = new Map(
    [...optionText.matchAll(OPTION)].map(([, key, quoted, bare]) => [key, quoted ?? bare]),
  );
  const text = withoutTags(html.replace(LINE_BREAK, ' '))
    .replaceAll('[...]', () => options.get('cloze_blank') ?? 'blank')
    .replace(/\[sound:[^\]]+\]/g, '')
    .replace(/\s+/g, ' ');
  return {
    text: text.trim(),
    lang: options.get('lang') ?? '',
    voices: options.get('voices')?.split(',') ?? [],
    speed: Number(options.get('speed')) || 1,
  };
}
