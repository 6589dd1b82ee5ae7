import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import type { Sides } from '@/anki/actions/note-types';
import { AnkiClient } from '@/anki/client';
import type { NoteType } from '@/anki/replies';
import { matchName, suggest } from '@/content/names';
import { Failure, ignoring } from '@/core/failure';
import { pageOf, type Paging, unique } from '@/core/lists';
import type { Look, Templates } from '../write/change';
import { findByShape, STOCK_TYPES, stockTypeNamed } from './stock';

export interface NamedNoteType extends NoteType {
  /** The English field names, when an English stock name led to a translated type. */
  fieldAliases?: string[];
}

interface NoteTypeList {
  modelNames: string[];
  total: number;
  hasMore: boolean;
  commonTypes: Record<'basic' | 'basicReversed' | 'cloze', string | null>;
  fields: Record<string, string[]>;
}

@Injectable()
export class NoteTypeReader {
  constructor(private readonly anki: AnkiClient) {}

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
    const types =
      modelNames.length > 0 ? await this.anki.call('findModelsByName', { modelNames }) : [];
    return ({ modelName }) => types[modelNames.indexOf(modelName)] as NoteType;
  }

  async list(paging: Paging): Promise<NoteTypeList> {
    const types = await this.all();
    const { page, hasMore } = pageOf(types, paging);
    const common = (kind: keyof typeof STOCK_TYPES): string | null =>
      findByShape(STOCK_TYPES[kind], types)?.name ?? null;
    return {
      modelNames: page.map(({ name }) => name),
      total: types.length,
      hasMore,
      commonTypes: {
        basic: common('basic'),
        basicReversed: common('basicReversed'),
        cloze: common('cloze'),
      },
      fields: Object.fromEntries(page.map(({ name, fields }) => [name, fields])),
    };
  }

  names(): Promise<string[]> {
    return this.anki.call('modelNames');
  }

  async all(): Promise<NoteType[]> {
    return this.anki.call('findModelsByName', { modelNames: await this.names() });
  }
}

export function templatesOf({ templates }: Pick<NoteType, 'templates'>): Record<string, Sides> {
  return Object.fromEntries(
    templates.map(({ name, front, back }) => [name, { Front: front, Back: back }]),
  );
}

export function withTemplates(type: NoteType, sides: Record<string, Sides>): NoteType {
  const templates = type.templates.map((template) => {
    const { Front: front = template.front, Back: back = template.back } =
      sides[template.name] ?? {};
    return { ...template, front, back };
  });
  return { ...type, templates };
}

/** The note type's own CSS, or those of its templates that a look names. Nothing if one is missing. */
export function lookLike(look: Look, type: NoteType): Look | undefined {
  return 'css' in look ? { css: type.css } : templatesLike(look.templates, templatesOf(type));
}

export function templatesLike(named: Templates, all: Templates): Look | undefined {
  const held = Object.entries(all).filter(([name]) => name in named);
  return held.length === Object.keys(named).length
    ? { templates: Object.fromEntries(held) }
    : undefined;
}

export function hasLook(type: NoteType, look: Look): boolean {
  return isDeepStrictEqual(lookLike(look, type), look);
}
