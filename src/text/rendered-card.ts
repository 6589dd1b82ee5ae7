/** A card as Anki renders it, with the tags that it leaves for its reviewer. */
export interface RenderedCard {
  question: string;
  answer: string;
  ord: number;
  fields: Record<string, { value: string }>;
  deckName?: string;
}

export const PLAY_TAG = /\[anki:play:([qa]):(\d+)\]/g;
export const TYPE_TAG = /\[\[type:([^\]]+)\]\]/g;
export const LATEX_NOTICE = /LaTeX image generation is disabled in the preferences\.$/;

const SCRIPT = /<script\b|\son(?:click|load|error)\s*=/i;
/** The link of a `{{hint:Field}}`, and the script of the note type Image Occlusion. */
const ANKIS_OWN =
  /<a class=hint href="#"\s+onclick=|<script>\s*try \{\s*anki\.(?:imageOcclusion\.setup|setupImageCloze)\(\);\s*\} catch \(exc\) \{[^\n]*\n[^\n]*\s*\}\s*<\/script>/g;

/** The classes that Anki's reviewer gives to `<body>`. */
export function bodyClassOf({ ord }: RenderedCard): string {
  return `card card${ord + 1} isLin fancy`;
}

/** The page of Anki's reviewer, on which style sheets and scripts rely. */
export function reviewerPage(html: string, bodyClass = ''): string {
  return `<html class="webkit chrome linux js" dir="ltr"><head></head><body class="${bodyClass}"><div id="qa" dir="auto">${html}</div></body></html>`;
}

/** Whether the card has a script or an event handler, other than those that Anki itself writes. */
export function isScripted({ question, answer }: RenderedCard): boolean {
  return SCRIPT.test((question + answer).replace(ANKIS_OWN, ''));
}

export function playsSound({ question, answer }: RenderedCard): boolean {
  return (question + answer).includes('[anki:play:');
}
