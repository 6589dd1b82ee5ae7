import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import type { NewNoteType, Sides } from '@/anki/actions/note-types';
import type { NoteType } from '@/anki/replies';
import { type SampleCard, sampleCard } from '@/content/card-preview';
import { matchName } from '@/content/names';
import { fieldsNamedIn, replacementsIn } from '@/content/template';
import { Failure, invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { counted } from '@/core/numbers';
import { confirmEmptying } from '../notes/empty-cards';
import { NoteReader } from '../notes/note-reader';
import { lookTexts, ShownTexts, type Texts } from '../shown-texts';
import type { Look, LookChange, NoteTypeCreation } from '../write/change';
import { WriteRoad } from '../write/write-road';
import { describeEmptied, type Effects, effectsOnCards } from './card-effects';
import { FieldContents } from './field-contents';
import { checkTemplates, newName, newNames } from './note-type-checks';
import { NoteTypeReader, templatesOf, withTemplates } from './note-type-reader';

interface Edit {
  modelName: string;
  find?: string;
  replace?: string;
  dryRun?: boolean;
}

interface Created {
  modelName: string;
  modelId: number | null;
  fields: string[];
  templateCount: number;
  isCloze: boolean;
  samples?: SampleCard[];
}

@Injectable()
export class NoteTypeEditing {
  constructor(
    private readonly types: NoteTypeReader,
    private readonly contents: FieldContents,
    private readonly notes: NoteReader,
    private readonly shown: ShownTexts,
    private readonly road: WriteRoad,
  ) {}

  async create({ dryRun, ...wanted }: NewNoteType & { dryRun?: boolean }): Promise<Created> {
    const report = await this.road.run(
      async () => {
        const taken = await this.types.find(wanted.modelName.normalize('NFC'));
        const change = planCreation(wanted, taken ? [taken.name] : []);
        return {
          summary: `Create the note type ${change.after.modelName}`,
          changes: [change],
          change,
        };
      },
      { dryRun },
    );
    const { change } = report.plan;
    const { modelName, inOrderFields: fields, cardTemplates, css, isCloze = false } = change.after;
    const modelId = dryRun ? null : report.confirmed(change).id;
    if (!dryRun) {
      const templates = Object.fromEntries(cardTemplates.map((sides) => [sides.Name, sides]));
      this.shown.remember(lookTexts(modelName, { templates }));
      if (css) this.shown.remember(lookTexts(modelName, { css }));
    }
    return {
      modelName,
      modelId,
      fields,
      templateCount: cardTemplates.length,
      isCloze,
      samples: dryRun ? samplesOf(change.after) : undefined,
    };
  }

  async restyle(
    request: Edit & { css?: string },
  ): Promise<{ modelName: string; cssLength: number }> {
    const { modelName, css } = await this.road.runWhole(async () => {
      const { name, css: old } = await this.types.get(request.modelName);
      const css = request.css ?? replacer(request, 'css', [old])(old);
      if (request.css !== undefined) refuseReplacement(request, 'css');
      if (css !== old) this.requireSeen(lookTexts(name, { css: old }), request);
      const change: LookChange = {
        kind: 'look',
        noteType: name,
        before: { css: old },
        after: { css },
      };
      return {
        summary: `Restyle ${name}`,
        changes: css === old ? [] : [change],
        modelName: name,
        css,
      };
    }, request);
    if (request.css !== undefined && !request.dryRun)
      this.shown.remember(lookTexts(modelName, { css }));
    return { modelName, cssLength: css.length };
  }

  async editTemplates(
    request: Edit & { templates?: Record<string, Partial<Sides>>; confirmEmptyCards?: boolean },
  ): Promise<Partial<Effects> & { modelName: string; templateCount: number }> {
    const report = await this.road.run(async () => {
      const type = await this.types.get(request.modelName);
      const [old, edited] = [templatesOf(type), editedTemplates(type, request)];
      const names = Object.keys(old).filter((name) => !isDeepStrictEqual(old[name], edited[name]));
      checkTemplates(type, edited, names);
      const effects =
        names.length > 0
          ? await effectsOnCards(this.notes, type, withTemplates(type, edited))
          : undefined;
      const emptied = effects && describeEmptied(effects);
      if (emptied && !request.confirmEmptyCards) {
        const loss = `This would leave ${emptied}.`;
        // A dry run goes on, since its counts and samples are what the user decides by.
        if (request.dryRun)
          currentJob().warn(`${loss} It will be refused without confirmEmptyCards.`);
        else confirmEmptying(request, loss, 'Fill the fields that the template shows first.');
      }
      const only = (all: typeof old): { templates: typeof old } => ({
        templates: Object.fromEntries(Object.entries(all).filter(([name]) => names.includes(name))),
      });
      this.requireSeen(differingSides(type.name, only(old), only(edited)), request);
      const change: LookChange = {
        kind: 'look',
        noteType: type.name,
        before: only(old),
        after: only(edited),
        newestCard: await this.contents.newestCard(type),
      };
      return {
        summary: `Edit ${counted(names.length, 'template')} of ${type.name}`,
        changes: names.length > 0 ? [change] : [],
        result: { modelName: type.name, templateCount: names.length, ...effects },
      };
    }, request);

    const [change] = report.plan.changes;
    const { result } = report.plan;
    if (!change || report.dryRun) return result;
    const { addedCards = [] } = report.confirmed(change);
    if (!request.find)
      this.shown.remember(differingSides(change.noteType, change.after, change.before));
    return { ...result, cardsAdded: addedCards.length };
  }

  /** Find and replace builds on the text as it is now. A whole new text builds on what the client last saw. */
  private requireSeen(replaced: Texts, { find, dryRun }: Edit): void {
    const conflict = find ? undefined : this.shown.conflictOver(replaced, dryRun);
    if (conflict) throw conflict;
  }
}

/** The sides of `look` that are not those of `other`. */
function differingSides(noteType: string, look: Look, other: Look): Texts {
  const { owner, byName } = lookTexts(noteType, look);
  const others = lookTexts(noteType, other).byName;
  const sides = Object.entries(byName).filter(([name, text]) => text !== others[name]);
  return { owner, byName: Object.fromEntries(sides) };
}

function planCreation(wanted: NewNoteType, taken: string[]): NoteTypeCreation {
  const modelName = newName('note type', wanted.modelName, taken);
  const fields = newNames('field', wanted.inOrderFields);
  const names = newNames(
    'template',
    wanted.cardTemplates.map(({ Name }) => Name),
  );
  const cardTemplates = wanted.cardTemplates.map((sides, at) => ({
    ...sides,
    Name: names[at] ?? '',
  }));
  const { isCloze = false } = wanted;
  if (isCloze && names.length > 1) throw invalid('A cloze note type has one template.');
  checkTemplates(
    { fields, isCloze },
    Object.fromEntries(cardTemplates.map(({ Name, ...sides }) => [Name, sides])),
  );

  const named = cardTemplates.flatMap(({ Front, Back }) => fieldsNamedIn(Front + Back));
  const unused = fields.filter((field) => !named.includes(field));
  if (unused.length > 0) currentJob().warn(`No template shows: ${unused.join(', ')}.`);
  return {
    kind: 'noteType',
    before: null,
    after: { ...wanted, modelName, inOrderFields: fields, cardTemplates },
  };
}

/** The cards of a note in which each field holds its own name. */
function samplesOf({ inOrderFields, cardTemplates, isCloze = false }: NewNoteType): SampleCard[] {
  const templates = cardTemplates.map(({ Name, Front, Back }) => ({
    name: Name,
    front: Front,
    back: Back,
  }));
  const clozes = replacementsIn(templates[0]?.front ?? '').filter(({ filters }) =>
    filters.includes('cloze'),
  );
  const textOf = (name: string): string =>
    clozes.some(({ field }) => field === name) ? `(${name}) {{c1::(answer)}}` : `(${name})`;
  const note = { fields: new Map(inOrderFields.map((name) => [name, textOf(name)])), tags: [] };
  return templates.map((_, ord) => sampleCard(note, { isCloze, templates }, ord));
}

function editedTemplates(
  type: NoteType,
  request: Edit & { templates?: Record<string, Partial<Sides>> },
): Record<string, Sides> {
  const all = templatesOf(type);
  if (!request.templates) {
    const edit = replacer(
      request,
      'templates',
      type.templates.flatMap(({ front, back }) => [front, back]),
    );
    const templates = type.templates.map((t) => ({
      ...t,
      front: edit(t.front),
      back: edit(t.back),
    }));
    return templatesOf({ templates });
  }

  refuseReplacement(request, 'templates');
  const names = Object.keys(all);
  for (const [given, sides] of Object.entries(request.templates)) {
    const name = matchName(given, names);
    if (name === undefined) {
      throw new Failure(
        'notFound',
        `"${type.name}" has no template "${given}".`,
        `Its templates are: ${names.join(', ')}.`,
      );
    }
    Object.assign(all[name] as Sides, sides);
  }
  return all;
}

function refuseReplacement({ find, replace }: Edit, whole: string): void {
  if (find || replace) throw invalid(`Give either ${whole}, or find and replace.`);
}

/** Replaces plain text, which must be somewhere in `texts`. */
function replacer(
  { find, replace }: Edit,
  whole: string,
  texts: string[],
): (text: string) => string {
  if (!find || replace === undefined) throw invalid(`Give either ${whole}, or find and replace.`);
  if (!texts.some((text) => text.includes(find))) {
    throw new Failure(
      'notFound',
      `The text to find is not in the ${whole}.`,
      'It must match exactly, spaces included.',
    );
  }
  return (text) => text.replaceAll(find, () => replace);
}
