import { readFile } from 'node:fs/promises';
import { Injectable } from '@nestjs/common';
import { AnkiClient } from '@/anki/client';
import { ReplyTooLarge } from '@/anki/errors';
import { MediaFolder } from '@/anki/media-folder';
import { existingName } from '@/content/media-names';
import { mediaTypeOf } from '@/content/media-type';
import { matcherFor } from '@/content/names';
import { Failure } from '@/core/failure';
import { pageOf, type Paging } from '@/core/lists';
import { MAX_MEDIA_BYTES, MAX_UPLOAD_BYTES, MB, tooLarge } from '../outside/size-limit';
import { hashOf, hashOfFile, type MediaContent, type Spool } from './spool';

/** Above this, base64 in a result would cost too many tokens. */
const MAX_INLINE_BYTES = 16 * 1024;
/** What fills one result: 750 kB as base64. */
const MAX_ATTACHMENT_BYTES = 562_500;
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
  /** Base64. Absent if the collection has no such file, or it is too large for a result. */
  data?: string;
  mimeType?: string;
  tooLarge?: { size?: number };
}

interface Retrieved {
  filename: string;
  found: boolean;
  bytes?: number;
  data?: string;
  attachments?: MediaFile[];
}

/** Reads small files through Anki and large ones from its folder, and none that is over its limit. */
@Injectable()
export class MediaReader {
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

  /** A valid name holds none of the characters that make a pattern. */
  async exists(name: string): Promise<boolean> {
    return (await this.anki.call('getMediaFilesNames', { pattern: name })).length > 0;
  }

  /** The name of the file, if it exists. Anki stores new files in lower case. */
  async storedName(given: string): Promise<string | undefined> {
    const names = [existingName(given), existingName(given).toLowerCase()];
    const found = await Promise.all(names.map((name) => this.exists(name)));
    return names[found.indexOf(true)];
  }

  async read(name: string): Promise<MediaFile> {
    const bytes = await this.bytes(name, MAX_ATTACHMENT_BYTES).catch(ifTooLarge);
    if (bytes instanceof FileTooLarge) return { name, tooLarge: { size: bytes.size } };
    if (!bytes) return { name };
    return { name, data: bytes.toString('base64'), mimeType: (await mediaTypeOf(bytes))?.mime };
  }

  async retrieve(given: string): Promise<Retrieved> {
    const name = await this.storedName(given);
    const file = name === undefined ? undefined : await this.read(name);
    if (file?.tooLarge) {
      const { size } = file.tooLarge;
      if (size && size > MAX_MEDIA_BYTES) throw new FileTooLarge(file.name, MAX_MEDIA_BYTES);
      return { filename: file.name, found: true, bytes: size, attachments: [file] };
    }
    if (file?.data === undefined) return { filename: given, found: false };

    const bytes = Buffer.byteLength(file.data, 'base64');
    const data = bytes <= MAX_INLINE_BYTES ? file.data : undefined;
    const isAllThere = data !== undefined && file.mimeType === undefined;
    return { filename: file.name, found: true, bytes, data, attachments: isAllThere ? [] : [file] };
  }

  async list({
    pattern = '',
    ...paging
  }: Paging & { pattern?: string }): Promise<{ files: string[]; count: number; hasMore: boolean }> {
    // Anki's own patterns heed letter case on some systems, and can name other folders.
    const files = (await this.names()).filter(matcherFor(pattern)).sort();
    const { page, hasMore } = pageOf(files, paging);
    return { files: page, count: files.length, hasMore };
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
