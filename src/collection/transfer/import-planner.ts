import { Injectable } from '@nestjs/common';
import type { Problem, Row } from '@/content/note-files/parsed';
import { attempt, Failure, invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { listSome, unique } from '@/core/lists';
import { counted } from '@/core/numbers';
import { NeededDecks } from '../decks/deck-plans';
import { DeckReader } from '../decks/deck-reader';
import { AdditionPlanner } from '../notes/addition-planner';
import { ClozeSupport } from '../notes/cloze-support';
import { fieldsOf } from '../notes/note-reader';
import { noteTexts, ShownTexts } from '../shown-texts';
import type { Change, NoteAddition, Plan } from '../write/change';
import { NoteGuids } from './note-guids';
import { deckNamer, type ReadFile, type RowDraft, RowDrafts } from './row-drafts';
import { type Fate, repetition, skip, update } from './row-fates';
import { type HeldNote, type Match, RowMatcher, type Scope } from './row-matcher';

export interface ImportPlan extends Plan {
  fates: Fate[];
  problems: Problem[];
}

type Matched = [RowDraft, Match<RowDraft>];

const noDeck = (): Failure => invalid('No deck is named for these notes.', 'Pass deckName.');

/** Decides for each row of a file whether it is added, updates a note, is skipped or is refused. */
@Injectable()
export class ImportPlanner {
  constructor(
    private readonly decks: DeckReader,
    private readonly guids: NoteGuids,
    private readonly drafts: RowDrafts,
    private readonly matcher: RowMatcher,
    private readonly additions: AdditionPlanner,
    private readonly clozes: ClozeSupport,
    private readonly shown: ShownTexts,
  ) {}

  async plan(file: ReadFile): Promise<ImportPlan> {
    const { matches, problems, keepsGuids } = await this.match(file);
    const fresh = matches.filter(([, { notes, repeats }]) => !notes[0] && !repeats);
    const added = await this.planAdditions(fresh, file, keepsGuids);
    const unreadClozes = file.onDuplicate === 'update' ? await this.unreadClozes(matches) : [];

    const fates = new Map<RowDraft, Fate>();
    for (const [index, [draft, match]] of matches.entries()) {
      const fate = attempt(() => {
        if (match.repeats) return repetition(draft, match.repeats, fates.get(match.repeats));
        if (!match.notes[0]) return added.fates.get(draft) ?? noDeck();
        if (file.onDuplicate !== 'update') return skip(draft, match, file);
        return unreadClozes[index] ?? this.unlessEditedSince(update(draft, match, file), file);
      });
      const outcome = fate instanceof Failure ? { failure: fate } : fate;
      fates.set(draft, { line: draft.line, changes: [], ...outcome });
    }

    const written = [...fates].filter(([, { changes }]) => changes.length > 0);
    const changes = written.flatMap(([, fate]) => fate.changes);
    const decks = unique(written.flatMap(([, { note }]) => note?.deck ?? []));
    return {
      summary: `Import ${counted(written.length, 'note')} into ${listSome(decks, 3)}`,
      changes: [
        ...added.decks,
        ...unique(written.flatMap(([{ media }]) => media)),
        ...['noteAddition', 'fields', 'tags'].flatMap((kind) =>
          changes.filter((change) => change.kind === kind),
        ),
      ],
      fates: [...fates.values()],
      problems,
    };
  }

  /** For each row, a cloze that it would bring into its note, and that this Anki does not read. */
  private unreadClozes(matches: Matched[]): Promise<(Failure | undefined)[]> {
    return Promise.all(
      matches.map(
        async ([
          { type, fields },
          {
            notes: [note],
          },
        ]) => note && this.clozes.flawIn(type, fields, Object.fromEntries(fieldsOf(note))),
      ),
    );
  }

  private async match(
    file: ReadFile,
  ): Promise<{ matches: Matched[]; problems: Problem[]; keepsGuids: boolean }> {
    const { parsed, request } = file;
    const [tree, idsByGuid] = await Promise.all([
      this.decks.tree(),
      this.guids.find(unique(parsed.rows.flatMap(({ guid }) => guid ?? []))),
    ]);
    if (!idsByGuid) {
      currentJob().warn(
        "The guids were not used, since AnkiConnect tells none and Anki's collection file cannot be read from here. Rows were matched by their first field.",
      );
    }
    // A slip in the name of the one deck refuses the whole call.
    const deck = deckNamer(parsed, tree)(request.deckName ?? parsed.deck);
    if (deck !== undefined) new NeededDecks(tree).nameFor(deck, request.createDeck ?? false);

    const held = await this.matcher.read(idsByGuid?.values() ?? [], tree);
    const heldFor = ({ guid = '' }: Row): HeldNote | undefined =>
      held.get(idsByGuid?.get(guid) ?? 0);
    const { drafts, problems } = await this.drafts.of(file, tree, heldFor);
    if (request.deckName && drafts.some((draft) => draft.deck !== deck)) {
      currentJob().warn(
        'Rows that name their own deck go there. To overrule them, pass columns with "skip" for it.',
      );
    }
    // The call asks for a copy, which gets a guid of its own. Anki's `keep both` skips a known guid.
    for (const draft of request.onDuplicate === 'add' ? drafts : [])
      if (draft.held) draft.guid = draft.held = undefined;

    const matches = [...(await this.matcher.match(drafts, scopeOf(file), tree))];
    return { matches, problems, keepsGuids: !!idsByGuid };
  }

  private async planAdditions(
    fresh: Matched[],
    { request, parsed, onDuplicate }: ReadFile,
    keepsGuids: boolean,
  ): Promise<{ decks: Change[]; fates: Map<RowDraft, Partial<Fate> | Failure> }> {
    const placed = fresh.filter(([{ deck }]) => deck !== undefined);
    const [[first] = []] = placed;
    if (!first && fresh.length === parsed.rows.length) throw noDeck();
    if (!first) return { decks: [], fates: new Map() };

    const notes = placed.map(([{ type, fields, tags, deck }, { twins }]) => ({
      modelName: type.name,
      deckName: deck,
      fields,
      tags,
      twins,
    }));
    const { intents, changes } = await this.additions.plan(
      {
        ...{ deckName: first.deck ?? '', modelName: first.type.name, notes },
        ...{ createDeck: request.createDeck, format: 'html', allowDuplicate: true },
      },
      [],
    );
    const mayRepeat = onDuplicate === 'add' || placed.some(([{ guid }]) => guid);
    const fates = new Map<RowDraft, Partial<Fate> | Failure>();
    const besideTwins: number[] = [];
    placed.forEach(([draft, { twins }], index) => {
      const addition = intents[index] as NoteAddition | Failure;
      if (addition instanceof Failure) return fates.set(draft, addition);
      if (draft.guid && keepsGuids) addition.after.guid = draft.guid;
      if (twins.length > 0) besideTwins.push(draft.line);
      else if (!mayRepeat) addition.uniqueIn = 'deck';
      fates.set(draft, { changes: [addition], note: addition.after });
    });
    if (onDuplicate !== 'add' && besideTwins.length > 0) {
      currentJob().warn(
        `These lines make new notes, although another note has the same first field: ${listSome(besideTwins)}. That note is in another deck, or belongs to another line.`,
      );
    }
    return { decks: changes.filter(({ kind }) => kind === 'deck'), fates };
  }

  /** A file that was made from what the client read or exported must not replace a later edit. */
  private unlessEditedSince(fate: Partial<Fate>, { request }: ReadFile): Partial<Fate> | Failure {
    const edit = fate.changes?.find((change) => change.kind === 'fields');
    const texts = edit && noteTexts(edit.noteId, edit.before);
    return (texts && this.shown.conflictOver(texts, request.dryRun)) ?? fate;
  }
}

/** A row to be updated is new if the deck that the file gives it lacks it. With only `deckName`, that is in doubt. */
function scopeOf({ parsed, request, onDuplicate }: ReadFile): Scope<RowDraft> {
  if (onDuplicate === 'add') return 'guid';
  const stated = parsed.anki?.matchScope;
  const isFilesDeck = request.deckName === undefined;
  return {
    looksInOtherDecks: ({ hasOwnDeck }) =>
      stated ? stated === 'collection' : onDuplicate === 'skip' || !(hasOwnDeck || isFilesDeck),
  };
}
