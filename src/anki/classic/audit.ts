import { AuditPort, type StoredNote } from '../ports/audit';
import { fieldsOf } from '../ports/notes';

export class ClassicAudit extends AuditPort {
  async notes(ids: number[]): Promise<StoredNote[]> {
    const notes = await this.anki.call('notesInfo', { notes: ids });
    return notes.flatMap((note) => (note ? { ...note, fields: [...fieldsOf(note).values()] } : []));
  }

  async tags(ids: number[]): Promise<string[][]> {
    return (await this.notes(ids)).map(({ tags }) => tags);
  }
}
