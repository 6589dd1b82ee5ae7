// The things on a card that can be clicked, and the panels that they open.
import type { AnyNode, Element } from 'domhandler';
import { DomUtils } from 'htmlparser2';
import { abbreviate } from './clip';
import { withoutClozeSigns } from './cloze';
import { asLine, foldedIn, HIDDEN, isHint, type Page, plain, readableText } from './readable';
import type { RenderedCard } from './rendered-card';

export interface Panel {
  name: string;
  text: string;
}

export const BUTTON_LINE = /^\[button: .*\]$\n?/gm;
export const PANEL_LINE = /\[closed: ([^\]]*)\]/g;
const MEDIA = /\[(?:image|sound|anki:play)\b[^\]]*\]/g;
const NAME_LENGTH = 40;

export function wordsIn(text: string): string[] {
  return (
    text
      .replaceAll(HIDDEN, '')
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? []
  );
}

export function isButton({ name, attribs }: Element): boolean {
  const leadsNowhere = /^(#|javascript:|$)/.test(attribs.href ?? '');
  return (
    name === 'button' ||
    attribs.role === 'button' ||
    (name === 'a' && leadsNowhere && 'onclick' in attribs)
  );
}

export function isCloze({ attribs }: Element): boolean {
  return /(^|\s)cloze(\s|$)/.test(attribs.class ?? '');
}

/** A link to the web that is only a picture of the template. Anki has such files start with `_`. */
function isLogo(element: Element): boolean {
  if (element.name !== 'a' || !/^https?:/.test(element.attribs.href ?? '')) return false;
  const pictures = DomUtils.getElementsByTagName('img', element);
  return (
    DomUtils.textContent(element).trim() === '' &&
    pictures.every(({ attribs }) => attribs.src?.startsWith('_'))
  );
}

/** What a hint's link or a closed `<details>` would show. Neither needs a script to be run. */
export function foldedBy(element: Element): AnyNode[] {
  if (element.name === 'details') return foldedIn(element);
  const isLink = element.name === 'a' && element.attribs.class === 'hint';
  const hint = isLink ? DomUtils.nextElementSibling(element) : null;
  return isHint(hint) ? [hint] : [];
}

/** Tells a note's own text, such as a choice to pick, from the labels that its template adds. */
export class NoteText {
  private known?: [name: string, words: string][];

  constructor(private readonly fields: RenderedCard['fields']) {}

  includes(label: string): boolean {
    const words = wordsIn(label);
    // A template may put a letter or a number before a choice.
    const phrase = words.slice(words.length > 1 && words[0]?.length === 1 ? 1 : 0).join(' ');
    if (!phrase || this.texts().some(([name]) => wordsIn(name).join(' ') === phrase)) return false;
    return this.texts().some(([, text]) => ` ${text} `.includes(` ${phrase} `));
  }

  /** The name of the field that has this text. */
  fieldWith(text: string): string | undefined {
    const words = wordsIn(text).join(' ');
    return this.texts().find(([, own]) => own === words)?.[0];
  }

  private texts(): [string, string][] {
    return (this.known ??= Object.entries(this.fields).map(([name, { value }]) => [
      name,
      wordsIn(readableText(withoutClozeSigns(value))).join(' '),
    ]));
  }
}

/** Writes one side's controls: a panel as `[closed: name]`, and another button as `[button: label]`. */
export class Controls {
  readonly panels: Panel[] = [];

  constructor(
    private readonly page: Page,
    private readonly note: NoteText,
    /** The text that a click on each of these elements was seen to show. */
    private readonly opened: ReadonlyMap<Element, string> = new Map(),
  ) {}

  rewrite(element: Element, text: string): string {
    if (isLogo(element)) return '';
    const folded = foldedBy(element);
    const content = this.opened.get(element) ?? this.page.text({ unfold: true }, folded);
    if (!content && !isButton(element)) return text;

    const label = labelOf(text);
    const isContent = folded.length === 0 && this.note.includes(label || plain(text));
    if (content) return (isContent ? text : '') + asLine(this.add(isContent ? '' : label, content));
    if (isContent) return asLine(text);
    const sounds = text.match(/\[anki:play:[^\]]*\]/g)?.join('') ?? '';
    return sounds + (label && asLine(`[button: ${label}]`));
  }

  private add(label: string, text: string): string {
    const stem = abbreviate(label || (this.note.fieldWith(text) ?? 'More'), NAME_LENGTH);
    let name = stem;
    for (let n = 2; this.panels.some((panel) => panel.name === name); n++) name = `${stem} ${n}`;
    this.panels.push({ name, text });
    return `[closed: ${name}]`;
  }
}

/** A control's text on one line, without its icons and arrows. */
function labelOf(text: string): string {
  return plain(text)
    .replace(MEDIA, '')
    .replaceAll(HIDDEN, '')
    .replace(/[\s[\]]+/g, ' ')
    .replace(/^[^\p{L}\p{N}]+|[^\p{L}\p{N})?]+$/gu, '');
}
