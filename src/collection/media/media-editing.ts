import { Injectable } from '@nestjs/common';
import { usingMedia } from '@/content/search';
import { Failure } from '@/core/failure';
import { currentJob } from '@/core/job';
import { listSome } from '@/core/lists';
import { counted } from '@/core/numbers';
import { NoteTypeReader } from '../note-types/note-type-reader';
import { NoteReader } from '../notes/note-reader';
import type { MediaChange } from '../write/change';
import { requireConfirmation } from '../write/confirmation';
import { WriteRoad } from '../write/write-road';
import { type IncomingFile, MediaIntake, type MediaSource } from './media-intake';
import { MediaPlanner, type Placement } from './media-planner';
import { MediaReader } from './media-reader';
import type { Spool } from './spool';

interface Request {
  filename: string;
  dryRun?: boolean;
}

@Injectable()
export class MediaEditing {
  constructor(
    private readonly intake: MediaIntake,
    private readonly planner: MediaPlanner,
    private readonly media: MediaReader,
    private readonly notes: NoteReader,
    private readonly types: NoteTypeReader,
    private readonly road: WriteRoad,
  ) {}

  store(
    request: Request & MediaSource & { deleteExisting?: boolean },
  ): Promise<{ filename: string; replaced?: true }> {
    return this.intake.using(async (load, spool) => {
      const file = await load(request);
      const { name, changes } = await this.road.runWhole(async () => {
        const { name, change } = request.deleteExisting
          ? await this.replacing(file, spool)
          : (await this.planner.place([file]))(file);
        return { summary: `Store the file ${name}`, changes: change ? [change] : [], name };
      }, request);
      if (name !== file.name)
        currentJob().warn(`Another file is named ${file.name}, and stays as it is.`);
      return { filename: name, replaced: changes.some(({ before }) => before) || undefined };
    });
  }

  delete(request: Request & { confirmDeletion?: boolean }): Promise<{ filename: string }> {
    return this.intake.using(async (_, spool) => {
      const { name } = await this.road.runWhole(async () => {
        const name = await this.media.storedName(request.filename);
        if (name === undefined) {
          throw new Failure(
            'notFound',
            `There is no media file "${request.filename}".`,
            'getMediaFilesNames lists them.',
          );
        }
        const [before, users] = await Promise.all([
          this.media.copy(name, spool),
          this.usersOf(name),
        ]);
        const inUse = `${name} is still used by ${users}.`;
        if (users) requireConfirmation(request, inUse);
        if (users) currentJob().warn(inUse);
        const change: MediaChange = { kind: 'media', name, before, after: null };
        return { summary: `Delete the file ${name}`, changes: [change], name };
      }, request);
      return { filename: name };
    });
  }

  private async replacing({ name, content }: IncomingFile, spool: Spool): Promise<Placement> {
    const before = await this.media.copy(name, spool);
    return before?.hash === content.hash
      ? { name }
      : { name, change: { kind: 'media', name, before, after: content } };
  }

  /** In words; empty if nothing uses the file. */
  private async usersOf(name: string): Promise<string> {
    const [notes, types] = await Promise.all([this.notes.find(usingMedia(name)), this.types.all()]);
    const users = types
      .filter(({ css, templates }) =>
        [css, ...templates.map((t) => t.front + t.back)].some((text) => text.includes(name)),
      )
      .map((type) => `the note type "${type.name}"`);
    if (notes.length > 0) users.unshift(`${counted(notes.length, 'note')} (${listSome(notes, 5)})`);
    return users.join(' and ');
  }
}
