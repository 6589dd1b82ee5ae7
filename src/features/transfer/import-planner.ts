import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { DeckPort } from '@/anki/ports/decks';
import { fieldsOf, NotePort } from '@/anki/ports/notes';
import type { Change, Plan } from '@/changes/change';
import { noteTexts, ShownTexts } from '@/changes/shown-texts';
import { attempt, Failure, invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { listSome, unique } from '@/core/lists';
import { counted } from '@/core/numbers';
import { NeededDecks } from '@/features/decks/needed-decks';
import { AdditionPlanner } from '@/features/notes/addition-planner';
import { ClozeSupport } from '@/features/notes/cloze-support';
import type { NoteAddition } from '@/features/notes/note-addition.change';
import type { Problem, Row } from '@/text/note-files/parsed';
import {
  deckNamer,
  type ExistingNote,
  type ReadFile,
  type RowDraft,
  RowDrafts,
} from './row-drafts';
import { type Match, RowMatcher, type Scope } from './row-matcher';
import { planRepeat, planRowUpdate, planSkip, type RowPlan } from './row-plans';

export interface ImportPlan extends Plan {
  rowPlans: RowPlan[];
  problems: Problem[];
}

type Matched = [RowDraft, Match];

const noDeck = (): Failure => invalid('No deck is named for these notes.', 'Pass deckName.');

/** Decides for each row of a file whether it is added, updates a note, is skipped or is refused. */
@Injectable()
export class ImportPlanner {
  constructor(
    private readonly decks: DeckPort,
    private readonly notes: NotePort,
    private readonly drafts: RowDrafts,
    private readonly matcher: RowMatcher,
    private readonly additions: AdditionPlanner,
    private readonly clozes: ClozeSupport,
    private readonly shownTexts: ShownTexts,
  ) {}

  async plan(file: ReadFile): Promise<ImportPlan> {
    const { matches, problems, keepsGuids } = await this.match(file);
    const newRows = matches.filter(([, { notes, repeats }]) => !notes[0] && !repeats);
    const added = await this.planAdditions(newRows, file, keepsGuids);
    const clozeFailures = file.onDuplicate === 'update' ? await this.checkClozes(matches) : [];

    const rowPlans = new Map<RowDraft, RowPlan>();
    for (const [index, [draft, match]] of matches.entries()) {
      const rowPlan = attempt(() => {
        if (match.repeats) return planRepeat(draft, match.repeats, rowPlans.get(match.repeats));
        if (!match.notes[0]) return added.rowPlans.get(draft) ?? noDeck();
        if (file.onDuplicate !== 'update') return planSkip(draft, match, file);
        return clozeFailures[index] ?? this.planUpdate(draft, match, file);
      });
      const outcome = rowPlan instanceof Failure ? { failure: rowPlan } : rowPlan;
      rowPlans.set(draft, { line: draft.line, changes: [], ...outcome });
    }

    const written = [...rowPlans].filter(([, { changes }]) => changes.length > 0);
    const changes = written.flatMap(([, rowPlan]) => rowPlan.changes);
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
      rowPlans: [...rowPlans.values()],
      problems,
    };
  }

  /** For each row, a failure if it would add a kind of cloze that this Anki does not support. */
  private checkClozes(matches: Matched[]): Promise<(Failure | undefined)[]> {
    return Promise.all(
      matches.map(async ([{ type, fields }, { notes }]) => {
        const old = notes[0] && Object.fromEntries(fieldsOf(notes[0]));
        return old && this.clozes.check(type, fields, old);
      }),
    );
  }

  private async match(
    file: ReadFile,
  ): Promise<{ matches: Matched[]; problems: Problem[]; keepsGuids: boolean }> {
    const { parsed, request } = file;
    const [tree, idsByGuid] = await Promise.all([
      this.decks.tree(),
      this.notes.findByGuid(unique(parsed.rows.flatMap(({ guid }) => guid ?? []))),
    ]);
    if (!idsByGuid) {
      currentJob().warn(
        "The guids were not used, since AnkiConnect tells none and Anki's collection file cannot be read from here. Rows were matched by their first field.",
      );
    }
    // If the deck for the whole file cannot be made, the whole call fails.
    const deck = deckNamer(parsed, tree)(request.deckName ?? parsed.deck);
    if (deck !== undefined) new NeededDecks(tree).nameFor(deck, mayCreateDecks(file));

    const existing = await this.matcher.read(idsByGuid?.values() ?? [], tree);
    const findByGuid = ({ guid = '' }: Row): ExistingNote | undefined =>
      existing.get(idsByGuid?.get(guid) ?? 0);
    const { drafts, problems } = await this.drafts.of(file, tree, findByGuid);
    if (request.deckName && drafts.some((draft) => draft.deck !== deck)) {
      currentJob().warn(
        'Rows that name their own deck go there. To overrule them, pass columns with "skip" for it.',
      );
    }
    // `onDuplicate: "add"` copies a known note under a new guid. A file's `keep both` header skips it, as in Anki.
    for (const draft of request.onDuplicate === 'add' ? drafts : [])
      if (draft.existing) draft.guid = draft.existing = undefined;

    const matches = [...(await this.matcher.match(drafts, scopeOf(file), tree))];
    return { matches, problems, keepsGuids: !!idsByGuid };
  }

  private async planAdditions(
    newRows: Matched[],
    { request, parsed, onDuplicate }: ReadFile,
    keepsGuids: boolean,
  ): Promise<{ decks: Change[]; rowPlans: Map<RowDraft, Partial<RowPlan> | Failure> }> {
    const withDeck = newRows.filter(([{ deck }]) => deck !== undefined);
    const [[first] = []] = withDeck;
    if (!first && newRows.length === parsed.rows.length) throw noDeck();
    if (!first) return { decks: [], rowPlans: new Map() };

    const notes = withDeck.map(([{ type, fields, tags, deck }, { duplicateIds }]) => ({
      modelName: type.name,
      deckName: deck,
      fields,
      prepared: { tags, duplicateIds },
    }));
    const { items, changes } = await this.additions.plan(
      {
        ...{ deckName: first.deck ?? '', modelName: first.type.name, notes },
        ...{
          createDeck: mayCreateDecks({ request, onDuplicate }),
          format: 'html',
          allowDuplicate: true,
        },
      },
      [],
    );
    const hasGuids = withDeck.some(([{ guid }]) => guid);
    const mayRepeat = onDuplicate === 'add' || hasGuids;
    const contents = changes.flatMap((change) =>
      change.kind === 'noteAddition' ? change.after : [],
    );
    const guids = hasGuids || request.dryRun ? undefined : await this.notes.guidsForMany(contents);
    contents.forEach((content, index) => (content.guid = guids?.[index]));
    const rowPlans = new Map<RowDraft, Partial<RowPlan> | Failure>();
    const linesWithDuplicates: number[] = [];
    withDeck.forEach(([draft, { duplicateIds }], index) => {
      const addition = items[index] as NoteAddition | Failure;
      if (addition instanceof Failure) return rowPlans.set(draft, addition);
      // Either all notes of a write have a guid, or none.
      if (hasGuids && keepsGuids) addition.after.guid = draft.guid || randomUUID();
      if (duplicateIds.length > 0) linesWithDuplicates.push(draft.line);
      else if (!mayRepeat) addition.uniqueIn = 'deck';
      rowPlans.set(draft, { changes: [addition], note: addition.after });
    });
    if (onDuplicate !== 'add' && linesWithDuplicates.length > 0) {
      currentJob().warn(
        `These lines make new notes, although another note has the same first field: ${listSome(linesWithDuplicates)}. That note is in another deck, or belongs to another line.`,
      );
    }
    return { decks: changes.filter(({ kind }) => kind === 'deck'), rowPlans };
  }

  /** Refuses a row that would overwrite an edit made since the client read or exported the note. */
  private planUpdate(draft: RowDraft, match: Match, file: ReadFile): Partial<RowPlan> | Failure {
    const rowPlan = planRowUpdate(draft, match, file);
    const edit = rowPlan.changes?.find((change) => change.kind === 'fields');
    const texts = edit && noteTexts(edit.noteId, edit.before);
    return (texts && this.shownTexts.conflictOver(texts, file.request.dryRun)) ?? rowPlan;
  }
}

/** An update makes no deck unasked: if a row's deck was renamed, it would add the note again under the old name. */
function mayCreateDecks({
  request,
  onDuplicate,
}: Pick<ReadFile, 'request' | 'onDuplicate'>): boolean | undefined {
  return request.createDeck ?? (onDuplicate === 'update' ? false : undefined);
}

/** Decides whether a row can match a note in another deck. An update does not if the deck comes from the file. */
function scopeOf({ parsed, request, onDuplicate }: ReadFile): Scope {
  if (onDuplicate === 'add') return 'guid';
  const stated = parsed.anki?.matchScope;
  const isFilesDeck = request.deckName === undefined;
  return {
    looksInOtherDecks: ({ hasOwnDeck }) =>
      stated ? stated === 'collection' : onDuplicate === 'skip' || !(hasOwnDeck || isFilesDeck),
  };
}
