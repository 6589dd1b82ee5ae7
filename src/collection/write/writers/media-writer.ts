import { readFileSync } from 'node:fs';
import { Injectable } from '@nestjs/common';
import { AnkiClient } from '@/anki/client';
import { LostReply } from '@/anki/errors';
import { Failure } from '@/core/failure';
import { MediaReader } from '../../media/media-reader';
import type { MediaContent } from '../../media/spool';
import { MAX_UPLOAD_BYTES } from '../../outside/size-limit';
import type { MediaChange } from '../change';
import type { Reply, Writer } from '../writer';

/** AnkiConnect's upload time grows with the square of the size: 5 MB take it over two seconds. */
const QUICK_UPLOAD_BYTES = 700_000;

@Injectable()
export class MediaWriter implements Writer<MediaChange> {
  readonly pace = { first: 4, label: 'Storing media' };

  constructor(
    private readonly anki: AnkiClient,
    private readonly media: MediaReader,
  ) {}

  send(changes: MediaChange[]): Promise<unknown>[] {
    return changes.map(({ name, before, after }) =>
      after
        ? this.store(name, after, before !== null)
        : this.anki.call('deleteMediaFile', { filename: name }),
    );
  }

  async readBack(changes: MediaChange[], pending: Promise<Reply[]>): Promise<(true | undefined)[]> {
    const replies = await pending;
    return Promise.all(
      changes.map(async ({ name, after }, index) => {
        const reply = replies[index];
        // Anki answers with the name that holds this content, so a large file need not come back.
        const vouched = !(reply instanceof Failure) && reply?.result === name;
        if (vouched && after && after.size > QUICK_UPLOAD_BYTES) {
          return (await this.media.exists(name)) || undefined;
        }
        return (await this.media.hash(name)) === after?.hash || undefined;
      }),
    );
  }

  private async store(
    filename: string,
    { file, size }: MediaContent,
    replace: boolean,
  ): Promise<string> {
    const target = { filename, deleteExisting: replace };
    const upload = (): Promise<string> =>
      this.anki.call('storeMediaFile', { ...target, data: readFileSync(file, 'base64') });
    if (size <= QUICK_UPLOAD_BYTES) return upload();

    return this.anki.call('storeMediaFile', { ...target, path: file }).catch((error: unknown) => {
      const refused = error instanceof Failure && !(error instanceof LostReply);
      if (!refused || error.code !== 'ankiError') throw error;
      // Anki may run on another computer, or in a sandbox that hides our files.
      if (size <= MAX_UPLOAD_BYTES) return upload();
      throw new Failure(
        'ankiError',
        `Anki could not read ${filename} from this server's disk, and over 8 MB is too much to send to it. ${error.message}`,
        "Run the server beside Anki, or add the file in Anki's editor.",
      );
    });
  }
}
