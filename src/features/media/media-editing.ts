import { Injectable } from '@nestjs/common';
import { MediaPort } from '@/anki/ports/media';
import { NoteTypePort } from '@/anki/ports/note-types';
import { NotePort } from '@/anki/ports/notes';
import { requireConfirmation } from '@/changes/confirmation';
import { WriteRunner } from '@/changes/write-runner';
import { Failure } from '@/core/failure';
import { currentJob } from '@/core/job';
import { listSome } from '@/core/lists';
import { counted } from '@/core/numbers';
import type { Spool } from '@/core/spool';
import { type InputOf, out, type OutputOf, param } from '@/features/schemas';
import { usingMedia } from '@/text/search';
import { type IncomingFile, MediaIntake } from './media-intake';
import { MediaPlanner, type Placement } from './media-planner';
import type { MediaChange } from './media.change';

export const storeMediaFileInput = {
  filename: param.name,
  ...param.mediaSource,
  deleteExisting: param.flag.describe('Replace a file of that name'),
  dryRun: param.flag,
};
export const storeMediaFileOutput = { filename: out.text, replaced: out.flag.optional() };

export const deleteMediaFileInput = {
  filename: param.name,
  confirmDeletion: param.flag.describe('Needed if a note uses it'),
  dryRun: param.flag,
};
export const deleteMediaFileOutput = { filename: out.text };

@Injectable()
export class MediaEditing {
  constructor(
    private readonly intake: MediaIntake,
    private readonly planner: MediaPlanner,
    private readonly media: MediaPort,
    private readonly notes: NotePort,
    private readonly types: NoteTypePort,
    private readonly runner: WriteRunner,
  ) {}

  store(
    request: InputOf<typeof storeMediaFileInput>,
  ): Promise<OutputOf<typeof storeMediaFileOutput>> {
    return this.intake.using(async (load, spool) => {
      const file = await load(request);
      const { name, changes } = await this.runner.runOrThrow(async () => {
        const { name, change } = request.deleteExisting
          ? await this.planReplacement(file, spool)
          : (await this.planner.place([file]))(file);
        return { summary: `Store the file ${name}`, changes: change ? [change] : [], name };
      }, request);
      if (name !== file.name)
        currentJob().warn(`Another file is named ${file.name}, and stays as it is.`);
      return { filename: name, replaced: changes.some(({ before }) => before) || undefined };
    });
  }

  delete(
    request: InputOf<typeof deleteMediaFileInput>,
  ): Promise<OutputOf<typeof deleteMediaFileOutput>> {
    return this.intake.using(async (_, spool) => {
      const { name } = await this.runner.runOrThrow(async () => {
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
          this.describeUses(name),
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

  private async planReplacement({ name, content }: IncomingFile, spool: Spool): Promise<Placement> {
    const before = await this.media.copy(name, spool);
    return before?.hash === content.hash
      ? { name }
      : { name, change: { kind: 'media', name, before, after: content } };
  }

  /** Describes the notes and note types that use the file. Empty if none does. */
  private async describeUses(name: string): Promise<string> {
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
