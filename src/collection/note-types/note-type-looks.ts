import { Injectable } from '@nestjs/common';
import { resume } from '@/content/clip';
import { lookTexts, ShownTexts } from '../shown-texts';
import type { Templates } from '../write/change';
import { NoteTypeReader, templatesOf } from './note-type-reader';

/** Shows a client a note type's CSS and templates, and remembers what it has seen. */
@Injectable()
export class NoteTypeLooks {
  constructor(
    private readonly types: NoteTypeReader,
    private readonly shown: ShownTexts,
  ) {}

  async styling(modelName: string, from: number): Promise<{ modelName: string; css: string }> {
    const { name, css } = await this.types.get(modelName);
    this.shown.rememberPage([{ texts: lookTexts(name, { css }), item: { css } }], from);
    return { modelName: name, css: resume(css, from) };
  }

  async templates(
    modelName: string,
    { offset, from }: { offset: number; from: number },
  ): Promise<{ modelName: string; templates: Templates }> {
    const { name, templates: all } = await this.types.get(modelName);
    const page = all.slice(offset);
    this.shown.rememberPage(
      page.map((item) => ({
        texts: lookTexts(name, { templates: templatesOf({ templates: [item] }) }),
        item,
      })),
      from,
    );
    const templates = page.map((one) => ({
      ...one,
      front: resume(one.front, from),
      back: resume(one.back, from),
    }));
    return { modelName: name, templates: templatesOf({ templates }) };
  }
}
