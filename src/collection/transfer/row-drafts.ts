import { Injectable } from '@nestjs/common';
import type { NoteType } from '@/anki/replies';
import type { Parsed, Problem, Row } from '@/content/note-files/parsed';
import { cleanTags } from '@/content/tags';
import { attempt, Failure, failureAsValue, invalid } from '@/core/failure';
import { deckKey, type DeckTree } from '../decks/deck-tree';
import type { IncomingFile, MediaSource } from '../media/media-intake';
import { MediaPlanner } from '../media/media-planner';
import { attach, type Attachment, filesIn, loadAttachments } from '../notes/attachments';
import type { Format, Formatter } from '../notes/formatter';
import { UserFiles } from '../outside/user-files';
import type { MediaChange } from '../write/change';
import type { ImportRequest } from './import-request';
import type { MappedRow } from './row-mapper';
import type { Candidate, HeldNote } from './row-matcher';

/** A file that was read, and what the call says of it. */
export interface ReadFile {
  parsed: Parsed;
  request: ImportRequest;
  types: NoteType[];
  /** The type that the call names. */
  namedType?: NoteType;
  onDuplicate: NonNullable<ImportRequest['onDuplicate']>;
  format: Format;
  formatter: Formatter;
  load: (source: MediaSource) => Promise<IncomingFile>;
}

export interface RowDraft extends Candidate {
  /** The fields before they were converted. */
  typed: ReadonlyMap<string, string>;
  tags: string[];
  media: MediaChange[];
}

/** Makes a note of each row: its type, deck, tags, and fields as HTML with their media. */
@Injectable()
export class RowDrafts {
  constructor(
    private readonly files: UserFiles,
    private readonly media: MediaPlanner,
  ) {}

  async of(
    file: ReadFile,
    tree: DeckTree,
    heldFor: (row: Row) => HeldNote | undefined,
  ): Promise<{ drafts: RowDraft[]; problems: Problem[] }> {
    const { parsed, request, formatter } = file;
    const { mapRows } = await import('./row-mapper.js');
    const { mapped, problems } = mapRows(file, heldFor);
    const attachments = await this.attachmentsOf(mapped, file);
    const placements = await this.media.place(filesIn(attachments));
    const deckNamed = deckNamer(parsed, tree);
    const sharedDeck = request.deckName ?? parsed.deck;
    const sharedTags = cleanTags([...(request.tags ?? []), ...(parsed.tags ?? [])]);

    const drafts = mapped.flatMap(({ row, type, fields: typed, tags }, index) => {
      const draft = attempt((): RowDraft => {
        const html = new Map<string, string>();
        for (const [name, text] of typed) html.set(name, formatter.html(text));
        const files = attachments[index];
        const { fields, media } = files
          ? attach(html, files, type, placements)
          : { fields: html, media: [] };
        return {
          line: row.line,
          guid: row.guid,
          held: heldFor(row),
          type,
          typed,
          media,
          fields: Object.fromEntries(fields),
          deck: deckNamed(row.deck ?? sharedDeck),
          hasOwnDeck: row.deck !== undefined,
          tags: tags.length > 0 ? cleanTags([...sharedTags, ...tags]) : sharedTags,
        };
      });
      if (!(draft instanceof Failure)) return draft;
      problems.push({ line: row.line, reason: draft.explanation });
      return [];
    });
    return { drafts, problems };
  }

  private async attachmentsOf(
    mapped: MappedRow[],
    { parsed, request, load }: ReadFile,
  ): Promise<(Attachment[] | Failure)[]> {
    if (parsed.format !== 'markdown') return [];
    const { LinkedFiles } = await import('./linked-files.js');
    const linked = new LinkedFiles(this.files, request.path);
    return Promise.all(
      mapped.map(({ fields }) =>
        linked.resolve(fields).then((media) => loadAttachments(media, load), failureAsValue),
      ),
    );
  }
}

/** Gives a deck's stored name, or one spelling for each deck that is yet to be made. */
export function deckNamer({ anki }: Parsed, tree: DeckTree): (name?: string) => string | undefined {
  const byId = new Map(anki ? tree.all.map(({ id, name }) => [String(id), name]) : []);
  const byKey = new Map(tree.all.map(({ name }) => [deckKey(name), name]));
  const byName = new Map<string, string>();
  return (name) => {
    if (name === undefined) return undefined;
    const known = byId.get(name) ?? byName.get(name) ?? byKey.get(deckKey(name));
    if (known === undefined && anki && /^\d{13}$/.test(name))
      throw invalid(`There is no deck with the id ${name}.`, 'Name the deck, or pass deckName.');
    if (known === undefined) byKey.set(deckKey(name), name);
    byName.set(name, known ?? name);
    return known ?? name;
  };
}
