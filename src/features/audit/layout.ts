import type { NoteType } from '@/anki/client/actions/replies';
import { unique } from '@/core/lists';
import { readableText } from '@/text/readable';
import { partsShown, type Replacement, replacementsIn } from '@/text/template';

const MARKER = /\ue000(\d+)\ue001/g;
const SCRIPT = /<script\b/i;
/** With these filters a field is spoken, typed or folded away, and not shown. */
const UNSEEN_FILTER = /^(?:hint|type|tts .*|cloze-only)$/;
const ANSWER_NAME = /^(?:back|answer)$/i;

/** What the cards of one template show, whatever their note holds. */
export interface TemplateLayout {
  name: string;
  front: string;
  hasScriptedFront: boolean;
  /** The tags of the front that a reader sees, such as `cloze:Text`. */
  seenOnFront: Set<string>;
  /** The fields that may hold the answer, the likeliest first. */
  answerFields: string[];
  /** The field that surely is what the card asks for, and not an example or a reference. */
  askedField?: string;
}

export interface Layout {
  type: NoteType;
  positions: Map<string, number>;
  templates: TemplateLayout[];
  /** The fields that a reader sees on some side of some card. */
  seenFields: Set<string>;
  clozeFields: Set<string>;
  /** All its templates, if one has a script. That can change what a card shows in any way. */
  scripts?: string;
}

export function layoutOf(type: NoteType): Layout {
  const sides = type.templates.flatMap(({ front, back }) => [front, back]);
  const seen = sides.map((side) => seenIn(side, type));
  const clozeTags = sides
    .flatMap(replacementsIn)
    .filter(({ filters }) => filters.includes('cloze'));
  return {
    type,
    positions: new Map(type.fields.map((name, at) => [name, at])),
    templates: type.templates.map((template, at) =>
      templateLayout(template, seen[2 * at] ?? [], seen[2 * at + 1] ?? []),
    ),
    seenFields: new Set(fieldsOf(seen.flat())),
    clozeFields: new Set(type.isCloze ? fieldsOf(clozeTags) : []),
    scripts: sides.some((side) => SCRIPT.test(side)) ? sides.join('\n') : undefined,
  };
}

function templateLayout(
  { name, front }: NoteType['templates'][number],
  onFront: Replacement[],
  onBack: Replacement[],
): TemplateLayout {
  const [typed] = fieldsOf(replacementsIn(front).filter(({ filters }) => filters.includes('type')));
  const added = fieldsOf(onBack).filter((field) => !fieldsOf(onFront).includes(field));
  const askedField =
    typed ?? (added.length === 1 ? added[0] : added.find((field) => ANSWER_NAME.test(field)));
  return {
    name,
    front,
    hasScriptedFront: SCRIPT.test(front),
    seenOnFront: new Set(onFront.map(({ text }) => text)),
    answerFields: askedField === undefined ? added : [askedField],
    askedField,
  };
}

function fieldsOf(tags: Replacement[]): string[] {
  return unique(tags.map(({ field }) => field));
}

/** The fields of a side that its HTML and styles leave visible, with all fields filled or with none. */
function seenIn(side: string, { css, fields }: NoteType): Replacement[] {
  return ['filled', ''].flatMap((value) => {
    const parts = partsShown(side, { get: () => value });
    const html = parts.map((part, at) => (typeof part === 'string' ? part : `\ue000${at}\ue001`));
    const text = readableText(`<style>${css}</style><div class="card">${html.join('')}</div>`);
    return [...text.matchAll(MARKER)]
      .map(([, at]) => parts[Number(at)])
      .filter((part) => typeof part === 'object')
      .filter(({ field }) => fields.includes(field))
      .filter(({ filters }) => !filters.some((filter) => UNSEEN_FILTER.test(filter)));
  });
}
