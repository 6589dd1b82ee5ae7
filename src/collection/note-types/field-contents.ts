import { Injectable } from '@nestjs/common';
import { fieldSettings } from '@/anki/actions/note-types';
import { AnkiClient } from '@/anki/client';
import type { NoteType } from '@/anki/replies';
import { withFieldFilled } from '@/content/search';
import { CardReader } from '../cards/card-reader';
import { NoteReader } from '../notes/note-reader';
import type { FieldListChange, FieldPlace } from '../write/change';
import { templatesOf } from './note-type-reader';

export type FieldRemoval = FieldListChange & { before: Required<FieldPlace> };

/** What a change to a note type reaches: its notes' text, and its cards. */
@Injectable()
export class FieldContents {
  constructor(
    private readonly anki: AnkiClient,
    private readonly notes: NoteReader,
    private readonly cards: CardReader,
  ) {}

  async texts(type: NoteType, field: string): Promise<[noteId: number, text: string][]> {
    const filled = await this.notes.find(withFieldFilled(type.id, type.fields.indexOf(field)));
    const notes = await this.notes.read(filled);
    return [...notes].map(([noteId, { fields }]) => [noteId, fields[field]?.value ?? '']);
  }

  async planRemoval(type: NoteType, name: string): Promise<FieldRemoval> {
    const [texts, newestCard, [raw]] = await Promise.all([
      this.texts(type, name),
      this.newestCard(type),
      this.anki.call('findModelsById', { modelIds: [type.id] }),
    ]);
    const index = type.fields.indexOf(name);
    const settings = fieldSettings.parse({
      ...raw?.flds[index],
      isSortField: raw?.sortf === index,
    });
    const before = { name, index, texts, templates: templatesOf(type), settings };
    return {
      kind: 'fieldList',
      noteType: type.name,
      noteTypeId: type.id,
      before,
      after: null,
      newestCard,
    };
  }

  async newestCard({ id }: NoteType): Promise<number | undefined> {
    return (await this.cards.find(`mid:${id}`)).at(-1);
  }

  async cardsAfter(newestCard: number | undefined, { id }: NoteType): Promise<number[]> {
    if (newestCard === undefined) return [];
    return (await this.cards.find(`mid:${id} added:2`)).filter((cardId) => cardId > newestCard);
  }
}
