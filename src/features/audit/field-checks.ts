import {
  clozeParts,
  clozesIn,
  hasUnclosedDeletion,
  mistypedCloze,
  signsInAnswers,
  withoutClozeSigns,
} from '@/text/cloze';
import { fromAnything } from '@/text/markup/convert';
import type { Conversion } from '@/text/markup/context';
import { spansIn } from '@/text/markup/spans';
import { countsAsFilled } from '@/text/template';
import type { AuditedNote } from './audited-note';
import type { Finding } from './finding';
import { quotedAsIs, quotedNote, roughText, withoutCodeAndMaths } from './plain-text';

/** A script that is loaded from a file, or that deals with Markdown or maths, may render the signs. */
const RENDERS_MARKUP = /<script[^>]*\bsrc|markdown|marked|showdown|katex|mathjax|\\[*$`]/i;
/** Single `*` and `_` are left alone: they also mark footnotes, gaps and reconstructed words. */
const BOLD_OR_LINK = /\*\*[^*\n]{1,200}\*\*|!?\[[^\][\n]{0,200}\]\([^\s()]{1,500}\)/;
const HEADING = /^#{2,4} \p{Lu}.*(?=\n+[^#\n])/mu;
/** In these, a backtick is part of the code. */
const ABOUT_BACKTICKS =
  /[Bb]ack(?:tick|quote)|[Tt]emplate literal|Haskell|\$\{|(?:=|\b(?:echo|SELECT|FROM|INTO|TABLE)) ?`/;
const ABOUT_MARKUP = /\b(?:markdown|latex|tex|mathjax|discord|reddit|whatsapp)\b/i;

export function emptyCards({
  noteId,
  fields,
  layout,
  emptyCards,
}: AuditedNote): Finding | undefined {
  if (emptyCards.length === 0) return undefined;
  const names = emptyCards.map(({ ord }) =>
    layout.type.isCloze ? `cloze ${ord + 1}` : (layout.templates[ord]?.name ?? `card ${ord + 1}`),
  );
  return {
    noteIds: [noteId],
    cardIds: emptyCards.map(({ cardId }) => cardId),
    problem: `${quotedNote(fields)} has nothing to ask on: ${names.join(', ')}.`,
  };
}

export function brokenCloze(note: AuditedNote): Finding | undefined {
  const { type, clozeFields, seenFields, scripts } = note.layout;
  const problem = firstInFields(note, (field, name) => {
    if (clozeFields.has(name))
      return note.clozes.get(name)?.isPlainlySound
        ? undefined
        : faultInClozeField(field, !!scripts);
    // A script may make clozes in a type that has none.
    if ((scripts && !type.isCloze) || !seenFields.has(name) || !field.includes('{{c'))
      return undefined;
    const prose = withoutCodeAndMaths(field);
    const [cloze] = clozesIn(prose);
    const where = type.isCloze ? 'this is not a cloze field' : `"${type.name}" is not a cloze type`;
    return cloze && `${quotedAsIs(prose.slice(cloze.start, cloze.end))} shows as typed: ${where}.`;
  });
  if (problem || !type.isCloze || [...note.clozes.values()].some(({ ords }) => ords.size > 0))
    return problem;
  return { noteIds: [note.noteId], problem: `${quotedNote(note.fields)} has no cloze deletion.` };
}

function faultInClozeField(field: string, isScripted: boolean): string | undefined {
  const slip = mistypedCloze(field);
  const from = (start: number): string => quotedAsIs(field.slice(start));
  if (slip !== undefined) {
    if (hasUnclosedDeletion(field)) return `${from(field.lastIndexOf(slip))} is never closed.`;
    // Some scripts have clozes of their own, such as `[[c1::…]]`.
    const isMeant = isScripted && !slip.startsWith('{{');
    if (!isMeant && mistypedCloze(withoutCodeAndMaths(field)))
      return `${from(field.indexOf(slip))} is not a cloze that Anki reads, so it hides nothing.`;
  }
  const clozes = clozesIn(field);
  const blank = clozes.find(({ start, end }) => hidesNothing(field.slice(start, end)));
  if (blank) return `${from(blank.start)} hides nothing.`;

  const ownSigns = new Set(signsInAnswers(field));
  const cut = clozes.find(({ end }) => ownSigns.has(end - 2));
  return cut && `${from(cut.start)} ends early, at a }} that is part of its answer.`;
}

/** A blank cloze with a hint is a way to put a prompt on a card. */
function hidesNothing(cloze: string): boolean {
  if (countsAsFilled(withoutClozeSigns(cloze).replace(/&nbsp;|<\/?[biu]>/g, ' '))) return false;
  return !clozeParts(cloze).some(({ kind }) => kind === 'hint');
}

export function rawMarkup(note: AuditedNote): Finding | undefined {
  const { seenFields, scripts } = note.layout;
  return firstInFields(note, (field, name) => {
    if (!/[$`]|\*\*|\]\(|## /.test(field) || !seenFields.has(name)) return undefined;
    const markup = markupIn(field);
    if (!markup || RENDERS_MARKUP.test(scripts ?? '')) return undefined;
    const isTheSubject = note.fields.some((html) => ABOUT_MARKUP.test(roughText(html)));
    return isTheSubject ? undefined : `${quotedAsIs(markup)} shows as typed.`;
  });
}

/** The first Markdown or `$x$` that `addNotes` would have converted. */
function markupIn(field: string): string | undefined {
  // Markup may reach over the lines of a field, which are tags by now.
  const text = field.replace(/<br ?\/?>/g, '\n');
  const hasCodeSpans = !ABOUT_BACKTICKS.test(text);
  const span = spansIn(text, false).find(({ kind, end }) =>
    // After a space, a backtick begins a transliterated word.
    kind === 'code'
      ? hasCodeSpans && text[end - 2] !== ' '
      : kind === 'dollars' || kind === 'fence',
  );
  if (span) return roughText(text.slice(span.start, span.end));

  // Signs that are written as entities are meant to be seen.
  const prose = roughText(withoutCodeAndMaths(text).replaceAll('&#', ' '));
  const [candidate] = BOLD_OR_LINK.exec(prose) ?? [];
  const converted = new Set<Conversion>();
  if (candidate) fromAnything(prose.replace(/(?<!\*)\*(?!\*)|[_~]/g, ' '), converted);
  const isMeant = converted.has(candidate?.startsWith('**') ? 'bold' : 'markdown');
  return isMeant ? candidate : HEADING.exec(prose)?.[0];
}

function firstInFields(
  { noteId, fields, layout }: AuditedNote,
  problemIn: (field: string, name: string) => string | undefined,
): Finding | undefined {
  for (const [name, position] of layout.positions) {
    const problem = problemIn(fields[position] ?? '', name);
    if (problem) return { noteIds: [noteId], problem: `${name}: ${problem}` };
  }
  return undefined;
}
