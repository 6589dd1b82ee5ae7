import { unescape } from 'node:querystring';
import { Inject, Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import { CONFIG, type Config } from '@/config/config';
import { chosenName, derivedName } from '@/content/media-names';
import {
  kindOfName,
  kindOfType,
  type MediaKind,
  type MediaType,
  mediaTypeOf,
} from '@/content/media-type';
import { matcherFor } from '@/content/names';
import { invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { download } from '../outside/download';
import { MAX_MEDIA_BYTES, tooLarge } from '../outside/size-limit';
import { UserFiles } from '../outside/user-files';
import { hashOf, type MediaContent, Spool } from './spool';

const AT_ONCE = 4;

export interface MediaSource {
  path?: string;
  url?: string;
  data?: string;
  filename?: string;
}

/** A checked file, not yet in Anki. */
export interface IncomingFile {
  /** The name that it gets if that is free. */
  name: string;
  kind?: MediaKind;
  content: MediaContent;
}

/** Gets media from outside. It runs before a write takes its turn, since a download can be slow. */
@Injectable()
export class MediaIntake {
  constructor(
    private readonly files: UserFiles,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  /** The files stay on our disk until `work` is done. */
  using<T>(
    work: (load: (source: MediaSource) => Promise<IncomingFile>, spool: Spool) => Promise<T>,
  ): Promise<T> {
    const fewAtOnce = pLimit(AT_ONCE);
    return Spool.using(this.config.home, (spool) =>
      work((source) => fewAtOnce(() => this.load(source, spool)), spool),
    );
  }

  private async load(source: MediaSource, spool: Spool): Promise<IncomingFile> {
    const { path, url, filename } = source;
    currentJob().signal?.throwIfAborted();
    const bytes = await this.bytesOf(source);
    const place = path ?? url;
    if (bytes.length === 0) throw invalid(`${place ?? 'data'} is empty.`);

    // The name that the model chose must not decide what may be read.
    const lastPart = lastPartOf(source);
    const type = await mediaTypeOf(bytes, lastPart);
    if (place !== undefined && !this.allows(type)) {
      throw invalid(
        `${place} is ${type ? `of type ${type.mime}` : 'of no known type'}, not a picture, sound or video.`,
        url
          ? 'Give the address of the file itself, not of a page that shows it.'
          : 'The user can allow more types in MEDIA_ALLOWED_TYPES.',
      );
    }
    const name = filename ? chosenName(filename, type) : derivedName(lastPart, type, hashOf(bytes));
    if (!type && kindOfName(name)) {
      currentJob().warn(
        `The data of ${name} does not look like that kind of file, so Anki may not show it.`,
      );
    }
    return { name, kind: kindOfType(type) ?? kindOfName(name), content: await spool.keep(bytes) };
  }

  private bytesOf({ path, url, data }: MediaSource): Promise<Buffer> | Buffer {
    if ([path, url, data].filter((given) => given !== undefined).length !== 1) {
      throw invalid('Give exactly one of path, url and data.');
    }
    if (path !== undefined) return this.files.read(path, MAX_MEDIA_BYTES);
    if (url !== undefined && !url.startsWith('data:')) {
      return download(url, {
        allowedHosts: this.config.mediaAllowedHosts,
        maxBytes: MAX_MEDIA_BYTES,
      });
    }
    return fromBase64(url ?? data ?? '');
  }

  private allows(type: MediaType | undefined): boolean {
    if (!type) return false;
    const listed = this.config.mediaAllowedTypes.some((allowed) =>
      allowed.includes('*') ? matcherFor(allowed)(type.mime) : allowed.toLowerCase() === type.mime,
    );
    return listed || kindOfType(type) !== undefined;
  }
}

/** Node would skip what is not base64, and store the rest as a broken file. */
function fromBase64(given: string): Buffer {
  const text = given
    .replace(/^data:[^,]*;base64,/, '')
    .replace(/\s+/g, '')
    .replace(/==?$/, '');
  if (/[^\w+/-]/.test(text) || text.length % 4 === 1) throw invalid('data is not base64.');
  if (Buffer.byteLength(text, 'base64') > MAX_MEDIA_BYTES) throw tooLarge('data', MAX_MEDIA_BYTES);
  return Buffer.from(text, 'base64');
}

function lastPartOf({ path, url }: MediaSource): string {
  if (path !== undefined) return path.split(/[\\/]/).at(-1) ?? '';
  if (url === undefined || url.startsWith('data:')) return '';
  return unescape(new URL(url).pathname.split('/').at(-1) ?? '');
}
