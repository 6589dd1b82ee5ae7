import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { NoteType } from '@/anki/client/actions/replies';
import { Abilities } from '@/anki/ports/abilities';
import { noteIdsOf } from '@/anki/ports/batch';
import { checkFields } from '@/anki/ports/note-checks';
import { NoteTypePort } from '@/anki/ports/note-types';
import { NotePort } from '@/anki/ports/notes';
import { type CardSnapshot, reviewsOf } from '@/anki/ports/snapshots';
import type { Plan } from '@/changes/change';
import { afterWrite } from '@/changes/report';
import { WriteRunner } from '@/changes/write-runner';
import { invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { sum, unique } from '@/core/lists';
import { counted } from '@/core/numbers';
import { CardReader } from '@/features/rendering/card-reader';
import { type InputOf, out, type OutputOf, param } from '@/features/schemas';
import { Selector } from '@/features/selection/selector';
import { cardsOfNote } from '@/text/card-preview';
import { preview } from '@/text/clip';
import { matchName } from '@/text/names';
import { readableText } from '@/text/readable';
import { checkOcclusion } from './occlusion-checks';
import { firstCardsOf, type TypedDraft } from './samples';
import type { TypeChange } from './type.change';

const nameMap = z.record(z.string(), z.string());

export const changeNoteTypeInput = {
  modelName: param.name.describe('The new type'),
  ...param.noteSelection,
  fieldMap: nameMap.optional(),
  templateMap: nameMap.optional(),
  confirm: param.flag,
};
export const changeNoteTypeOutput = {
  preview: out.flag.optional(),
  fieldMap: z.record(z.string(), out.text.nullable()),
  templateMap: z.record(z.string(), out.text.nullable()),
  lostText: z.array(z.object({ field: out.text, notes: out.number, sample: out.text })),
  lostReviews: out.number,
  notesChanged: out.number,
  cardsAdded: out.number,
  cardsRemoved: out.number,
  /** Cards that stay, but have a blank front under the new type. */
  cardsEmptied: out.number.optional(),
  samples: out.samples,
};

type NameMap = z.output<typeof nameMap>;
type Request = InputOf<typeof changeNoteTypeInput>;
type Changed = OutputOf<typeof changeNoteTypeOutput> & { dryRun?: boolean };

interface TypeChangePlan extends Plan {
  changes: TypeChange[];
  to: NoteType;
  /** The result for the changes that were made. Conflicts can leave some out. */
  resultOf: (made: TypeChange[]) => Changed;
}

@Injectable()
export class TypeChanging {
  constructor(
    private readonly abilities: Abilities,
    private readonly selector: Selector,
    private readonly types: NoteTypePort,
    private readonly notes: NotePort,
    private readonly runner: WriteRunner,
    private readonly reader: CardReader,
  ) {}

  async change(request: Request): Promise<Changed> {
    const dryRun = request.dryRun || !request.confirm;
    const plan = await this.runner.runOrThrow(() => this.plan(request), { dryRun });
    const { changes, to } = plan;
    const result = plan.resultOf(changes);
    if (dryRun) {
      const samples = await this.reader.samples(
        firstCardsOf(changes.map((change) => draftOf(change, to))),
      );
      const hint = 'Nothing is changed yet. Once the user agrees, call again with confirm: true.';
      return {
        dryRun,
        preview: true,
        ...result,
        samples,
        hint: request.confirm ? undefined : hint,
      };
    }

    const kept = sum(changes.map(({ before }) => before.cards.length)) - result.cardsRemoved;
    const notes = await afterWrite(this.notes.read(noteIdsOf(changes)));
    const cards = notes && sum([...notes.values()].map((note) => note.cards.length));
    return { ...result, cardsAdded: cards === undefined ? result.cardsAdded : cards - kept };
  }

  private async plan(request: Request): Promise<TypeChangePlan> {
    await this.abilities.require("change a note's type");
    const [notes, to] = await Promise.all([
      this.selector.notes(request),
      this.types.get(request.modelName),
    ]);
    const typeNames = unique(notes.map(({ modelName }) => modelName));
    if (typeNames.length !== 1) {
      throw invalid(
        `The notes must share one type, and have: ${typeNames.join(', ') || 'none'}.`,
        'Select one type with note:NAME.',
      );
    }
    const [from, snapshots] = await Promise.all([
      this.types.get(typeNames[0] ?? ''),
      this.notes.snapshotsOf(notes),
    ]);
    if (from.id === to.id) throw invalid(`The notes are of the type "${to.name}" already.`);

    const hasCloze = from.isCloze || to.isCloze;
    if (hasCloze && request.templateMap)
      throw invalid('A cloze type takes no templateMap: each card keeps its number.');
    const [oldTemplates, newTemplates] = [from, to].map((type) =>
      hasCloze ? [] : type.templates.map(({ name }) => name),
    ) as [string[], string[]];
    const sources = {
      fields: mapPositions('field', from.fields, to.fields, request.fieldMap),
      templates: mapPositions('template', oldTemplates, newTemplates, request.templateMap),
    };
    const changes = [...snapshots].map(([noteId, before]): TypeChange => {
      const texts = to.fields.map(
        (name, index) =>
          [name, before.fields[from.fields[sources.fields[index] ?? -1] ?? ''] ?? ''] as const,
      );
      const after = { noteType: to.name, fields: Object.fromEntries(texts) };
      return { kind: 'typeChange', noteId, before, after, sources };
    });

    const droppedFields = from.fields.filter((_, index) => !sources.fields.includes(index));
    const resultOf = (made: TypeChange[]): Changed => ({
      fieldMap: toNameMap(from.fields, to.fields, sources.fields),
      templateMap: toNameMap(oldTemplates, newTemplates, sources.templates),
      lostText: findLostText(made, droppedFields),
      ...countChanges(made, to),
    });
    const { lostText, lostReviews, cardsRemoved } = resultOf(changes);
    const named = Object.keys(request.fieldMap ?? {}).map((name) => matchName(name, from.fields));
    const unmapped = lostText.map(({ field }) => field).filter((field) => !named.includes(field));
    if (unmapped.length > 0) {
      throw invalid(
        `"${to.name}" has no field for the text in: ${unmapped.join(', ')}.`,
        `Map each in fieldMap to one of ${to.fields.join(', ')}, or to "" to drop its text.`,
      );
    }
    const failure = changes
      .map(({ after }) => new Map(Object.entries(after.fields)))
      .map((fields) => checkOcclusion(fields, to) ?? checkFields(fields, to))
      .find(Boolean);
    if (failure) currentJob().warn(`Some notes will need editing afterwards. ${failure.message}`);

    const losses = lostText.map(
      ({ field, notes: count }) => `the text of "${field}" in ${counted(count, 'note')}`,
    );
    if (cardsRemoved > 0)
      losses.push(`${counted(cardsRemoved, 'card')} with ${counted(lostReviews, 'review')}`);
    return {
      summary: `Change ${counted(changes.length, 'note')} from ${from.name} to ${to.name}`,
      changes,
      to,
      loss:
        losses.length > 0
          ? `This would delete ${losses.join(' and ')}, and force a one-way sync.`
          : undefined,
      resultOf,
    };
  }
}

function findLostText(changes: TypeChange[], droppedFields: string[]): Changed['lostText'] {
  return droppedFields.flatMap((field) => {
    const texts = changes.map(({ before }) => before.fields[field] ?? '').filter(Boolean);
    return texts.length > 0
      ? { field, notes: texts.length, sample: preview([readableText(texts[0] ?? '')]) }
      : [];
  });
}

/** For each new field or template, the position of its old one, or -1. Those not in `map` are matched by name. */
function mapPositions(what: string, old: string[], wanted: string[], map: NameMap = {}): number[] {
  const positionOf = (name: string, names: string[], side: string): number => {
    const position = names.indexOf(matchName(name, names) ?? '');
    if (position >= 0) return position;
    throw invalid(
      `The ${side} type has no ${what} "${name}".`,
      `A map is {old name: new name}. Its ${what}s are: ${names.join(', ')}.`,
    );
  };
  const sources = wanted.map(() => -1);
  const mapped = new Set<number>();
  for (const [from, to] of Object.entries(map)) {
    const source = positionOf(from, old, 'old');
    mapped.add(source);
    if (to.trim() === '') continue;
    const target = positionOf(to, wanted, 'new');
    if (sources[target] !== -1) throw invalid(`Two ${what}s are mapped to "${wanted[target]}".`);
    sources[target] = source;
  }
  const take = (source: number, target: number): void => {
    if (mapped.has(source) || sources[target] !== -1) return;
    sources[target] = source;
    mapped.add(source);
  };
  old.forEach((name, source) => take(source, wanted.indexOf(matchName(name, wanted) ?? '')));
  // The remaining templates are matched by position, so cards keep their history. For fields that would misplace text.
  if (what === 'template') old.forEach((_, source) => take(source, source));
  return sources;
}

function toNameMap(old: string[], wanted: string[], sources: number[]): Changed['fieldMap'] {
  return Object.fromEntries(
    old.map((name, source) => [name, wanted[sources.indexOf(source)] ?? null]),
  );
}

function draftOf({ before, after }: TypeChange, type: NoteType): TypedDraft {
  return { type, fields: new Map(Object.entries(after.fields)), tags: before.tags };
}

function countChanges(
  changes: TypeChange[],
  to: NoteType,
): Omit<Changed, 'fieldMap' | 'templateMap' | 'lostText'> {
  const removed: CardSnapshot[] = [];
  let [added, emptied] = [0, 0];
  for (const change of changes) {
    const { before, sources } = change;
    const ords = before.cards.map(({ ord }) =>
      sources.templates.length > 0 ? sources.templates.indexOf(ord) : ord,
    );
    const stays = (ord = -1): boolean => to.isCloze || to.templates[ord] !== undefined;
    const made = cardsOfNote(draftOf(change, to), to);
    removed.push(...before.cards.filter((_, index) => !stays(ords[index])));
    added += made.filter((ord) => !ords.includes(ord)).length;
    emptied += ords.filter((ord) => stays(ord) && !made.includes(ord)).length;
  }
  return {
    lostReviews: reviewsOf(removed),
    notesChanged: changes.length,
    cardsAdded: added,
    cardsRemoved: removed.length,
    cardsEmptied: emptied || undefined,
  };
}
