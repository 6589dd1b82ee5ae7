import { setImmediate as nextTurn } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import type { NoteInfo } from '@/anki/replies';
import { abbreviate } from '@/content/clip';
import { unstorableCharacter } from '@/content/fields';
import { Finder } from '@/content/finder';
import { applyMatches, searchable } from '@/content/replace';
import { attempt, Failure, invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { sum } from '@/core/lists';
import { counted } from '@/core/numbers';
import { NoteTypeReader } from '../note-types/note-type-reader';
import { type NoteSelection, Selector } from '../selector';
import type { FieldsChange } from '../write/change';
import { WriteRoad } from '../write/write-road';
import { ClozeSupport } from './cloze-support';
import { planEdit } from './edit-plans';
import type { MayEmptyCards } from './empty-cards';
import { gainedCards } from './gained-cards';
import { fieldsOf, narrowed, NoteReader } from './note-reader';

const SAMPLES = 5;
const CONTEXT = 30;
const NOTES_AT_ONCE = 2000;

interface Request extends NoteSelection, MayEmptyCards {
  find: string;
  replace: string;
  fields?: string[];
  regex?: boolean;
  matchCase: boolean;
  inHtml?: boolean;
}

interface Replaced {
  /** Notes, as is `updated`. */
  matched: number;
  updated: number;
  /** Places in the text of those notes. */
  replacements: number;
  cardsAdded?: number;
  samples: { noteId: number; field: string; before: string; after: string }[];
}

@Injectable()
export class NoteReplacing {
  constructor(
    private readonly selector: Selector,
    private readonly notes: NoteReader,
    private readonly types: NoteTypeReader,
    private readonly clozes: ClozeSupport,
    private readonly road: WriteRoad,
  ) {}

  async replace(request: Request): Promise<Replaced> {
    const finder = new Finder(request);
    if (unstorableCharacter(request.replace))
      throw invalid('replace holds a character that Anki cannot store.');

    const { matched, changes, counts } = await this.road.runWhole(async () => {
      const notes = await this.selector.notes(request);
      const [typeOf, { edits, places }] = await Promise.all([
        this.types.ofNotes(notes),
        editsOf(narrowed(notes, request.fields), finder, request.inHtml),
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
      const cardsAddedBy = await gainedCards(this.notes, changes, byId, typeOf);
      const replacements = sum(changes.map(({ noteId }) => places.get(noteId) ?? 0));
      const flaws = await Promise.all(
        changes.map((change) =>
          this.clozes.flawInEdit(typeOf(byId.get(change.noteId) as NoteInfo), change),
        ),
      );
      const flaw = flaws.find(Boolean);
      if (flaw) throw flaw;
      const [find, replace] = [request.find, request.replace].map((text) => abbreviate(text, 40));
      return {
        summary: `Replace "${find}" with "${replace}" in ${counted(changes.length, 'note')}`,
        changes,
        matched: edits.size,
        counts: { replacements, cardsAdded: cardsAddedBy(changes) },
      };
    }, request);
    return {
      matched,
      updated: changes.length,
      ...counts,
      samples: changes.slice(0, SAMPLES).map(sampleOf),
    };
  }
}

/** The new text of each field with a match, and the number of matches, by note. */
async function editsOf(
  notes: NoteInfo[],
  finder: Finder,
  inHtml = false,
): Promise<{ edits: Map<number, Map<string, string>>; places: Map<number, number> }> {
  const places = new Map<number, number>();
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
      places.set(field.noteId, (places.get(field.noteId) ?? 0) + applied.replaced);
      edits.set(
        field.noteId,
        (edits.get(field.noteId) ?? new Map<string, string>()).set(field.name, applied.html),
      );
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
  return { edits, places };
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
