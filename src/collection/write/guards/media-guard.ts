import { Injectable } from '@nestjs/common';
import { MediaReader } from '../../media/media-reader';
import type { MediaChange } from '../change';
import type { Guard, Interference } from './guard';

@Injectable()
export class MediaGuard implements Guard<MediaChange> {
  readonly canPutBack = false;

  constructor(private readonly media: MediaReader) {}

  /** A new file needs no check, since Anki stores it under another name if that one is taken. */
  check(changes: MediaChange[]): Promise<(Interference<MediaChange> | undefined)[]> {
    return Promise.all(
      changes.map(async ({ name, before }) => {
        const hash = before && (await this.media.hash(name));
        const isChanged = hash && hash !== before.hash;
        return isChanged ? { reason: `The file ${name} was changed meanwhile.` } : undefined;
      }),
    );
  }
}
