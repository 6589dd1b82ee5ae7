import { Injectable } from '@nestjs/common';
import { AnkiClient } from '@/anki/client';
import { cleanTags } from '@/content/tags';
import { DeckReader } from '../decks/deck-reader';
import { NoteTypeReader } from '../note-types/note-type-reader';
import { type Format, Formatter } from '../notes/formatter';
import { matchFields } from '../notes/note-checks';
import { Desktop } from './desktop';

interface Draft {
  deckName: string;
  modelName: string;
  fields: Record<string, string>;
  tags?: string[];
}

@Injectable()
export class AddWindow {
  constructor(
    private readonly anki: AnkiClient,
    private readonly desktop: Desktop,
    private readonly decks: DeckReader,
    private readonly types: NoteTypeReader,
  ) {}

  /** A draft may be incomplete, since the user finishes it. Only what Anki would drop is refused. */
  async fill(
    draft: Draft,
    format?: Format,
  ): Promise<{ deckName: string; modelName: string; converted?: string[] }> {
    await this.desktop.require();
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
