import { setImmediate as nextTurn } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { NoteInfo } from '@/anki/client/actions/replies';
import { NoteTypePort } from '@/anki/ports/note-types';
import { fieldsOf, NotePort } from '@/anki/ports/notes';
import { WriteRunner } from '@/changes/write-runner';
import { attempt, Failure, invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { sum } from '@/core/lists';
import { counted } from '@/core/numbers';
import { type InputOf, out, type OutputOf, param } from '@/features/schemas';
import { Selector } from '@/features/selection/selector';
import { abbreviate } from '@/text/clip';
import { unstorableCharacter } from '@/text/fields';
import { Finder } from '@/text/finder';
import { applyMatches, searchable } from '@/text/replace';
import { predictAddedCards } from './added-cards';
import { ClozeSupport } from './cloze-support';
import { planEdit } from './edit-plans';
import { selectFields } from './field-selection';
import type { FieldsChange } from './fields.change';

const SAMPLES = 5;
const CONTEXT = 30;
const NOTES_AT_ONCE = 2000;

export const replaceInNotesInput = {
  find: z.string().min(1),
  replace: z.string(),
  ...param.noteSelection,
  fields: z.array(param.name).optional().describe('Default: all'),
  regex: param.flag.describe('JavaScript; replace may hold $1'),
  matchCase: z.boolean().default(true).describe('replace goes in as typed either way'),
  inHtml: param.flag,
  confirmEmptyCards: param.confirmEmptyCards,
};
export const replaceInNotesOutput = {
  /** `matched` and `updated` count notes. `replacements` counts the matches in them. */
  matched: out.number,
  updated: out.number,
  replacements: out.number,
  cardsAdded: out.number.optional(),
  samples: z.array(
    z.object({ noteId: out.number, field: out.text, before: out.text, after: out.text }),
  ),
};

type Replaced = OutputOf<typeof replaceInNotesOutput>;

@Injectable()
export class NoteReplacing {
  constructor(
    private readonly selector: Selector,
    private readonly notes: NotePort,
    private readonly types: NoteTypePort,
    private readonly clozes: ClozeSupport,
    private readonly runner: WriteRunner,
  ) {}

  async replace(request: InputOf<typeof replaceInNotesInput>): Promise<Replaced> {
    const finder = new Finder(request);
    if (unstorableCharacter(request.replace))
      throw invalid('replace holds a character that Anki cannot store.');

    const { matched, changes, counts } = await this.runner.runOrThrow(async () => {
      const notes = await this.selector.notes(request);
      const [typeOf, { edits, matchCounts }] = await Promise.all([
        this.types.ofNotes(notes),
        editsOf(selectFields(notes, request.fields), finder, request.inHtml),
      ]);
      const studied = await this.notes.studied([...edits.keys()]);
      const changes = notes.flatMap((note): FieldsChange[] => {
        const edit = edits.get(note.noteId);
        const guard = studied.has(note.noteId) ? request : undefined;
        const planned = edit ? attempt(() => planEdit(note, typeOf(note), edit, guard)) : [];
        if (!(planned instanceof Failure)) return planned;
        if (planned.code === 'confirmationRequired') throw planned;
        throw invalid(
          `This would break note ${note.noteId}. ${planned.message}`,
          'Leave it out, or narrow find.',
        );
      });
      const byId = new Map(notes.map((note) => [note.noteId, note]));
      const cardsAddedBy = await predictAddedCards(this.notes, changes, byId, typeOf);
      const replacements = sum(changes.map(({ noteId }) => matchCounts.get(noteId) ?? 0));
      const failures = await Promise.all(
        changes.map(({ noteId, after, before }) =>
          this.clozes.check(typeOf(byId.get(noteId) as NoteInfo), after, before),
        ),
      );
      const failure = failures.find(Boolean);
      if (failure) throw failure;
      const [find, replace] = [request.find, request.replace].map((text) => abbreviate(text, 40));
      return {
        summary: `Replace "${find}" with "${replace}" in ${counted(changes.length, 'note')}`,
        changes,
        matched: edits.size,
        counts: { replacements, cardsAdded: cardsAddedBy(changes) },
      };
    }, request);
    const samples = changes.slice(0, SAMPLES).map(sampleOf);
    return { matched, updated: changes.length, ...counts, samples };
  }
}

/** The new text of each field with a match, and the number of matches, by note. */
async function editsOf(
  notes: NoteInfo[],
  finder: Finder,
  inHtml = false,
): Promise<{ edits: Map<number, Map<string, string>>; matchCounts: Map<number, number> }> {
  const matchCounts = new Map<number, number>();
  const edits = new Map<number, Map<string, string>>();
  let [left, missed] = [0, 0];
  for (let start = 0; start < notes.length; start += NOTES_AT_ONCE) {
    const fields = notes.slice(start, start + NOTES_AT_ONCE).flatMap((note) =>
      [...fieldsOf(note)].map(([name, html]) => ({
        ...{ noteId: note.noteId, name },
        ...(inHtml ? { html, text: html } : searchable(html)),
      })),
    );
    const texts = fields.map(({ text }) => text);
    const found = finder.inAll(texts);
    missed += finder.missedIn(texts);
    fields.forEach((field, index) => {
      const applied = applyMatches(field, found[index] ?? []);
      left += applied.left;
      if (applied.replaced === 0) return;
      matchCounts.set(field.noteId, (matchCounts.get(field.noteId) ?? 0) + applied.replaced);
      const edit = edits.get(field.noteId) ?? new Map<string, string>();
      edits.set(field.noteId, edit.set(field.name, applied.html));
    });
    await nextTurn();
    currentJob().signal?.throwIfAborted();
  }
  if (left > 0) {
    currentJob().warn(
      `Matches that reach across formatting or a cloze's edge are left: ${left}. inHtml can change them.`,
    );
  }
  if (missed > 0) currentJob().warn(`Matches in another letter case are left: ${missed}.`);
  return { edits, matchCounts };
}

/** The first difference, with a few words on each side. */
function sampleOf({ noteId, before, after }: FieldsChange): Replaced['samples'][number] {
  const [field = ''] = Object.keys(after);
  const [old, now] = [[...(before[field] ?? '')], [...(after[field] ?? '')]];
  const same = old.findIndex((character, index) => character !== now[index]);
  const start = Math.max((same < 0 ? old.length : same) - CONTEXT, 0);
  const excerpt = (text: string[]): string =>
    (start > 0 ? '…' : '') + abbreviate(text.slice(start).join(''), 3 * CONTEXT);
  return { noteId, field, before: excerpt(old), after: excerpt(now) };
}
