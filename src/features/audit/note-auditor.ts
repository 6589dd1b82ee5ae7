import { Injectable } from '@nestjs/common';
import type { NoteType } from '@/anki/client/actions/replies';
import { AuditPort, type StoredNote } from '@/anki/ports/audit';
import { CardPort } from '@/anki/ports/cards';
import { DeckPort } from '@/anki/ports/decks';
import { MediaPort } from '@/anki/ports/media';
import { NoteTypePort } from '@/anki/ports/note-types';
import { NotePort } from '@/anki/ports/notes';
import { fieldTexts, ShownTexts } from '@/changes/shown-texts';
import { chunksOf } from '@/core/chunks';
import { currentJob } from '@/core/job';
import { ascending, listSome, unique } from '@/core/lists';
import { memoize } from '@/core/memoize';
import { explainNoMatch } from '@/features/selection/search-hints';
import { inDecks } from '@/text/search';
import { type AuditRequest, type AuditResult, type Check, CHECKS } from './audit.schemas';
import { type AuditedNote, auditedNote, type Question } from './audited-note';
import { confusable, leeches, OFTEN_FAILED } from './failed-cards';
import { brokenCloze, emptyCards, rawMarkup } from './field-checks';
import type { Finding } from './finding';
import { layoutOf } from './layout';
import { checkMedia, type MediaReport, type Use } from './media-check';
import { filesNeededBy, MAY_NAME_FILES } from './media-references';
import type { Audit } from './report';
import { conflictsIn, SameFronts } from './same-question';
import { subjectSplitter } from './subjects';
import { answerInQuestion, tooLong } from './wording-checks';

/** The checks that look at one note at a time. */
const NOTE_CHECKS: Partial<Record<Check, (note: AuditedNote) => Finding | undefined>> = {
  emptyCards,
  brokenCloze,
  rawMarkup,
  answerInQuestion,
  tooLong,
};

/** The selected notes, and what is needed to read them. */
interface Selection {
  search: string;
  noteIds: number[];
  types: NoteType[];
  /** Of the selected cards that were often failed. */
  lapses: Map<number, number>;
  /** Undefined for a note whose type was made or renamed during the audit. */
  audited(note: StoredNote): AuditedNote | undefined;
  usesOf(note: StoredNote): Use[];
}

/** Reads each selected note once, and keeps only what the checks across notes need. */
@Injectable()
export class NoteAuditor {
  constructor(
    private readonly reader: AuditPort,
    private readonly notes: NotePort,
    private readonly cards: CardPort,
    private readonly decks: DeckPort,
    private readonly types: NoteTypePort,
    private readonly media: MediaPort,
    private readonly shownTexts: ShownTexts,
  ) {}

  async audit(request: AuditRequest): Promise<Audit> {
    const checks = CHECKS.filter((check) => request.checks?.includes(check) ?? true);
    const findings = new Map(checks.map((check): [Check, Finding[]] => [check, []]));
    const selection = await this.select(request);
    const { noteIds, lapses } = selection;

    const [fronts, failed, uses] = [new SameFronts(), [] as AuditedNote[], [] as Use[]];
    await this.forEach(noteIds, (stored) => {
      if (findings.has('missingMedia')) for (const use of selection.usesOf(stored)) uses.push(use);
      const note = selection.audited(stored);
      if (!note) return;
      for (const [check, found] of findings) {
        const finding = NOTE_CHECKS[check]?.(note);
        if (finding) found.push(finding);
      }
      if (findings.has('sameQuestion')) for (const question of note.questions) fronts.add(question);
      if (note.cards.some((cardId) => lapses.has(cardId))) failed.push(note);
    });

    if (findings.has('leeches')) findings.set('leeches', leeches(failed, lapses));
    if (findings.has('confusable')) {
      const questions = failed.flatMap((note) =>
        note.questions.filter(({ cardId }) => lapses.has(cardId)),
      );
      findings.set('confusable', confusable(questions, await this.splitterFor(questions)));
    }
    if (findings.has('sameQuestion'))
      findings.set('sameQuestion', await this.sameQuestions(fronts, selection));
    const media = findings.has('missingMedia') ? await this.checkMedia(uses, selection) : undefined;
    if (media) findings.set('missingMedia', media.findings);

    const hint = noteIds.length === 0 ? await this.whyNone(request) : undefined;
    return { notesChecked: noteIds.length, findings, media, hint };
  }

