import { Injectable } from '@nestjs/common';
import type { z } from 'zod';
import { DeckPort } from '@/anki/ports/decks';
import { MediaPort } from '@/anki/ports/media';
import { checkFields, matchFields } from '@/anki/ports/note-checks';
import { type NamedNoteType, NoteTypePort } from '@/anki/ports/note-types';
import type { NoteContent } from '@/anki/ports/snapshots';
import type { Plan } from '@/changes/change';
import { attempt, Failure, failureAsValue } from '@/core/failure';
import { unique } from '@/core/lists';
import { memoize } from '@/core/memoize';
import { counted } from '@/core/numbers';
import { NeededDecks } from '@/features/decks/needed-decks';
import { MediaPlanner } from '@/features/media/media-planner';
import type { MediaChange } from '@/features/media/media.change';
import type { InputOf } from '@/features/schemas';
import { cleanTags } from '@/text/tags';
import { attach, type Attachment, filesIn } from './attachments';
import { ClozeSupport } from './cloze-support';
import { DuplicateFinder, type NoteToCheck } from './duplicate-finder';
import { Formatter } from './formatter';
import type { addNotesInput, DuplicatePolicy, newNote } from './note-adding.schemas';
import type { NoteAddition } from './note-addition.change';
import { checkOcclusion, checkPictureExists } from './occlusion-checks';
import type { TypedDraft } from './samples';

type NewNote = z.output<typeof newNote> & {
  /** Set by an import, which has already cleaned the tags and looked for duplicates. */
  prepared?: { tags: string[]; duplicateIds: number[] };
};

export type AdditionRequest = Omit<InputOf<typeof addNotesInput>, 'notes'> &
  DuplicatePolicy & { notes: NewNote[] };

/** A requested note is added, skipped as a duplicate, or refused. */
export type PlannedNote = NoteAddition | { duplicateOf: number | NoteAddition } | Failure;

export interface AdditionPlan extends Plan {
  deckName: string;
  modelName: string;
  /** One for each requested note. */
  items: PlannedNote[];
  /** The notes that are to be added. */
  added: TypedDraft[];
  converted?: string[];
}

interface Draft extends NoteToCheck {
  content: NoteContent;
  /** For previews and checks. It has only the fields that the request gave. */
  given: TypedDraft;
  media: MediaChange[];
}

/** Decides for each new note whether it is added, skipped or refused, before anything is written. */
@Injectable()
export class AdditionPlanner {
  constructor(
    private readonly decks: DeckPort,
    private readonly types: NoteTypePort,
    private readonly clozes: ClozeSupport,
    private readonly duplicates: DuplicateFinder,
    private readonly media: MediaPlanner,
    private readonly files: MediaPort,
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
    const deckNamed = memoize((name: string) => needed.nameFor(name, request.createDeck));
    const deckName = deckNamed(request.deckName);
    const modelName = typeNamed(request.modelName).name;
    const sharedTags = cleanTags(request.tags ?? []);

    const makeDraft = (note: NewNote, files: Attachment[] | Failure = []): Draft => {
      const deck = deckNamed(note.deckName ?? request.deckName);
      const type = typeNamed(note.modelName ?? request.modelName);
      const html = formatter.htmlFields(matchFields(note.fields, type));
      const { fields: texts, media } = attach(html, files, type, placements);
      const failure = checkOcclusion(texts, type) ?? checkFields(texts, type);
      if (failure) throw failure;

      const fields = Object.fromEntries(type.fields.map((name) => [name, texts.get(name) ?? '']));
      const tags = note.prepared?.tags ?? cleanTags([...sharedTags, ...(note.tags ?? [])]);
      const content = { deck, noteType: type.name, fields, tags };
      const given = { type, fields: texts, tags };
      const duplicateIds = note.prepared?.duplicateIds;
      return { type, deck, fields, given, media, content, duplicateIds };
    };
    const drafts = request.notes.map((note, index) =>
      attempt(() => makeDraft(note, attachments[index])),
    );
    await Promise.all(
      drafts.flatMap((item, index) =>
        item instanceof Failure || !item.type.isCloze
          ? []
          : this.checkCloze(item).then((failure) => (drafts[index] = failure ?? item)),
      ),
    );
    const valid = drafts.filter((item): item is Draft => !(item instanceof Failure));
    const [checks] = await Promise.all([
      this.duplicates.check(valid, request, tree),
      this.decks.refuseFiltered(tree, unique(valid.map(({ deck }) => deck))),
    ]);

    const isUnique = !request.allowDuplicate && !request.duplicateScopeOptions?.deckName;
    const uniqueIn = isUnique ? (request.duplicateScope ?? 'collection') : undefined;
    const additions = new Map<Draft | Failure, NoteAddition>();
    const skipped = new Map<Draft | Failure, PlannedNote>();
    // `twins` is the journal's key for the ids of the duplicates.
    for (const { note, duplicateIds: twins, repeats } of checks) {
      const duplicateOf = typeof repeats === 'object' ? additions.get(repeats) : repeats;
      const after = note.content;
      if (duplicateOf !== undefined) skipped.set(note, { duplicateOf });
      else additions.set(note, { kind: 'noteAddition', before: null, after, twins, uniqueIn });
    }
    const added = valid.filter((note) => additions.has(note));
    const newDecks = needed.changesFor(added.map(({ deck }) => deck));
    if (!request.createDeck) needed.warnOfNew(added.map(({ deck }) => deck));
    const files = unique(added.flatMap(({ media }) => media));
    return {
      summary: `Add ${counted(added.length, 'note')} to ${deckName}`,
      changes: [...newDecks, ...files, ...additions.values()],
      deckName,
      modelName,
      converted: formatter.converted,
      added: added.map(({ given }) => given),
      items: drafts.map((item) => additions.get(item) ?? skipped.get(item) ?? (item as Failure)),
    };
  }

  /** The checks that ask Anki. Only a cloze note can fail them. */
  private async checkCloze({ type, given, fields, media }: Draft): Promise<Failure | undefined> {
    const missing = await checkPictureExists(given.fields, type, media, this.files);
    return missing ?? this.clozes.check(type, fields);
  }

  /** Looks up every type that the request names. A missing type fails only the notes that use it. */
  private async noteTypesOf(request: AdditionRequest): Promise<(name: string) => NamedNoteType> {
    const names = unique([request, ...request.notes].flatMap(({ modelName }) => modelName ?? []));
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
