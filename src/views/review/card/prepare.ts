import type { ScriptedPage, ViewedCard } from '@/features/study/viewed-cards';
import cardStyles from './card.css';
import { FramedCard } from './framed-card';
import { drawMasks } from './masks';
import { typeset } from './maths';
import { MATHS_FONTS, MATHS_STYLES } from './maths-fonts';
import { CardMedia } from './media';
import { lockPage } from './policy';
import { parseBody, sanitise } from './sanitise';
import type { Side } from './side';
import { Sounds } from './sounds';
import { StillSide } from './still-side';
import { compareTyped } from './typed-answer';

type Sides = Record<'question' | 'answer', Side>;

export interface Card extends Omit<ViewedCard, keyof Sides>, Sides {
  source: string;
}

/** A string of everything visible on a card, for detecting changes. */
export function sourceOf(card: ViewedCard): string {
  const { question, answer } = card.scripted ?? card;
  return JSON.stringify([card.cardId, card.version, card.deckName, question, answer, card.audio]);
}

/** Makes both sides ready off screen, so that a picture never shows before its masks. */
export async function prepare(card: ViewedCard): Promise<Card> {
  lockPage();
  const media = new CardMedia();
  const [question, answer] = await Promise.all([
    stillSide(card, 'q', media),
    stillSide(card, 'a', media),
  ]);
  const { typeIn, scripted } = card;
  if (typeIn) answer.beforeShowing = () => compareTyped(question.typed, answer.content, typeIn);
  const still = { question, answer };
  const sides = scripted ? await framedSides(card, scripted, still, media) : still;
  return { ...card, ...sides, source: sourceOf(card) };
}

async function stillSide(card: ViewedCard, side: 'q' | 'a', media: CardMedia): Promise<StillSide> {
  const { content, css: source } = sanitise(side === 'q' ? card.question : card.answer);
  const [css, sounds] = await Promise.all([
    media.inlineStyles(source),
    Sounds.of(card, side, media),
    media.inlineInto(content),
  ]);
  // From here on the content is in the page's own document, where pictures load.
  const still = new StillSide(content, sounds, {
    css,
    fonts: media.fonts,
    bodyClass: card.bodyClass,
  });
  typeset(content);
  await drawMasks(content);
  return still;
}

/** The frame cannot ask for a file, so it gets all that the card names or that its scripts used on the server. */
async function framedSides(
  { bodyClass, typeIn }: ViewedCard,
  scripted: ScriptedPage,
  still: Sides,
  media: CardMedia,
): Promise<Sides> {
  // These stay in a document of their own, which runs and loads nothing.
  const bodies = { question: parseBody(scripted.question), answer: parseBody(scripted.answer) };
  const inline = async (name: keyof Sides): Promise<unknown> => {
    bodies[name].querySelectorAll('meta').forEach((meta) => meta.remove());
    still[name].sounds.labelButtons(bodies[name]);
    const sheets = [...bodies[name].querySelectorAll('style')].map(async (sheet) => {
      sheet.textContent = await media.inlineStyles(sheet.textContent);
    });
    return Promise.all([...sheets, media.inlineInto(bodies[name], true)]);
  };
  const [script, texts] = await Promise.all([
    media.frameScript(),
    media.texts(scripted.files),
    inline('question'),
    inline('answer'),
  ]);
  if (!script) return still;
  const framed = new FramedCard({
    script,
    still,
    seed: scripted.seed,
    start: {
      kind: 'start',
      bodyClass,
      styles: MATHS_STYLES + cardStyles,
      fonts: [...MATHS_FONTS, ...media.fonts],
      files: { texts, media: await media.picturesAndSounds() },
    },
    html(name, typed) {
      if (typeIn) compareTyped(typed, bodies[name], typeIn);
      bodies[name].querySelector('input#typeans')?.setAttribute('value', typed);
      return bodies[name].innerHTML;
    },
  });
  return { question: framed.side('question'), answer: framed.side('answer') };
}
