import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { NoteType } from '@/anki/client/actions/replies';
import { CardPort } from '@/anki/ports/cards';
import { lineageOf } from '@/anki/ports/deck-tree';
import { DeckPort } from '@/anki/ports/decks';
import { clozeFieldsOf } from '@/anki/ports/note-checks';
import { NoteTypePort } from '@/anki/ports/note-types';
import { NotePort } from '@/anki/ports/notes';
import { reviewsOf } from '@/anki/ports/snapshots';
import { requireConfirmation } from '@/changes/confirmation';
import { WriteRunner } from '@/changes/write-runner';
import { invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { groupBy, listSome } from '@/core/lists';
import { counted } from '@/core/numbers';
import { CardReader } from '@/features/rendering/card-reader';
import { type InputOf, out, type OutputOf, param } from '@/features/schemas';
import { draftCard, hasAnswer } from '@/text/card-preview';
import { matchName } from '@/text/names';
import { type NewCard, predictNewCards, SAMPLES } from './card-effects';
import type { FieldListChange } from './field-list.change';
import { checkTemplates, newName } from './note-type-checks';
import { notesWithOnly, planTemplateRemoval, type TemplateAddition } from './template-list.change';
import { templateNamed, templatesOf } from './templates';

/** What a switch field holds in the notes that get the card. */
const SWITCHED_ON = 'y';

export const addCardTemplateInput = {
  modelName: param.name,
  name: param.name.describe('Of the new template'),
  front: z.string().describe('Like {{Back}}, or to speak it {{tts es_ES:Front}}'),
  back: z.string().describe('Like {{FrontSide}}<hr id=answer>{{Front}}'),
  onlyFor: param.name
    .optional()
    .describe('A search. Default: all notes of the type, in every deck'),
  dryRun: param.flag,
};
export const addCardTemplateOutput = {
  modelName: out.text,
  cardsAdded: out.number,
  switchField: out.text.optional(),
  samples: out.samples,
};

export const removeCardTemplateInput = {
  modelName: param.name,
  name: param.name.describe('Of the template'),
  confirmDeletion: param.confirmDeletion,
  dryRun: param.flag,
};
export const removeCardTemplateOutput = {
  modelName: out.text,
  cardsDeleted: out.number,
  reviewsLost: out.number,
};

/** Adds and removes the templates of a note type. */
@Injectable()
export class TemplateListEditing {
  constructor(
    private readonly noteTypes: NoteTypePort,
    private readonly notes: NotePort,
    private readonly cards: CardPort,
    private readonly decks: DeckPort,
    private readonly runner: WriteRunner,
    private readonly reader: CardReader,
  ) {}

  async add(
    request: InputOf<typeof addCardTemplateInput>,
  ): Promise<OutputOf<typeof addCardTemplateOutput>> {
    const report = await this.runner.run(async () => {
      const type = await this.noteTypes.get(request.modelName);
      const { name, back, ...given } = checkedTemplate(request, type);
      const field = request.onlyFor
        ? await this.planSwitch(type, name, request.onlyFor)
        : undefined;
      const switchField = field?.name;
      const front = field ? `{{#${switchField}}}${given.front}{{/${switchField}}}` : given.front;
      const template = { name, ord: type.templates.length, front, back };
      const [newestCard, preview] = await Promise.all([
        this.noteTypes.newestCard(type),
        this.preview(type, template, field),
      ]);
      const noteType = type.name;
      const addition: TemplateAddition = {
        kind: 'templateList',
        noteType,
        before: null,
        after: template,
        newestCard,
      };
      const first: FieldListChange[] = field
        ? [{ kind: 'fieldList', noteType, before: null, after: field }]
        : [];
      const hint =
        field &&
        `Only notes with text in the new field "${switchField}" get this card. Fill it in any other note that should, also in new ones.`;
      return {
        summary: `Add the template ${name} to ${noteType}`,
        changes: [...first, addition],
        addition,
        result: { modelName: noteType, ...preview, switchField, hint },
      };
    }, request);
    const { addition, result } = report.plan;
    if (report.dryRun) return result;
    const { cardCount, addedCards } = report.confirmed(addition);
    return { ...result, cardsAdded: cardCount + addedCards.length };
  }

  async remove(
    request: InputOf<typeof removeCardTemplateInput>,
  ): Promise<OutputOf<typeof removeCardTemplateOutput>> {
    const { notes, cards, noteTypes } = this;
    const { result } = await this.runner.runOrThrow(async () => {
      const type = await noteTypes.get(request.modelName);
      const name = templateNamed(request.name, type);
      if (type.templates.length === 1) throw invalid('A note type needs at least one template.');
      const ord = type.templates.findIndex((template) => template.name === name);
      const [removal, stranded, made] = await Promise.all([
        planTemplateRemoval(type, ord, { cards, noteTypes }),
        notesWithOnly(type, ord, { notes }),
        predictNewCards(notes, type, { ...type, templates: type.templates.toSpliced(ord, 1) }),
      ]);
      if (stranded.length > 0) {
        throw invalid(
          `"${name}" makes the only card of ${counted(stranded.length, 'note')}: ${listSome(stranded)}.`,
          'Delete them first, or fill a field that gives them another card.',
        );
      }
      warnOfOtherCards(made.cards.length);
      const cardsDeleted = removal.before.cards.length;
      const reviewsLost = reviewsOf(removal.before.cards);
      const loss = `This would delete the template "${name}" and ${counted(cardsDeleted, 'card')} with ${counted(reviewsLost, 'review')}, and force a one-way sync.`;
      requireConfirmation(request, loss);
      return {
        summary: `Remove the template ${name} of ${type.name}`,
        changes: [removal],
        loss,
        result: { modelName: type.name, cardsDeleted, reviewsLost },
      };
    }, request);
    return result;
  }

  /** Anki gives a template's card to every note whose front is not blank. So a field must tell the notes apart. */
  private async planSwitch(type: NoteType, template: string, query: string): Promise<SwitchField> {
    const ids = [...(await this.notes.among(await this.notes.find(query), `mid:${type.id}`))];
    if (ids.length === 0)
      throw invalid(`onlyFor matches no note of "${type.name}".`, 'Try the search with findNotes.');
    const stem = `Add ${template}`.replace(/[\s:{}]+/g, ' ').trim();
    let name = stem;
    for (let number = 2; matchName(name, type.fields); number++) name = `${stem} ${number}`;
    return { name, index: type.fields.length, texts: ids.map((noteId) => [noteId, SWITCHED_ON]) };
  }

  private async preview(
    type: NoteType,
    template: TemplateAddition['after'],
    field?: SwitchField,
  ): Promise<Pick<OutputOf<typeof addCardTemplateOutput>, 'cardsAdded' | 'samples'>> {
    const after = { ...type, templates: [...type.templates, template] };
    const switches = new Map(field?.texts);
    const { cards, versionDependent } = await predictNewCards(this.notes, type, after, (noteId) =>
      field ? [[field.name, switches.get(noteId) ?? '']] : [],
    );
    const isOwn = ({ ord }: { ord: number }): boolean => ord === template.ord;
    const [own, unsure] = [cards.filter(isOwn), versionDependent.filter(isOwn)];
    if (unsure.length > 0) {
      throw invalid(
        `For ${counted(unsure.length, 'note')}, the Front rests on {{Deck}}, {{Tags}} or the like, from which only some versions of Anki make a card.`,
        'Put the whole Front inside {{#Field}}…{{/Field}}, with the field that it asks about. To choose notes by tag or deck, use onlyFor.',
      );
    }
    const job = currentJob();
    warnOfOtherCards(cards.length - own.length);
    if (own.length === 0)
      job.warn('No note gets this card yet, since the Front would be blank in all.');
    const unanswered = own.filter(({ note, ord }) => !hasAnswer(note, after, ord)).length;
    if (unanswered > 0) job.warn(`The Back shows no answer on ${counted(unanswered, 'new card')}.`);
    await Promise.all([field ?? this.warnOfDecks(own), this.warnOfSuspended(type, own)]);
    const drafts = own.slice(0, SAMPLES).map(({ note, ord }) => draftCard(note, after, ord));
    return { cardsAdded: cards.length, samples: await this.reader.samples(drafts) };
  }

  /** The user asks for one deck, and may not know that others share its note type. */
  private async warnOfDecks(added: NewCard[]): Promise<void> {
    const siblings = added.map(({ sibling }) => sibling);
    const homes = await this.cards.homes(siblings, await this.decks.tree());
    const byRoot = [...groupBy(homes.values(), (deck) => lineageOf(deck)[0])];
    if (byRoot.length < 2) return;
    const decks = byRoot.map(([deck, { length }]) => `${length} in "${deck}"`);
    currentJob().warn(
      `Several decks share this note type. For one alone, use onlyFor. New cards: ${listSome(decks, 6)}.`,
    );
  }

  private async warnOfSuspended({ id }: NoteType, added: NewCard[]): Promise<void> {
    const active = new Set(await this.notes.find(`mid:${id} -is:suspended`));
    const count = added.filter(({ noteId }) => !active.has(noteId)).length;
    if (count === 0) return;
    currentJob().warn(
      `The new card is not suspended in ${counted(count, 'note')} whose other cards all are. To leave those out, put -is:suspended in onlyFor.`,
    );
  }
}

type SwitchField = NonNullable<FieldListChange['after']>;

function checkedTemplate(
  { front, back, ...request }: InputOf<typeof addCardTemplateInput>,
  type: NoteType,
): Omit<TemplateAddition['after'], 'ord'> {
  if (type.isCloze) {
    throw invalid(
      `"${type.name}" is a cloze note type, and Anki gives those only one template.`,
      `To have all its cards read aloud, with "blank" for the gap, add {{tts en_US:cloze:${clozeFieldsOf(type)[0]}}} to both sides with updateModelTemplates, in the notes' language. Separate listening cards need new notes, of a type that is not cloze.`,
    );
  }
  const old = templatesOf(type);
  const name = newName('template', request.name, Object.keys(old));
  checkTemplates(type, { ...old, [name]: { Front: front, Back: back } }, [name]);
  return { name, front, back };
}

function warnOfOtherCards(count: number): void {
  if (count > 0)
    currentJob().warn(`Anki also makes ${counted(count, 'missing card')} of the other templates.`);
}
