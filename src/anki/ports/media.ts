import { readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { Injectable } from '@nestjs/common';
import { Failure } from '@/core/failure';
import { unique } from '@/core/lists';
import { MAX_MEDIA_BYTES, MAX_UPLOAD_BYTES, MB, tooLarge } from '@/core/size-limit';
import { hashOf, hashOfFile, type MediaContent, type Spool } from '@/core/spool';
import { checkMediaName } from '@/text/media-names';
import { kindOfName, mediaTypeOf } from '@/text/media-type';
import { AnkiClient } from '../client/client';
import { LostReply, ReplyTooLarge } from '../client/errors';
import { MediaFolder } from './media-folder';

/** What fills one result: 750 kB as base64. */
export const RESULT_MEDIA_BYTES = 562_500;
export const NO_ROOM = 'one result holds at most 750 kB of media.';
/** A picture can be made smaller. The second limit is for one that Anki must send, with its window frozen. */
const [MAX_PICTURE_BYTES, MAX_FETCHED_PICTURE_BYTES] = [50 * MB, 16 * MB];
/** AnkiConnect's upload time grows with the square of the size: 5 MB take it over two seconds. */
export const QUICK_UPLOAD_BYTES = 700_000;
/** Room in a reply for the JSON around a file. */
const ENVELOPE_BYTES = 1000;

/** A media file that is over a limit, and was not read. */
export class FileTooLarge extends Failure {
  constructor(
    name: string,
    maxBytes: number,
    /** Known only if Anki's media folder can be seen from here. */
    readonly size?: number,
  ) {
    const hint = 'The user can play, replace or delete it in Anki.';
    super('invalidInput', tooLarge(name, maxBytes).message, hint);
  }
}

export interface MediaFile {
  name: string;
  /** Absent if the collection has no such file, or it is left out. */
  bytes?: Buffer;
  mimeType?: string;
  /** A warning that says why a file that exists has no `bytes`. */
  leftOut?: string;
  /** Of a file that is too large to read, if it is known. */
  size?: number;
}

/** Reads small files through Anki and large ones from its folder, and none that is over its limit. */
@Injectable()
export class MediaPort {
  constructor(
    private readonly anki: AnkiClient,
    private readonly folder: MediaFolder,
  ) {}

  /** Undefined if there is no such file. Throws {@link FileTooLarge}. */
  async bytes(name: string, maxBytes = MAX_MEDIA_BYTES): Promise<Buffer | undefined> {
    const found = await this.find(name, maxBytes);
    return typeof found === 'string' ? readFile(found) : found;
  }

  /**
   * A copy for undo, or null if there is no such file. Throws {@link FileTooLarge} if it could not be
   * put back: an Anki whose disk we cannot see takes files only by upload.
   */
  async copy(name: string, spool: Spool): Promise<MediaContent | null> {
    const found = await this.find(name, MAX_MEDIA_BYTES, MAX_UPLOAD_BYTES);
    if (found === undefined) return null;
    return typeof found === 'string' ? spool.keepCopyOf(found) : spool.keep(found);
  }

  /** Undefined if there is no such file. One over the limit gets a hash that equals no other. */
  async hash(name: string): Promise<string | undefined> {
    const found = await this.find(name, MAX_MEDIA_BYTES).catch(ifTooLarge);
    if (found instanceof FileTooLarge) return 'too large';
    return typeof found === 'string' ? hashOfFile(found) : found && hashOf(found);
  }

  names(): Promise<string[]> {
    return this.anki.call('getMediaFilesNames', { pattern: '*' });
  }

  /** The files that Anki's media check counts. The add-on's `*` leaves out names that begin with a dot. */
  async checkedNames(): Promise<string[]> {
    const dotted = this.anki.call('getMediaFilesNames', { pattern: '.*' });
    const names = unique((await Promise.all([this.names(), dotted])).flat());
    return this.folder.withContent(names.filter((name) => name !== '.DS_Store'));
  }

  /** A valid name holds none of the characters that make a pattern. */
  async exists(name: string): Promise<boolean> {
    return (await this.anki.call('getMediaFilesNames', { pattern: name })).length > 0;
  }

  /** Whether Anki's disk has a file by this name, which it may have listed in another letter case. */
  async opens(name: string): Promise<boolean> {
    return (await this.find(name, 1).catch(ifTooLarge)) !== undefined;
  }

  /** The name of the file, if it exists. Anki stores new files in lower case. */
  async storedName(given: string): Promise<string | undefined> {
    const names = [checkMediaName(given), checkMediaName(given).toLowerCase()];
    const found = await Promise.all(names.map((name) => this.exists(name)));
    return names[found.indexOf(true)];
  }

  /** A file for a result. Any name but a sound's or a video's may hide a picture. */
  async read(name: string): Promise<MediaFile> {
    const isPlayable = kindOfName(name) === 'playable';
    const found = await (
      isPlayable
        ? this.find(name, RESULT_MEDIA_BYTES)
        : this.find(name, MAX_PICTURE_BYTES, MAX_FETCHED_PICTURE_BYTES)
    ).catch(ifTooLarge);
    if (found instanceof FileTooLarge) {
      const leftOut = isPlayable ? `${name} is left out: ${NO_ROOM}` : found.message;
      return { name, leftOut, size: found.size };
    }
    const bytes = typeof found === 'string' ? await readFile(found) : found;
    return { name, bytes, mimeType: bytes && (await mediaTypeOf(bytes))?.mime };
  }

  /** Gives the name that holds the content. A large file goes by its path, if Anki can read that. */
  async store(filename: string, { file, size }: MediaContent, replace: boolean): Promise<string> {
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

  /** The file's path if it is large and can be read from here, and otherwise its content. */
  private async find(
    name: string,
    maxBytes: number,
    maxFetchedBytes = maxBytes,
  ): Promise<string | Buffer | undefined> {
    const onDisk = await this.folder.largeFile(name, Math.min(maxBytes, MB));
    if (onDisk && onDisk.size > maxBytes) throw new FileTooLarge(name, maxBytes, onDisk.size);
    return onDisk ? onDisk.path : this.fetch(name, maxFetchedBytes);
  }

  private async fetch(name: string, maxBytes: number): Promise<Buffer | undefined> {
    const maxReplyBytes = Math.ceil(maxBytes / 3) * 4 + ENVELOPE_BYTES;
    const data = await this.anki
      .call('retrieveMediaFile', { filename: name }, { maxReplyBytes })
      .catch((error: unknown) => {
        if (!(error instanceof ReplyTooLarge)) throw error;
        this.folder.forget();
        throw new FileTooLarge(name, maxBytes);
      });
    if (data === false) return undefined;
    if (Buffer.byteLength(data, 'base64') > maxBytes) throw new FileTooLarge(name, maxBytes);
    return Buffer.from(data, 'base64');
  }
}

/** For `.catch()`: a file that is too large becomes a value. */
export function ifTooLarge(error: unknown): FileTooLarge {
  if (error instanceof FileTooLarge) return error;
  throw error;
}
