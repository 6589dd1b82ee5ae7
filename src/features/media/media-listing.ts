import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { FileTooLarge, type MediaFile, MediaPort } from '@/anki/ports/media';
import { pageOf } from '@/core/lists';
import { MAX_MEDIA_BYTES } from '@/core/size-limit';
import { type InputOf, out, type OutputOf, param } from '@/features/schemas';
import { globMatcher } from '@/text/names';

/** Above this, base64 in a result would cost too many tokens. */
const MAX_INLINE_BYTES = 16 * 1024;

export const getMediaFilesNamesInput = {
  pattern: z.string().optional().describe('Like *.mp3'),
  limit: param.limit(100, 1000),
  offset: param.offset,
};
export const getMediaFilesNamesOutput = { files: out.names, count: out.number, hasMore: out.flag };

export const retrieveMediaFileOutput = {
  filename: out.text,
  found: out.flag,
  bytes: out.number.optional(),
  data: out.text.optional(),
};

@Injectable()
export class MediaListing {
  constructor(private readonly media: MediaPort) {}

  async retrieve(
    given: string,
  ): Promise<OutputOf<typeof retrieveMediaFileOutput> & { attachments?: MediaFile[] }> {
    const name = await this.media.storedName(given);
    const file = name === undefined ? undefined : await this.media.read(name);
    if (file?.leftOut) {
      const { size } = file;
      if (size && size > MAX_MEDIA_BYTES) throw new FileTooLarge(file.name, MAX_MEDIA_BYTES);
      return { filename: file.name, found: true, bytes: size, attachments: [file] };
    }
    if (!file?.bytes) return { filename: given, found: false };

    // `bytes` and `data` are of the file itself, also where its picture is scaled or converted.
    const bytes = file.bytes.length;
    const data = bytes <= MAX_INLINE_BYTES ? file.bytes.toString('base64') : undefined;
    const isInlineOnly = data !== undefined && file.mimeType === undefined;
    return {
      filename: file.name,
      found: true,
      bytes,
      data,
      attachments: isInlineOnly ? [] : [file],
    };
  }

  async list(
    request: InputOf<typeof getMediaFilesNamesInput>,
  ): Promise<OutputOf<typeof getMediaFilesNamesOutput>> {
    // Filtered here, since Anki's patterns are case-sensitive on some systems and can reach other folders.
    const files = (await this.media.names()).filter(globMatcher(request.pattern ?? '')).sort();
    const { page, hasMore } = pageOf(files, request);
    return { files: page, count: files.length, hasMore };
  }
}
