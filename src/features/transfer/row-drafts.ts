import { Injectable } from '@nestjs/common';
import type { NoteInfo, NoteType } from '@/anki/client/actions/replies';
import { deckKey, type DeckTree } from '@/anki/ports/deck-tree';
import type { NoteDraftOfType } from '@/anki/ports/notes';
import { attempt, Failure, failureAsValue, invalid } from '@/core/failure';
import { UserFiles } from '@/features/files/user-files';
import type { IncomingFile, MediaSource } from '@/features/media/media-intake';
import { MediaPlanner } from '@/features/media/media-planner';
import type { MediaChange } from '@/features/media/media.change';
import { attach, type Attachment, filesIn, loadAttachments } from '@/features/notes/attachments';
import type { Format, Formatter } from '@/features/notes/formatter';
import type { ParsedFile, Problem, Row } from '@/text/note-files/parsed';
import { cleanTags } from '@/text/tags';
import type { ImportRequest } from './note-import.schemas';
import type { MappedRow } from './row-mapper';

/** A parsed file, with the options of its import. */
export interface ReadFile {
  parsed: ParsedFile;
  request: ImportRequest;
  /** Set if the rows come from the files of this folder. */
  folder?: string;
  types: NoteType[];
  /** The type that the call names. */
  namedType?: NoteType;
  onDuplicate: NonNullable<ImportRequest['onDuplicate']>;
  format: Format;
  formatter: Formatter;
  load: (source: MediaSource) => Promise<IncomingFile>;
}

/** A note in the collection, with the home deck of each of its cards. */
export type ExistingNote = NoteInfo & { decks: string[] };

/** The note that a row describes. `fields` is HTML, and has only the fields that the row gives. */
export interface RowDraft extends NoteDraftOfType {
  line: number;
  /** The fields before they were converted. */
  typed: ReadonlyMap<string, string>;
  tags: string[];
  media: MediaChange[];
  deck?: string;
  /** The row names its own deck. Otherwise a note in a subdeck also matches. */
  hasOwnDeck: boolean;
  guid?: string;
  /** The note that has this guid. */
  existing?: ExistingNote;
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
    findByGuid: (row: Row) => ExistingNote | undefined,
  ): Promise<{ drafts: RowDraft[]; problems: Problem[] }> {
    const { mapRows } = await import('./row-mapper.js');
    const { mapped, problems } = mapRows(file, findByGuid);
    const drafts = (await this.ofMapped(mapped, file, tree)).flatMap((draft, index) => {
      if (!(draft instanceof Failure)) return draft;
      problems.push({ line: mapped[index]?.row.line ?? 0, reason: draft.explanation });
      return [];
    });
    return { drafts, problems };
  }

  /** For each row its note, or why it makes none. */
  async ofMapped(
    mapped: MappedRow[],
    file: ReadFile,
    tree: DeckTree,
  ): Promise<(RowDraft | Failure)[]> {
    const { parsed, request, formatter } = file;
    const attachments = await this.attachmentsOf(mapped, file);
    const placements = await this.media.place(filesIn(attachments));
    const deckNamed = deckNamer(parsed, tree);
    const sharedDeck = request.deckName ?? parsed.deck;
    const sharedTags = cleanTags([...(request.tags ?? []), ...(parsed.tags ?? [])]);

    return mapped.map(({ row, existing, type, fields: typed, tags }, index) =>
      attempt((): RowDraft => {
        const html = formatter.htmlFields(typed);
        const { fields, media } = attach(html, attachments[index] ?? [], type, placements);
        return {
          line: row.line,
          guid: row.guid,
          existing,
          type,
          typed,
          media,
          fields: Object.fromEntries(fields),
          deck: deckNamed(row.deck ?? sharedDeck),
          hasOwnDeck: row.deck !== undefined,
          tags: tags.length > 0 ? cleanTags([...sharedTags, ...tags]) : sharedTags,
        };
      }),
    );
  }

  private async attachmentsOf(
    mapped: MappedRow[],
    { parsed, request, folder, load }: ReadFile,
  ): Promise<(Attachment[] | Failure)[]> {
    if (parsed.format !== 'markdown') return [];
    const { LinkedFiles } = await import('./linked-files.js');
    const linked = new LinkedFiles(this.files, folder);
    return Promise.all(
      mapped.map(({ fields, path = request.path }) =>
        linked.resolve(fields, path).then((media) => loadAttachments(media, load), failureAsValue),
      ),
    );
  }
}

/** Returns a function that gives a deck's name in Anki. A new deck keeps the first spelling seen. */
export function deckNamer(
  { anki }: ParsedFile,
  tree: DeckTree,
): (name?: string) => string | undefined {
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
