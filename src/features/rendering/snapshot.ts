import { type ChildNode, Document, Element, isTag, type ParentNode, Text } from 'domhandler';
import { DomUtils, parseDocument } from 'htmlparser2';
import { type Source, withTypedAnswer } from '@/text/card-sides';
import { isSheet } from '@/text/css/cascade';
import { Page } from '@/text/readable';
import { LATEX_NOTICE, PLAY_TAG, type RenderedCard, TYPE_TAG } from '@/text/rendered-card';
import type { TreeElement } from './sandbox-api';

export type SideName = 'question' | 'answer';

/** Holds the tag that an element stands for, without its brackets. */
const TAG_ATTRIBUTE = 'data-anki-tag';

/** A side's HTML as Anki hands it to its reviewer, with elements in place of its tags. */
export function reviewerHtml(card: RenderedCard, side: SideName): string {
  const mark = (tag: string): string => `${TAG_ATTRIBUTE}="${encodeURIComponent(tag)}"`;
  return card[side]
    .replace(LATEX_NOTICE, '')
    .replace(
      PLAY_TAG,
      (tag, letter: string, index: string) =>
        `<a class="replay-button soundLink" href=# ${mark(tag)} onclick="pycmd('play:${letter}:${index}'); return false;"><svg class="playImage"></svg></a>`,
    )
    .replace(TYPE_TAG, (tag) =>
      side === 'question'
        ? `<center><input type=text id=typeans ${mark(tag)}></center>`
        : `<code id=typeans ${mark(tag)}>${withTypedAnswer(tag, card, side)}</code>`,
    );
}

interface Building {
  /** The nodes for one of Anki's tags. */
  expand?: (tag: string) => ChildNode[];
  made?: (element: Element, tree: TreeElement) => void;
}

export function elementOf(tree: TreeElement, building: Building = {}): Element {
  const element = new Element(tree.name, tree.attribs);
  for (const child of tree.children) {
    const tag = typeof child === 'string' ? undefined : child.attribs[TAG_ATTRIBUTE];
    if (typeof child === 'string') append(element, [new Text(child)]);
    else if (tag && building.expand) append(element, building.expand(decodeURIComponent(tag)));
    else append(element, [elementOf(child, building)]);
  }
  building.made?.(element, tree);
  return element;
}

function append<T extends ParentNode>(parent: T, children: ChildNode[]): T {
  for (const child of [...children]) DomUtils.appendChild(parent, child);
  return parent;
}

/** The sandbox's document at one moment. */
export class Snapshot {
  readonly page: Page;
  /** By their numbers. */
  readonly elements = new Map<number, Element>();
  readonly listening = new Set<Element>();

  constructor(
    private readonly tree: TreeElement,
    { card, load }: Source,
    side: SideName,
  ) {
    const root = elementOf(tree, {
      expand: (tag) => parseDocument(withTypedAnswer(tag, card, side)).children,
      made: (element, { number = -1, listens }) => {
        this.elements.set(number, element);
        if (listens) this.listening.add(element);
      },
    });
    this.page = new Page(append(new Document([]), [root]), { load });
  }

  /** The card as HTML that needs no script, with Anki's tags in it again. */
  html(): string {
    const root = elementOf(this.tree, { expand: (tag) => [new Text(tag)] });
    const [head, body] = ['head', 'body'].map(
      (name) => DomUtils.getElementsByTagName(name, root)[0],
    );
    const nodes = body?.children.flatMap((node) =>
      isTag(node) && node.attribs.id === 'qa' ? node.children : node,
    );
    const sheets = DomUtils.findAll(isSheet, head?.children ?? []);
    return DomUtils.getOuterHTML([...sheets, ...(nodes ?? [])], { encodeEntities: 'utf8' });
  }
}