  /** So that a fix does not overwrite an edit that is made in Anki after this result. */
  async remember(result: AuditResult): Promise<AuditResult> {
    const listed = unique(Object.values(result.checks).flatMap(({ noteIds }) => noteIds));
    for (const note of (await this.notes.read(listed)).values())
      this.shownTexts.rememberIfNew(fieldTexts(note));
    return result;
  }

  private async select({ deck, query = '' }: AuditRequest): Promise<Selection> {
    const inDeck = deck === undefined ? '' : inDecks((await this.decks.tree()).family(deck));
    const search = `${inDeck} ${query.trim() && `(${query})`}`.trim();
    // One after the other, since the user's search may be slow.
    const noteIds = await this.notes.find(search);
    const ords = await this.reader.ords(await this.cards.find(search));
    const [types, failed] = await Promise.all([this.types.all(), this.cards.find(OFTEN_FAILED)]);
    const [svgIds, lapses] = await Promise.all([
      this.reader.typesWithSvgLatex(types.map(({ id }) => id)),
      this.reader.lapses(failed.filter((cardId) => ords.has(cardId))),
    ]);
    const withSvg = new Set(types.filter(({ id }) => svgIds.has(id)).map(({ name }) => name));
    const layoutFor = memoize((name) => {
      const type = types.find((one) => one.name === name);
      return type && layoutOf(type);
    });
    return {
      search,
      noteIds,
      types,
      lapses,
      audited(note) {
        const layout = layoutFor(note.modelName);
        return layout && auditedNote(note, layout, ords);
      },
      usesOf: ({ noteId, fields, modelName }) =>
        filesNeededBy(fields, withSvg.has(modelName)).map((name) => [noteId, name]),
    };
  }

  private async forEach(ids: number[], visit: (note: StoredNote) => void): Promise<void> {
    for (const chunk of chunksOf(ids, { first: 1000, label: 'Checking notes' }))
      for (const note of await this.reader.notes(chunk)) visit(note);
  }

  private async sameQuestions(fronts: SameFronts, selection: Selection): Promise<Finding[]> {
    const questions: Question[] = [];
    await this.forEach(ascending([...fronts.noteIds]), (note) =>
      questions.push(...(selection.audited(note)?.questions ?? [])),
    );
    const groups = fronts.groups(questions);
    return groups.flatMap(await this.splitterFor(groups.flat())).flatMap(conflictsIn);
  }

  private async splitterFor(questions: Question[]): Promise<(like: Question[]) => Question[][]> {
    if (questions.length < 2) return (like) => [like];
    const cardIds = questions.map(({ cardId }) => cardId);
    const homes = await this.cards.homes(cardIds, await this.decks.tree());
    return subjectSplitter((cardId) => homes.get(cardId) ?? '');
  }

  private async checkMedia(uses: Use[], selection: Selection): Promise<MediaReport> {
    const report = await checkMedia(this.media, uses, async () => {
      const selected = new Set(selection.noteIds);
      const all = selection.search ? await this.notes.find('') : [];
      const others = all.filter((noteId) => !selected.has(noteId));
      const found: Use[] = [];
      await this.forEach([...(await this.notes.among(others, MAY_NAME_FILES))], (note) =>
        found.push(...selection.usesOf(note)),
      );
      return found;
    });
    warnOfTemplateFiles(report.unused, selection.types);
    return report;
  }

  private async whyNone({ query = '' }: AuditRequest): Promise<string> {
    return (await explainNoMatch(query, this.decks)) ?? 'No note is selected, so none was checked.';
  }
}

function warnOfTemplateFiles(unused: string[], types: NoteType[]): void {
  const texts = types.flatMap(({ css, templates }) => [
    css,
    ...templates.map((t) => t.front + t.back),
  ]);
  const named = new Set(texts.flatMap((text) => text.split(/["'()[\]<>=:\n]/)));
  const needed = unused.filter((name) => named.has(name));
  if (needed.length === 0) return;
  currentJob().warn(
    `Anki counts these as unused, but a note type names them, so keep them: ${listSome(needed)}.`,
  );
}
