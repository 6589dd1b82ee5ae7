import { inChunks } from '@/core/chunks';
import type { AnkiDay } from '../ports/anki-day';
import { stateOf } from '../ports/card-state';
import {
  type CardTally,
  type FieldChoice,
  HARDEST,
  type NoteField,
  type ReviewGroup,
  StatsPort,
  type StatsScope,
  type StudyTally,
} from '../ports/stats';

export class EngineStats extends StatsPort {
  async study(scope: StatsScope, today: AnkiDay, days: number): Promise<StudyTally> {
    const [logRows, tallies] = await Promise.all([
      this.logRows(scope, today, days),
      this.anki.call('engine.tallyStudy', { ...references(scope), days, hardest: HARDEST }),
    ]);
    const earlierDayOff = (): Promise<number> => this.lastDayOff(scope, days);
    return { ...tallies, logRows, earlierDayOff };
  }

  async fieldOfEach(noteIds: number[], choose: FieldChoice): Promise<NoteField[]> {
    const pick = await this.fieldPicker(choose);
    return inChunks(noteIds, { first: 5000, label: 'Reading notes' }, async (notes) =>
      pick(await this.anki.call('engine.noteFields', { notes })),
    );
  }

  async cards(scope: StatsScope): Promise<CardTally> {
    const { states: groups, ...histograms } = await this.anki.call(
      'engine.tallyCards',
      references(scope),
    );
    const states = { new: 0, learning: 0, review: 0, suspended: 0, buried: 0 };
    for (const group of groups) {
      const state = stateOf(group);
      states[state === 'relearning' ? 'learning' : state] += group.count;
    }
    return { states, ...histograms };
  }

  logRows(scope: StatsScope, _: AnkiDay, days: number): Promise<ReviewGroup[]> {
    return this.anki.call('engine.tallyReviews', { ...references(scope), days });
  }

  lastDayOff(scope: StatsScope, daysAgo: number): Promise<number> {
    return this.anki.call('engine.lastDayOff', { ...references(scope), day: daysAgo });
  }
}

function references({ decks }: StatsScope): { decks: { id: string }[] } {
  return { decks: decks.map(({ id }) => ({ id: String(id) })) };
}
