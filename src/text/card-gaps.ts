// The gaps of a cloze card's question.
import type { Element } from 'domhandler';
import { isCloze, wordsIn } from './card-controls';
import { clozesIn, withoutClozeSigns } from './cloze';
import { enclosed, HIDDEN, type Page, plain, readableText } from './readable';
import type { RenderedCard } from './rendered-card';

/** Brackets, with or without a hint, or a line to write on. */
const DRAWN_GAP = /^(?:\[(?!(?:image|sound|anki)\b)([^[\]]*)\]|[_.…?]{3,})$/;

/** Writes each gap so that a reader can tell which are asked. */
export class Gaps {
  /** Whether each gap that a script has drawn is asked. */
  private readonly drawn: Map<Element, boolean>;

  constructor(card: RenderedCard, page: Page) {
    this.drawn = drawnGaps(card, page);
  }

  rewrite(element: Element, text: string): string {
    const isAsked = this.drawn.get(element);
    if (isAsked === undefined) return withBrackets(element, text);
    const hint = DRAWN_GAP.exec(plain(text))?.[1]?.trim();
    const gap = isAsked ? `[${hint || '...'}]` : HIDDEN;
    // The spaces and line ends around it stay.
    return text.replace(/[[_.…?].*[\]_.…?]/s, () => gap);
  }
}

/** A gap that a style draws as an empty box, or as its bare hint, gets the brackets of Anki's own. */
export function withBrackets({ attribs }: Element, text: string): string {
  if (!('data-cloze' in attribs) || text.includes('[')) return text;
  return plain(text) ? enclosed(text, '[', ']') : '[...]';
}

/**
 * Some scripts hide the clozes of the note's other cards too, and tell them apart only by colour.
 * The gaps are then paired, in order, with the clozes that are not shown.
 */
function drawnGaps({ fields, ord }: RenderedCard, page: Page): Map<Element, boolean> {
  const keyOf = (text: string): string => wordsIn(text).join(' ');
  const clozes = Object.values(fields).flatMap(({ value }) =>
    clozesIn(value).map(({ numbers, start, end }) => ({
      isAsked: numbers.includes(ord + 1),
      source: value.slice(start, end),
    })),
  );
  if (clozes.every(({ isAsked }) => isAsked)) return new Map();

  const gaps: Element[] = [];
  const texts: string[] = [];
  let showsCloze = false;
  page.text({
    rewrite(element, text) {
      showsCloze ||= isCloze(element);
      if (!DRAWN_GAP.test(plain(text))) return (texts.push(text), text);
      gaps.push(element);
      // So that the elements around it do not count as gaps too.
      return 'gap';
    },
  });
  if (showsCloze) return new Map();

  const shown = new Set(texts.map(keyOf));
  const hidden = clozes.filter(
    ({ isAsked, source }) => isAsked || !shown.has(keyOf(readableText(withoutClozeSigns(source)))),
  );
  if (hidden.length !== gaps.length || hidden.every(({ isAsked }) => isAsked)) return new Map();
  return new Map(gaps.map((gap, index) => [gap, !!hidden[index]?.isAsked]));
}
