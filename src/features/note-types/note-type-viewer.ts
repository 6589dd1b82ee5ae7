import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { NoteTypePort } from '@/anki/ports/note-types';
import { findByShape, STOCK_TYPES } from '@/anki/ports/stock-note-types';
import { ShownTexts } from '@/changes/shown-texts';
import { pageOf } from '@/core/lists';
import { type InputOf, out, type OutputOf, param } from '@/features/schemas';
import { textFrom } from '@/text/clip';
import { templatesOf, templateTexts } from './templates';

const stockName = out.text.nullable();

export const modelNamesInput = { limit: param.limit(100, 1000), offset: param.offset };
export const modelNamesOutput = {
  modelNames: out.names,
  total: out.number,
  hasMore: out.flag,
  commonTypes: z.object({ basic: stockName, basicReversed: stockName, cloze: stockName }),
  fields: z.record(out.text, out.names),
};

export const modelTemplatesInput = {
  modelName: param.name,
  offset: param.offset,
  from: param.from,
};
export const modelTemplatesOutput = {
  modelName: out.text,
  templates: z.record(out.text, z.object({ Front: out.text, Back: out.text })),
};

/** Reads note types, and records which CSS and templates the client has seen. */
@Injectable()
export class NoteTypeViewer {
  constructor(
    private readonly types: NoteTypePort,
    private readonly shownTexts: ShownTexts,
  ) {}

  async list(request: InputOf<typeof modelNamesInput>): Promise<OutputOf<typeof modelNamesOutput>> {
    const types = await this.types.all();
    const { page, hasMore } = pageOf(types, request);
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

  async styling(modelName: string, from: number): Promise<{ modelName: string; css: string }> {
    const { name, css } = await this.types.get(modelName);
    this.shownTexts.rememberPage([{ texts: templateTexts(name, { css }), item: { css } }], from);
    return { modelName: name, css: textFrom(css, from) };
  }

  async templates(
    request: InputOf<typeof modelTemplatesInput>,
  ): Promise<OutputOf<typeof modelTemplatesOutput>> {
    const { modelName, offset, from } = request;
    const { name, templates: all } = await this.types.get(modelName);
    const page = all.slice(offset);
    this.shownTexts.rememberPage(
      page.map((item) => ({
        texts: templateTexts(name, { templates: templatesOf({ templates: [item] }) }),
        item,
      })),
      from,
    );
    const templates = page.map((one) => ({
      ...one,
      front: textFrom(one.front, from),
      back: textFrom(one.back, from),
    }));
    return { modelName: name, templates: templatesOf({ templates }) };
  }
}
