import { Injectable } from '@nestjs/common';
import { AnkiClient } from '@/anki/client';
import { existingName } from '@/content/media-names';
import { mediaTypeOf } from '@/content/media-type';
import { matcherFor } from '@/content/names';
import { pageOf, type Paging } from '@/core/lists';

/** Above this, base64 in a result would cost too many tokens. */
const MAX_INLINE_BYTES = 16 * 1024;

export interface MediaFile {
  name: string;
  /** Base64. Absent if the collection has no such file. */
  data?: string;
  mimeType?: string;
}

interface Retrieved {
  filename: string;
  found: boolean;
  bytes?: number;
  data?: string;
  attachments?: MediaFile[];
}

@Injectable()
export class MediaReader {
  constructor(private readonly anki: AnkiClient) {}

  async bytes(name: string): Promise<Buffer | undefined> {
    const data = await this.anki.call('retrieveMediaFile', { filename: name });
    return data === false ? undefined : Buffer.from(data, 'base64');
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
    const bytes = await this.bytes(name);
    if (!bytes) return { name };
    return { name, data: bytes.toString('base64'), mimeType: (await mediaTypeOf(bytes))?.mime };
  }

  async retrieve(given: string): Promise<Retrieved> {
    const name = await this.storedName(given);
    const file = name === undefined ? undefined : await this.read(name);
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
}
