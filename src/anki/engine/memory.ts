import type { AnkiDay } from '../ports/anki-day';
import { MemoryPort, type StudyState, studyStateOf } from '../ports/memory';

export class EngineMemory extends MemoryPort {
  async studyState(query: string, today: AnkiDay): Promise<StudyState> {
    return studyStateOf(await this.anki.call('engine.getStudyRows', { query }), today);
  }
}
