import { Failure, ignoring } from '@/core/failure';
import { unique } from '@/core/lists';
import { matchName, suggest } from '@/text/names';
import { withFieldFilled } from '@/text/search';
import {
  type FieldName,
  type FieldSettings,
  fieldSettings,
  type TemplateName,
  type TemplateSettings,
  templateSettings,
} from '../client/actions/note-types';
import type { NoteType } from '../client/actions/replies';
import { Port } from './port';
import { findByShape, stockTypeNamed } from './stock-note-types';

export interface NamedNoteType extends NoteType {
  /** The English field names, when an English stock name led to a translated type. */
  fieldAliases?: string[];
}

export abstract class NoteTypePort extends Port {
  /** As many of them as the backend can set. */
  abstract setFieldSettings(field: FieldName, settings: FieldSettings): Promise<unknown>;
  /** Does nothing if the backend cannot set them. */
  abstract restoreTemplateSettings(
    template: TemplateName,
    settings: TemplateSettings,
  ): Promise<unknown>;

  /** By its stored name, in any letter case. */
  async find(name: string): Promise<NoteType | undefined> {
    const found = await this.anki
      .call('findModelsByName', { modelNames: [name] })
      .catch(ignoring('notFound'));
    return found?.[0];
  }

  async get(name: string): Promise<NamedNoteType> {
    const direct = await this.find(name);
    if (direct) return direct;

    const types = await this.all();
    const names = types.map((type) => type.name);
    const stored = matchName(name, names);
    const respelt = types.find((type) => type.name === stored);
    if (respelt) return respelt;

    const stock = stockTypeNamed(name);
    const translated = stock && findByShape(stock, types);
    if (translated) return { ...translated, fieldAliases: stock.fields };
    throw new Failure('notFound', `There is no note type "${name}".`, suggest(name, names));
  }

  /** The type of each of these notes, by its stored name. */
  async ofNotes(
    notes: Iterable<{ modelName: string }>,
  ): Promise<(note: { modelName: string }) => NoteType> {
    const modelNames = unique(Array.from(notes, ({ modelName }) => modelName));
    const types = modelNames.length > 0 ? await this.named(modelNames) : [];
    return ({ modelName }) => types[modelNames.indexOf(modelName)] as NoteType;
  }

  names(): Promise<string[]> {
    return this.anki.call('modelNames');
  }

  async fieldSettings({ id }: NoteType, index: number): Promise<FieldSettings> {
    const [raw] = await this.anki.call('findModelsById', { modelIds: [id] });
    return fieldSettings.parse({ ...raw?.flds[index], isSortField: raw?.sortf === index });
  }

  async templateSettings({ id }: NoteType, index: number): Promise<TemplateSettings> {
    const [raw] = await this.anki.call('findModelsById', { modelIds: [id] });
    return templateSettings.parse(raw?.tmpls[index]);
  }

  /** The text of each note that has some in this field. */
  async fieldTexts(type: NoteType, field: string): Promise<[noteId: number, text: string][]> {
    const filled = await this.ports.notes.find(
      withFieldFilled(type.id, type.fields.indexOf(field)),
    );
    const notes = await this.ports.notes.read(filled);
    return [...notes].map(([noteId, { fields }]) => [noteId, fields[field]?.value ?? '']);
  }

  async newestCard({ id }: NoteType): Promise<number | undefined> {
    return (await this.ports.cards.find(`mid:${id}`)).at(-1);
  }

  /** The cards that Anki has added since `newestCard` was the newest. */
  async cardsAfter(newestCard: number | null | undefined, { id }: NoteType): Promise<number[]> {
    if (!newestCard) return [];
    return (await this.ports.cards.find(`mid:${id} added:2`)).filter(
      (cardId) => cardId > newestCard,
    );
  }

  async all(): Promise<NoteType[]> {
    return this.named(await this.names());
  }

  /** By their stored names. One that is missing fails them all. */
  named(modelNames: string[]): Promise<NoteType[]> {
    return this.anki.call('findModelsByName', { modelNames });
  }
}
