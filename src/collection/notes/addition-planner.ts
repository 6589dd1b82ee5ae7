import { Injectable } from '@nestjs/common';
import { cleanTags } from '@/content/tags';
import { attempt, Failure, failureAsValue } from '@/core/failure';
import { unique } from '@/core/lists';
import { counted } from '@/core/numbers';
import { NeededDecks } from '../decks/deck-plans';
import { DeckReader } from '../decks/deck-reader';
import { MediaPlanner, type Placements } from '../media/media-planner';
import { MediaReader } from '../media/media-reader';
import { type NamedNoteType, NoteTypeReader } from '../note-types/note-type-reader';
import type { MediaChange, NoteAddition, NoteContent, Plan } from '../write/change';
import { attach, type Attachment, filesIn, type NoteMedia } from './attachments';
import { ClozeSupport } from './cloze-support';
import { type Candidate, type DuplicatePolicy, Duplicates } from './duplicates';
import { type Format, Formatter } from './formatter';
import { flawIn, matchFields } from './note-checks';
import { missingPicture, occlusionFlawIn } from './occlusion-checks';
import type { TypedDraft } from './samples';

export interface NewNote {
  fields: Record<string, string>;
  tags?: string[];
  deckName?: string;
  modelName?: string;
  media?: NoteMedia[];
  /** Given by a caller that has looked them up already. */
  twins?: number[];
}

export interface AdditionRequest extends DuplicatePolicy {
  deckName: string;
  modelName: string;
  tags?: string[];
  notes: NewNote[];
  format?: Format;
  createDeck?: boolean;
  dryRun?: boolean;
}

/** What becomes of one requested note. */
export type Intent = NoteAddition | { duplicateOf: number | NoteAddition; draft: Draft } | Failure;

export interface AdditionPlan extends Plan {
  deckName: string;
  modelName: string;
  intents: Intent[];
  /** The notes that are to be added. */
  added: TypedDraft[];
  converted?: string[];
}

export interface Draft extends Candidate {
  content: NoteContent;
  /** Only the fields that the request gave. */
  given: ReadonlyMap<string, string>;
  media: MediaChange[];
}

/** What was looked up for the whole request. */
interface Known {
  decks: NeededDecks;
  typeNamed: NoteTypes;
  placements: Placements;
  formatter: Formatter;
}

type NoteTypes = (name: string) => NamedNoteType;

/** Decides for each new note whether it is added, skipped or refused, before anything is written. */
@Injectable()
export class AdditionPlanner {
  constructor(
    private readonly decks: DeckReader,
    private readonly types: NoteTypeReader,
    private readonly clozes: ClozeSupport,
    private readonly duplicates: Duplicates,
    private readonly media: MediaPlanner,
    private readonly files: MediaReader,
  ) {}

  /** `attachments` has an entry for each note. */
  async plan(
    request: AdditionRequest,
    attachments: (Attachment[] | Failure)[],
  ): Promise<AdditionPlan> {
    const [tree, typeNamed, placements, formatter] = await Promise.all([
      this.decks.tree(),
      this.noteTypesOf(request),
      this.media.place(filesIn(attachments)),
      Formatter.of(request.format),
    ]);
    const needed = new NeededDecks(tree);
    const deckName = needed.nameFor(request.deckName, request.createDeck ?? false);
    const modelName = typeNamed(request.modelName).name;
    const shared = { ...request, tags: cleanTags(request.tags ?? []) };

    const known = { decks: needed, typeNamed, placements, formatter };
    const drafts = await Promise.all(
      request.notes.map(async (note, index) => {
        const item = attempt(() => draft(note, attachments[index] ?? [], shared, known));
        // Both checks are for cloze types, and an import has many notes.
        if (item instanceof Failure || !item.type.isCloze) return item;
        return (
          (await missingPicture(item.given, item.type, item.media, this.files)) ??
          (await this.clozes.flawIn(item.type, item.fields)) ??
          item
        );
      }),
    );
    const sound = drafts.filter((item): item is Draft => !(item instanceof Failure));
    const [verdicts] = await Promise.all([
      this.duplicates.check(sound, request, tree),
      this.decks.refuseFiltered(tree, unique(sound.map(({ deck }) => deck))),
    ]);

    const isUnique = !request.allowDuplicate && !request.duplicateScopeOptions?.deckName;
    const uniqueIn = isUnique ? (request.duplicateScope ?? 'collection') : undefined;
    const additions = new Map<Draft, NoteAddition>();
    const decided = new Map<Draft | Failure, Intent>();
    for (const { candidate, twins, repeats } of verdicts) {
      const duplicateOf = typeof repeats === 'object' ? additions.get(repeats) : repeats;
      const addition = {
        kind: 'noteAddition',
        before: null,
        after: candidate.content,
        twins,
        uniqueIn,
      } as const;
      if (duplicateOf === undefined) additions.set(candidate, addition);
      decided.set(
        candidate,
        duplicateOf === undefined ? addition : { duplicateOf, draft: candidate },
      );
    }
    const newDecks = needed.changesFor([...additions.keys()].map(({ deck }) => deck));
    const files = unique([...additions.keys()].flatMap(({ media }) => media));
    return {
      summary: `Add ${counted(additions.size, 'note')} to ${deckName}`,
      changes: [...newDecks, ...files, ...additions.values()],
      deckName,
      modelName,
      converted: formatter.converted,
      added: [...additions.keys()].map(({ type, given, content }) => ({
        type,
        fields: given,
        tags: content.tags,
      })),
      intents: drafts.map((item) => decided.get(item) ?? (item as Failure)),
    };
  }

  /** Looks up every type that the request names. One that is missing fails when it is used. */
  private async noteTypesOf({ modelName, notes }: AdditionRequest): Promise<NoteTypes> {
    const names = unique([modelName, ...notes.flatMap((note) => note.modelName ?? [])]);
    const types = await Promise.all(
      names.map((name) => this.types.get(name).catch(failureAsValue)),
    );
    return (name) => {
      const type = types[names.indexOf(name)] as NamedNoteType | Failure;
      if (type instanceof Failure) throw type;
      return type;
    };
  }
}

function draft(
  note: NewNote,
  attachments: Attachment[] | Failure,
  request: AdditionRequest,
  { decks, typeNamed, placements, formatter }: Known,
): Draft {
  const deck = decks.nameFor(note.deckName ?? request.deckName, request.createDeck ?? false);
  const type = typeNamed(note.modelName ?? request.modelName);
  const texts = [...matchFields(note.fields, type)];
  const html = new Map(texts.map(([name, text]) => [name, formatter.html(text)]));
  const { fields: given, media } = attach(html, attachments, type, placements);
  const flaw = occlusionFlawIn(given, type) ?? flawIn(given, type);
  if (flaw) throw flaw;

  const fields = Object.fromEntries(type.fields.map((name) => [name, given.get(name) ?? '']));
  const tags = cleanTags([...(request.tags ?? []), ...(note.tags ?? [])]);
  const content = { deck, noteType: type.name, fields, tags };
  return { type, deck, fields, given, media, content, twins: note.twins };
}
