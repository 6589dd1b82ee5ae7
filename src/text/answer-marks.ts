import { type Element, isTag } from 'domhandler';
import { isCloze } from './card-controls';
import { deletedTexts } from './cloze';
import { enclosed, type Page, plain, readableText } from './readable';
import type { RenderedCard } from './rendered-card';
import { paintOf, type Style } from './styles';

const MARK = '**';

/** Each line of a question, and the colours that it has there. */
export type Paints = ReadonlyMap<string, string[]>;

export function paintsOn(page: Page): Paints {
  const painted: [string, string][] = [];
  const text = page.text({
    rewrite(_, inner, style) {
      if (paintOf(style)) painted.push([plain(inner), paintOf(style)]);
      return inner;
    },
  });
  const paints = new Map(
    text
      .split('\n')
      .filter(Boolean)
      .map((line) => [line, [] as string[]]),
  );
  for (const [line, paint] of painted) paints.get(line)?.push(paint);
  return paints;
}

/** Puts into words what a back says by colour: a cloze's answer, and the right one of some choices. */
export class AnswerMarks {
  private readonly answers: string[];
  private showsCloze = false;
  private readonly marked: string[] = [];

  constructor(
    { fields, ord }: RenderedCard,
    private readonly page: Page,
    private readonly asked: Paints,
  ) {
    this.answers = Object.values(fields)
      .flatMap(({ value }) => deletedTexts(value, ord + 1))
      .map(readableText)
      .filter(Boolean);
    if (this.answers.length === 0) return;
    page.text({ rewrite: (element, text) => ((this.showsCloze ||= isCloze(element)), text) });
  }

  rewrite(element: Element, text: string, style: Style): string {
    if (this.isAnswer(element, text)) {
      this.marked.push(plain(text).replaceAll(MARK, ''));
      return text.includes(MARK) ? text : enclosed(text, MARK, MARK);
    }
    const paint = paintOf(style);
    // Beside a tick box, a colour judges what the user ticked.
    const before = paint && !/\[[x ]\] /.test(text) ? this.asked.get(plain(text)) : undefined;
    const isAsked = (other: Element): boolean => this.asked.has(this.page.text({}, [other]));
    const isPicked = before && !before.includes(paint) && isChoice(element, isAsked);
    return isPicked ? enclosed(text, '', ` [highlighted: ${paint}]`) : text;
  }

  /** Names the answers that could not be marked, as inside a formula, where Anki leaves no element. */
  completed(text: string): string {
    const shown = this.answers.filter(
      (answer) => text.includes(answer) && !this.marked.some((marked) => marked.includes(answer)),
    );
    if (shown.length === 0) return text;
    return `${text}\nAnswer: ${shown.map((answer) => MARK + answer + MARK).join(', ')}`;
  }

  /** A script that draws the clozes itself gives them no class that we know. */
  private isAnswer(element: Element, text: string): boolean {
    if (this.answers.length === 0) return false;
    return this.showsCloze ? isCloze(element) : this.answers.includes(plain(text));
  }
}

/** Whether an element, or its wrapper, stands among others of its kind whose text was asked too. */
function isChoice(element: Element, isAsked: (other: Element) => boolean): boolean {
  const { parent } = element;
  const item =
    parent && isTag(parent) && parent.children.filter(isTag).length === 1 ? parent : element;
  const others = item.parent?.children.filter(isTag) ?? [];
  return others.some((other) => other !== item && other.name === item.name && isAsked(other));
}
