import type { ViewedCard } from '@/collection/study/viewed-cards';
import { drawMasks } from './masks';
import { typeset } from './maths';
import { CardMedia } from './media';
import { sanitise } from './sanitise';
import { Side } from './side';
import { compareTyped } from './typed-answer';

export interface Card extends Omit<ViewedCard, 'question' | 'answer'> {
  question: Side;
  answer: Side;
  hasScripts: boolean;
  source: string;
}

/** All that shows of a card, to tell whether it has changed. */
export function sourceOf({ cardId, version, deckName, question, answer }: ViewedCard): string {
  return JSON.stringify([cardId, version, deckName, question, answer]);
}

/** Makes both sides ready off screen, so that a picture never shows before its masks. */
export async function prepare(card: ViewedCard): Promise<Card> {
  const media = new CardMedia();
  const [question, answer] = await Promise.all([
    build(card.question, 'q'),
    build(card.answer, 'a'),
  ]);
  const { typeIn } = card;
  if (typeIn) answer.beforeShowing = () => compareTyped(question.typed, answer.content, typeIn);
  const scripts = card.answer.match(/<script\b.*?<\/script/gis) ?? [];
  const hasScripts = scripts.some((script) => !script.includes('anki.imageOcclusion'));
  return { ...card, question, answer, hasScripts, source: sourceOf(card) };

  async function build(html: string, name: 'q' | 'a'): Promise<Side> {
    const { content, css } = sanitise(html);
    const [styles] = await Promise.all([media.inlineStyles(css), media.inlineInto(content)]);
    // From here on the content is in the page's own document, where pictures load.
    const side = new Side(content, styles, name, card);
    typeset(content);
    await drawMasks(content);
    return side;
  }
}
