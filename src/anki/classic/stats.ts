import { chunksOf, inChunks } from '@/core/chunks';
import type { AnkiDay } from '../ports/anki-day';
import { fieldsOf } from '../ports/notes';
import {
  type CardTally,
  type Edges,
  type FieldChoice,
  HARDEST,
  type NoteField,
  type ReviewGroup,
  StatsPort,
  type StatsScope,
  type StudyTally,
} from '../ports/stats';
import { CardRanker } from './card-ranker';
import { ReadReviews } from './stats/read-reviews';
import { sampleTagged } from './stats/sampled-tags';
import { SearchedCards } from './stats/searched-cards';
import { FEW_NOTES, StoredNotes } from './stored-notes';

const DAYS_AT_ONCE = 60;
const READING_NOTES = { first: 2000, label: 'Reading notes' };

/**
 * A copy of the collection's file is exact and quick, but Anki must be on this computer. The same path
 * on Anki's computer may lead to another copy than it does here, so each read is compared with Anki.
 */
export class ClassicStats extends StatsPort {
  private readonly stored = new StoredNotes(this.anki);

  async study(scope: StatsScope, today: AnkiDay, days: number): Promise<StudyTally> {
    const stored = await this.studyFromFile(scope, today, days);
    if (stored) return stored;
    // The reads run one after another, to keep each freeze of Anki short.
    const { query } = scope;
    const ahead = Array.from({ length: days }, (_, day) => `${query} prop:due=${day}`);
    const due = await this.ports.cards.count([`${query} prop:due<0`, ...ahead]);
    return {
      logRows: await this.logRows(scope, today, days),
      earlierDayOff: () => this.lastDayOff(scope, days),
      due: due.map((count, at) => [at - 1, count]),
      hardest: await this.hardest(scope),
      tagged: await sampleTagged(this.ports, scope, today, days),
    };
  }

  async fieldOfEach(noteIds: number[], choose: FieldChoice): Promise<NoteField[]> {
    const stored = noteIds.length > FEW_NOTES && (await this.fieldsFromFile(noteIds, choose));
    if (stored) return stored;
    return inChunks(noteIds, READING_NOTES, async (chunk) =>
      [...(await this.ports.notes.read(chunk)).values()].map((note): NoteField => {
        const fields = fieldsOf(note);
        return [note.noteId, [...fields.values()][choose([...fields.keys()])] ?? ''];
      }),
    );
  }

  cards(scope: StatsScope, edges: Edges): Promise<CardTally> {
    return new SearchedCards(this.anki, this.ports.cards).tally(scope, edges);
  }

  logRows(scope: StatsScope, today: AnkiDay, days: number): Promise<ReviewGroup[]> {
    return new ReadReviews(this.anki, this.ports.cards, this.ports.decks).tally(scope, today, days);
  }

  async lastDayOff(scope: StatsScope, daysAgo: number): Promise<number> {
    const counts = await this.ports.cards.count(
      Array.from(
        { length: DAYS_AT_ONCE },
        (_, day) => `${scope.query} prop:rated=${-daysAgo - day}`,
      ),
    );
    const day = counts.indexOf(0);
    return day >= 0 ? daysAgo + day : this.lastDayOff(scope, daysAgo + DAYS_AT_ONCE);
  }

  private async hardest({ query }: StatsScope): Promise<number[]> {
    const lapsed = await this.ports.cards.find(`${query} prop:lapses>0 -is:suspended`);
    const page = { descending: true, start: 0, end: HARDEST };
    const sorted = await new CardRanker(this.ports.cards).sort(lapsed, 'lapses', page);
    return sorted?.slice(0, HARDEST) ?? [];
  }

  private async studyFromFile(
    scope: StatsScope,
    today: AnkiDay,
    days: number,
  ): Promise<StudyTally | undefined> {
    const { cards } = this.ports;
    const { readStudy } = await import('./stats/stored-tallies.js');
    const [read, [overdue, ratedToday]] = await Promise.all([
      this.stored.file.read((copy) => readStudy(copy, scope, today, days)),
      cards.count([`${scope.query} prop:due<0`, `${scope.query} rated:1`]),
    ]);
    if (!read) return undefined;
    const { modTimes, ...counts } = read.fingerprint;
    const times = await cards.modTimes(modTimes.map(({ id }) => id));
    const isCurrent =
      counts.overdue === overdue &&
      counts.ratedToday === ratedToday &&
      modTimes.every(({ id, mod }) => times.get(id) === mod);
    return isCurrent ? read.tally : undefined;
  }

  private async fieldsFromFile(
    noteIds: number[],
    choose: FieldChoice,
  ): Promise<NoteField[] | undefined> {
    const [{ readNoteFields }, pick] = await Promise.all([
      import('./stats/stored-tallies.js'),
      this.fieldPicker(choose),
    ]);
    const fields = await this.stored.readIfCurrent((copy) => {
      const chunks = chunksOf(noteIds, READING_NOTES);
      return Array.from(chunks, (chunk) => pick(readNoteFields(copy, chunk))).flat();
    }, noteIds);
    return fields?.length === noteIds.length ? fields : undefined;
  }
}
