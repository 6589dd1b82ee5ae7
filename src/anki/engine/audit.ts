import { AuditPort, type StoredNote } from '../ports/audit';

const splitTags = (tags: string): string[] => tags.split(' ').filter(Boolean);

export class EngineAudit extends AuditPort {
  async notes(ids: number[]): Promise<StoredNote[]> {
    const rows = await this.anki.call('engine.noteRows', { notes: ids });
    return rows.map(([noteId, modelName, fields, tags, cards]) => ({
      noteId,
      modelName,
      fields: fields.split('\x1f'),
      tags: splitTags(tags),
      cards: cards?.split(',').map(Number) ?? [],
    }));
  }

  async tags(ids: number[]): Promise<string[][]> {
    return (await this.anki.call('engine.noteTags', { notes: ids })).map(splitTags);
  }
}
