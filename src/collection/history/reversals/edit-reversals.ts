import { Injectable } from '@nestjs/common';
import { inChunks } from '@/anki/chunks';
import { mediaNamedIn, sameText } from '@/content/fields';
import { fileOf } from '@/content/media-names';
import { fold } from '@/content/names';
import { anyOf, usingMedia, WITH_MEDIA } from '@/content/search';
import { isUnder, lackedBy, sameTags } from '@/content/tags';
import { currentJob } from '@/core/job';
import { listSome, unique } from '@/core/lists';
import { FileTooLarge, ifTooLarge, MediaReader } from '../../media/media-reader';
import { UNREAD } from '../../media/spool';
import { NoteReader, textOf } from '../../notes/note-reader';
import { TagReader } from '../../tags/tag-reader';
import type { FieldsChange, MediaChange, TagsChange, UnusedTagsChange } from '../../write/change';
import type { Undo } from '../undo';
import { NoteReversals } from './note-reversals';

const FEW_FILES = 10;
const GONE = 'The note is gone.';

/** The way back for a note's text, tags and files. */
@Injectable()
export class EditReversals {
  constructor(
    private readonly notes: NoteReader,
    private readonly tagReader: TagReader,
    private readonly files: MediaReader,
    private readonly noteReversals: NoteReversals,
  ) {}

  async fields(changes: FieldsChange[], undo: Undo): Promise<void> {
    const notes = await this.notes.read(changes.map(({ noteId }) => undo.noteId(noteId)));
    const addedCards: number[] = [];
    for (const change of changes) {
      const noteId = undo.noteId(change.noteId);
      const note = notes.get(noteId);
      if (!note) {
        undo.leave({ noteId }, GONE);
        continue;
      }
      const back: FieldsChange = { kind: 'fields', noteId, before: {}, after: {} };
      const objections = undo.conflicts.length;
      for (const [former, old] of Object.entries(change.before)) {
        const name = undo.fieldName(note.modelName, former) ?? '';
        const now = note.fields[name]?.value;
        if (now === undefined) undo.leave({ noteId, name: former }, 'The field is gone.');
        if (now === undefined || sameText(now, old)) continue;
        const isEdited = !sameText(now, change.after[former] ?? '');
        if (!undo.overcomes({ noteId, name }, isEdited && 'It was edited since.')) continue;
        [back.before[name], back.after[name]] = [now, old];
      }
      if (Object.keys(back.after).length === 0) continue;
      undo.changes.push({ ...back, newestCard: Math.max(...note.cards) });
      if (undo.conflicts.length === objections) addedCards.push(...(change.addedCards ?? []));
    }
    await this.noteReversals.removeCards(addedCards, undo);
  }

  /** Only the difference goes back, so tags that came or went since stay as they are. */
  async tags(changes: TagsChange[], undo: Undo): Promise<void> {
    const notes = await this.notes.read(changes.map(({ noteId }) => undo.noteId(noteId)));
    for (const { before, after, ...change } of changes) {
      const noteId = undo.noteId(change.noteId);
      const now = notes.get(noteId)?.tags;
      if (!now) {
        undo.leave({ noteId }, GONE);
        continue;
      }
      const kept = lackedBy(lackedBy(before, after), now);
      const back = [...kept, ...lackedBy(kept, lackedBy(after, before))];
      if (!sameTags(now, back))
        undo.changes.push({ kind: 'tags', noteId, before: now, after: back });
    }
  }

  async unusedTags(changes: UnusedTagsChange[], undo: Undo): Promise<void> {
    const [listed, used] = await Promise.all([this.tagReader.all(), this.tagReader.inUse()]);
    for (const { before, after } of changes) {
      const gone = before.filter((tag) => !listed.some((other) => isUnder(other, tag)));
      const unused = after.length > 0 ? lackedBy(used, listed) : [];
      if (gone.length > 0 && (await this.notes.find('deck:*')).length === 0) {
        undo.leave({ name: gone.join(' ') }, 'Anki lists a tag only once a note has had it.');
      } else if (gone.length + unused.length > 0) {
        undo.changes.push({ kind: 'unusedTags', before: unused, after: gone });
      }
    }
  }

  async media(changes: MediaChange[], undo: Undo): Promise<void> {
    const mayGo = changes.some(({ before }) => !before);
    const isInUse = mayGo ? await this.mediaUse(changes, undo) : () => false;
    const planned = await inChunks(changes, { first: 4, label: 'Checking media' }, (chunk) =>
      Promise.all(
        chunk.map(async ({ name, before, after }): Promise<MediaChange[]> => {
          const now = await this.files.copy(name, undo.spool).catch(ifTooLarge);
          if (now instanceof FileTooLarge) {
            undo.leave({ name }, now.message);
            return [];
          }
          const hash = now?.hash;
          if (hash === before?.hash) return [];
          const isChanged = after?.hash !== UNREAD.hash && hash !== after?.hash;
          const objection = isChanged
            ? 'It was changed since.'
            : !before && isInUse(name) && 'A note uses it.';
          if (!undo.overcomes({ name }, objection)) return [];
          return [{ kind: 'media', name, before: now, after: before }];
        }),
      ),
    );
    for (const change of planned.flat()) undo.changes.push(change);
  }

  /** A file that no note used may have been cleared away meanwhile. */
  async warnOfMissingFiles({ changes }: Undo): Promise<void> {
    const named = changes
      .flatMap((change) =>
        change.kind === 'restoration' ? Object.values(change.after.fields) : [],
      )
      .flatMap(mediaNamedIn)
      .filter((source) => !/[:/]/.test(source));
    if (named.length === 0) return;
    const restored = changes.flatMap((change) => (change.kind === 'media' ? change.name : []));
    const there = new Set([...(await this.files.names()), ...restored].map(fold));
    const missing = unique(named.map(fileOf)).filter((name) => !there.has(fold(name)));
    if (missing.length > 0)
      currentJob().warn(`Files that these notes use are missing: ${listSome(missing)}.`);
  }

  /** Whether a note will still refer to a file once the undo is done. */
  private async mediaUse(changes: MediaChange[], undo: Undo): Promise<(name: string) => boolean> {
    // Each search reads every note, so for many files one search finds all notes with any.
    const search =
      changes.length > FEW_FILES ? WITH_MEDIA : anyOf(changes.map(({ name }) => usingMedia(name)));
    const staying = (await this.notes.find(search)).filter((id) => !undo.leaving.notes.has(id));
    const edits = new Map(
      undo.changes.filter((c) => c.kind === 'fields').map((c) => [c.noteId, c.after]),
    );
    const used = new Set(
      [...(await this.notes.read(staying)).values()]
        .flatMap((note) => Object.values({ ...textOf(note).fields, ...edits.get(note.noteId) }))
        .flatMap(mediaNamedIn),
    );
    return (name) => used.has(name);
  }
}
