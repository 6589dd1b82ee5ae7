import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { NewNoteType, Sides } from '@/anki/client/actions/note-types';
import type { NoteType } from '@/anki/client/actions/replies';
import { NoteTypePort } from '@/anki/ports/note-types';
import { NotePort } from '@/anki/ports/notes';
import { ShownTexts, type Texts } from '@/changes/shown-texts';
import { WriteRunner } from '@/changes/write-runner';
import { Failure, invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { counted } from '@/core/numbers';
import { confirmEmptying } from '@/features/notes/empty-cards';
import { CardReader } from '@/features/rendering/card-reader';
import { type InputOf, out, type OutputOf, param } from '@/features/schemas';
import { type DraftCard, draftCard } from '@/text/card-preview';
import { fieldsNamedIn, replacementsIn } from '@/text/template';
import { describeEmptied, predictCardEffects } from './card-effects';
import { checkTemplates, newName, newNames } from './note-type-checks';
import type { NoteTypeCreation } from './note-type-creation.change';
import type { TemplateChange } from './template.change';
import {
  templateNamed,
  templatesOf,
  type TemplatesOrCss,
  templateTexts,
  withTemplates,
} from './templates';

const bothSides = z.object({ Front: z.string(), Back: z.string() });
const replacement = {
  find: z.string().min(1).optional(),
  replace: z.string().optional(),
  dryRun: param.flag,
};

export const createModelInput = {
  modelName: param.name,
  inOrderFields: z.array(param.name).min(1),
  cardTemplates: z.array(z.object({ Name: param.name, ...bothSides.shape })).min(1),
  css: z.string().min(1).optional(),
  isCloze: param.flag,
  dryRun: param.flag,
};
export const createModelOutput = {
  modelName: out.text,
  modelId: out.number.nullable(),
  fields: out.names,
  templateCount: out.number,
  isCloze: out.flag,
  samples: out.samples,
};

export const updateModelStylingInput = {
  modelName: param.name,
  css: z.string().min(1).optional(),
  ...replacement,
};
export const updateModelStylingOutput = { modelName: out.text, cssLength: out.number };

export const updateModelTemplatesInput = {
  modelName: param.name,
  templates: z.record(z.string(), bothSides.partial()).optional(),
  ...replacement,
  confirmEmptyCards: param.confirmEmptyCards,
};
export const updateModelTemplatesOutput = {
  modelName: out.text,
  templateCount: out.number,
  ...out.cardEffects,
};

type Edit = InputOf<typeof replacement>;

@Injectable()
export class NoteTypeEditing {
  constructor(
    private readonly types: NoteTypePort,
    private readonly notes: NotePort,
    private readonly shownTexts: ShownTexts,
    private readonly runner: WriteRunner,
    private readonly reader: CardReader,
  ) {}

  async create(
    request: InputOf<typeof createModelInput>,
  ): Promise<OutputOf<typeof createModelOutput>> {
    const { dryRun, ...wanted } = request;
    const report = await this.runner.run(async () => {
      const taken = await this.types.find(wanted.modelName.normalize('NFC'));
      const change = planCreation(wanted, taken ? [taken.name] : []);
      return {
        summary: `Create the note type ${change.after.modelName}`,
        changes: [change],
        change,
      };
    }, request);
    const { change } = report.plan;
    const { modelName, inOrderFields: fields, cardTemplates, css, isCloze = false } = change.after;
    const modelId = dryRun ? null : report.confirmed(change).id;
    if (!dryRun) {
      const templates = Object.fromEntries(cardTemplates.map((sides) => [sides.Name, sides]));
      this.shownTexts.remember(templateTexts(modelName, { templates }));
      if (css) this.shownTexts.remember(templateTexts(modelName, { css }));
    }
    return {
      modelName,
      modelId,
      fields,
      templateCount: cardTemplates.length,
      isCloze,
      samples: dryRun ? await this.reader.samples(exampleCards(change.after)) : undefined,
    };
  }

  async restyle(
    request: InputOf<typeof updateModelStylingInput>,
  ): Promise<OutputOf<typeof updateModelStylingOutput>> {
    const { modelName, css } = await this.runner.runOrThrow(async () => {
      const { name, css: old } = await this.types.get(request.modelName);
      const css = request.css ?? replacer(request, 'css', [old])(old);
      if (request.css !== undefined) refuseReplacement(request, 'css');
      if (css !== old) this.requireSeen(templateTexts(name, { css: old }), request);
      const change: TemplateChange = {
        kind: 'look',
        noteType: name,
        before: { css: old },
        after: { css },
      };
      const changes = css === old ? [] : [change];
      return { summary: `Restyle ${name}`, changes, modelName: name, css };
    }, request);
    if (request.css !== undefined && !request.dryRun)
      this.shownTexts.remember(templateTexts(modelName, { css }));
    return { modelName, cssLength: css.length };
  }

  async editTemplates(
    request: InputOf<typeof updateModelTemplatesInput>,
  ): Promise<OutputOf<typeof updateModelTemplatesOutput>> {
    const report = await this.runner.run(async () => {
      const type = await this.types.get(request.modelName);
      const [old, edited] = [templatesOf(type), editedTemplates(type, request)];
      const names = Object.keys(old).filter((name) => !isDeepStrictEqual(old[name], edited[name]));
      checkTemplates(type, edited, names);
      const effects =
        names.length > 0
          ? await predictCardEffects(this.notes, this.reader, type, withTemplates(type, edited))
          : undefined;
      const emptied = effects && describeEmptied(effects);
      if (emptied && !request.confirmEmptyCards) {
        const loss = `This would leave ${emptied}.`;
        // A dry run only warns, since the user needs its counts and samples to decide.
        if (request.dryRun)
          currentJob().warn(`${loss} It will be refused without confirmEmptyCards.`);
        else confirmEmptying(request, loss, 'Fill the fields that the template shows first.');
      }
      const only = (all: typeof old): { templates: typeof old } => ({
        templates: Object.fromEntries(Object.entries(all).filter(([name]) => names.includes(name))),
      });
      this.requireSeen(differingSides(type.name, only(old), only(edited)), request);
      const change: TemplateChange = {
        kind: 'look',
        noteType: type.name,
        before: only(old),
        after: only(edited),
        newestCard: await this.types.newestCard(type),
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
      this.shownTexts.remember(differingSides(change.noteType, change.after, change.before));
    return { ...result, cardsAdded: addedCards.length };
  }

  /** Refuses to overwrite a text that has changed since the client read it. Find and replace needs no such check. */
  private requireSeen(replaced: Texts, { find, dryRun }: Edit): void {
    const conflict = find ? undefined : this.shownTexts.conflictOver(replaced, dryRun);
    if (conflict) throw conflict;
  }
}

/** The sides of `content` that differ from those of `other`. */
function differingSides(noteType: string, content: TemplatesOrCss, other: TemplatesOrCss): Texts {
  const { owner, byName } = templateTexts(noteType, content);
  const others = templateTexts(noteType, other).byName;
  const sides = Object.entries(byName).filter(([name, text]) => text !== others[name]);
  return { owner, byName: Object.fromEntries(sides) };
}

function planCreation(wanted: NewNoteType, taken: string[]): NoteTypeCreation {
  const modelName = newName('note type', wanted.modelName, taken);
  const fields = newNames('field', wanted.inOrderFields);
  const givenNames = wanted.cardTemplates.map(({ Name }) => Name);
  const names = newNames('template', givenNames);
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
function exampleCards({
  inOrderFields,
  cardTemplates,
  css,
  isCloze = false,
}: NewNoteType): DraftCard[] {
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
  return templates.map((_, ord) => draftCard(note, { isCloze, css, templates }, ord));
}

function editedTemplates(
  type: NoteType,
  request: InputOf<typeof updateModelTemplatesInput>,
): Record<string, Sides> {
  const all = templatesOf(type);
  if (!request.templates) {
    const texts = type.templates.flatMap(({ front, back }) => [front, back]);
    const edit = replacer(request, 'templates', texts);
    const templates = type.templates.map((t) => ({
      ...t,
      front: edit(t.front),
      back: edit(t.back),
    }));
    return templatesOf({ templates });
  }

  refuseReplacement(request, 'templates');
  for (const [given, sides] of Object.entries(request.templates)) {
    Object.assign(all[templateNamed(given, type)] as Sides, sides);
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
