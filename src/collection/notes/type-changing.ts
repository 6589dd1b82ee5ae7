import { Injectable } from '@nestjs/common';
import { Capabilities } from '@/anki/capabilities';
import type { NoteType } from '@/anki/replies';
import { cardsOfNote, type SampleCard } from '@/content/card-preview';
import { preview } from '@/content/clip';
import { matchName } from '@/content/names';
import { readableText } from '@/content/readable';
import { invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { sum, unique } from '@/core/lists';
import { counted } from '@/core/numbers';
import { NoteTypeReader } from '../note-types/note-type-reader';
import { type NoteSelection, Selector } from '../selector';
import type { CardSnapshot, TypeChange } from '../write/change';
import { afterWrite } from '../write/report';
import { WriteRoad } from '../write/write-road';
import { notesOf } from '../write/writer';
import { flawIn } from './note-checks';
import { NoteReader } from './note-reader';
import { occlusionFlawIn } from './occlusion-checks';
import { samplesOf, type TypedDraft } from './samples';
import { Snapshots } from './snapshots';

type NameMap = Record<string, string>;

interface Request extends NoteSelection {
  modelName: string;
  fieldMap?: NameMap;
  templateMap?: NameMap;
  confirm?: boolean;
}

interface Changed {
  dryRun?: boolean;
  preview?: boolean;
  fieldMap: Record<string, string | null>;
  templateMap: Record<string, string | null>;
  lostText: { field: string; notes: number; sample: string }[];
  lostReviews: number;
  notesChanged: number;
  cardsAdded: number;
  cardsRemoved: number;
  /** Cards that stay, and have nothing to ask under the new type. */
  cardsEmptied?: number;
  samples?: SampleCard[];
  hint?: string;
}

@Injectable()
export class TypeChanging {
  constructor(
    private readonly capabilities: Capabilities,
    private readonly selector: Selector,
    private readonly types: NoteTypeReader,
    private readonly notes: NoteReader,
    private readonly snapshots: Snapshots,
    private readonly road: WriteRoad,
  ) {}

  async change(request: Request): Promise<Changed> {
    const dryRun = request.dryRun || !request.confirm;
    const { changes, resultOf, to } = await this.road.runWhole(() => this.plan(request), {
      dryRun,
    });
    const result = resultOf(changes);
    if (dryRun) {
      const samples = samplesOf(changes.map((change) => draftOf(change, to)));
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
    const notes = await afterWrite(this.notes.read(notesOf(changes)));
    const cards = notes && sum([...notes.values()].map((note) => note.cards.length));
    return { ...result, cardsAdded: cards === undefined ? result.cardsAdded : cards - kept };
  }

  private async plan(request: Request): Promise<{
    summary: string;
    changes: TypeChange[];
    loss?: string;
    resultOf: (made: TypeChange[]) => Changed;
    to: NoteType;
  }> {
    await this.capabilities.require('engine.changeNoteType', "change a note's type");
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
    const [from, held] = await Promise.all([
      this.types.get(typeNames[0] ?? ''),
      this.snapshots.of(notes),
    ]);
    if (from.id === to.id) throw invalid(`The notes are of the type "${to.name}" already.`);

    const hasCloze = from.isCloze || to.isCloze;
    if (hasCloze && request.templateMap)
      throw invalid('A cloze type takes no templateMap: each card keeps its number.');
    const [oldTemplates, newTemplates] = [from, to].map((type) =>
      hasCloze ? [] : type.templates.map(({ name }) => name),
    ) as [string[], string[]];
    const sources = {
      fields: sourcesOf('field', from.fields, to.fields, request.fieldMap),
      templates: sourcesOf('template', oldTemplates, newTemplates, request.templateMap),
    };
    const changes = [...held].map(([noteId, before]): TypeChange => {
      const texts = to.fields.map(
        (name, index) =>
          [name, before.fields[from.fields[sources.fields[index] ?? -1] ?? ''] ?? ''] as const,
      );
      return {
        kind: 'typeChange',
        noteId,
        before,
        after: { noteType: to.name, fields: Object.fromEntries(texts) },
        sources,
      };
    });

    const resultOf = (made: TypeChange[]): Changed => {
      const { removed, added, emptied } = cardFates(made, to);
      return {
        fieldMap: shown(from.fields, to.fields, sources.fields),
        templateMap: shown(oldTemplates, newTemplates, sources.templates),
        lostText: textLost(
          made,
          from.fields.filter((_, index) => !sources.fields.includes(index)),
        ),
        lostReviews: sum(
          removed.map(({ reviews }) => reviews.filter(({ ease }) => ease > 0).length),
        ),
        notesChanged: made.length,
        cardsAdded: added,
        cardsRemoved: removed.length,
        cardsEmptied: emptied || undefined,
      };
    };
    const { lostText, lostReviews, cardsRemoved } = resultOf(changes);
    const named = Object.keys(request.fieldMap ?? {}).map((name) => matchName(name, from.fields));
    const overlooked = lostText.map(({ field }) => field).filter((field) => !named.includes(field));
    if (overlooked.length > 0) {
      throw invalid(
        `"${to.name}" has no field for the text in: ${overlooked.join(', ')}.`,
        `Map each in fieldMap to one of ${to.fields.join(', ')}, or to "" to drop its text.`,
      );
    }
    const flaw = changes
      .map(({ after }) => new Map(Object.entries(after.fields)))
      .map((fields) => occlusionFlawIn(fields, to) ?? flawIn(fields, to))
      .find(Boolean);
    if (flaw) currentJob().warn(`Some notes will need editing afterwards. ${flaw.message}`);

    const losses = [
      ...lostText.map(
        ({ field, notes: count }) => `the text of "${field}" in ${counted(count, 'note')}`,
      ),
      ...(cardsRemoved > 0
        ? [`${counted(cardsRemoved, 'card')} with ${counted(lostReviews, 'review')}`]
        : []),
    ];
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

function textLost(changes: TypeChange[], droppedFields: string[]): Changed['lostText'] {
  return droppedFields.flatMap((field) => {
    const texts = changes.map(({ before }) => before.fields[field] ?? '').filter(Boolean);
    return texts.length > 0
      ? { field, notes: texts.length, sample: preview([readableText(texts[0] ?? '')]) }
      : [];
  });
}

/** For each new name, the position of the old one that it takes over. What the map leaves out goes by name. */
function sourcesOf(what: string, old: string[], wanted: string[], map: NameMap = {}): number[] {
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
  // A card keeps its history under a template of another name, while text in the wrong field would be wrong.
  if (what === 'template') old.forEach((_, source) => take(source, source));
  return sources;
}

function shown(old: string[], wanted: string[], sources: number[]): Record<string, string | null> {
  return Object.fromEntries(
    old.map((name, source) => [name, wanted[sources.indexOf(source)] ?? null]),
  );
}

function draftOf({ before, after }: TypeChange, type: NoteType): TypedDraft {
  return { type, fields: new Map(Object.entries(after.fields)), tags: before.tags };
}

function cardFates(
  changes: TypeChange[],
  to: NoteType,
): { removed: CardSnapshot[]; added: number; emptied: number } {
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
  return { removed, added, emptied };
}
