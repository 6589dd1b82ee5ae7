import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { AnkiClient } from '@/anki/client/client';
import { DeckPort } from '@/anki/ports/decks';
import { matchFields } from '@/anki/ports/note-checks';
import { NoteTypePort } from '@/anki/ports/note-types';
import { WindowPort } from '@/anki/ports/window';
import { Formatter } from '@/features/notes/formatter';
import { type InputOf, out, type OutputOf, param } from '@/features/schemas';
import { cleanTags } from '@/text/tags';

export const addWindowInput = {
  note: z.object({
    deckName: param.name,
    modelName: param.name,
    fields: param.fields,
    tags: param.tags.optional(),
  }),
  format: param.format,
};
export const addWindowOutput = {
  deckName: z.string(),
  modelName: z.string(),
  converted: out.converted,
};

@Injectable()
export class AddWindow {
  constructor(
    private readonly anki: AnkiClient,
    private readonly window: WindowPort,
    private readonly decks: DeckPort,
    private readonly types: NoteTypePort,
  ) {}

  /** A draft may be incomplete, since the user finishes it. Refuses only input that Anki would drop. */
  async fill(request: InputOf<typeof addWindowInput>): Promise<OutputOf<typeof addWindowOutput>> {
    const { note: draft, format } = request;
    await this.window.require();
    const [tree, type] = await Promise.all([this.decks.tree(), this.types.get(draft.modelName)]);
    const names = { deckName: tree.get(draft.deckName).name, modelName: type.name };
    const formatter = await Formatter.of(format);
    const texts = [...matchFields(draft.fields, type)];
    const fields = Object.fromEntries(texts.map(([name, text]) => [name, formatter.html(text)]));
    const tags = cleanTags(draft.tags ?? []);
    await this.decks.refuseFiltered(tree, [names.deckName]);

    await this.anki.call('guiAddCards', { note: { ...names, fields, tags } });
    return { ...names, converted: formatter.converted };
  }
}
