import { parse } from 'node:path';
import { unescape } from 'node:querystring';
import { Inject, Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import { CONFIG, type Config } from '@/config/config';
import { advice } from '@/core/advice';
import { invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { MAX_MEDIA_BYTES, tooLarge } from '@/core/size-limit';
import { hashOf, type MediaContent, Spool } from '@/core/spool';
import { DocumentPictures } from '@/features/documents/document-pictures';
import { Documents } from '@/features/documents/documents';
import type { OpenDocument } from '@/features/documents/open-document';
import { download } from '@/features/files/download';
import { UserFiles } from '@/features/files/user-files';
import { checkBox, type TextLine } from '@/features/pictures/picture';
import { Pictures } from '@/features/pictures/pictures';
import type { InputOf, param } from '@/features/schemas';
import { normalizeMediaName, deriveMediaName } from '@/text/media-names';
import {
  kindOfName,
  kindOfType,
  type MediaKind,
  type MediaType,
  mediaTypeOf,
} from '@/text/media-type';
import { globMatcher } from '@/text/names';

const AT_ONCE = 4;

export type MediaSource = InputOf<typeof param.mediaSource> & { filename?: string };

/** By path or URL, so that a call fetches each document once. */
type OpenDocuments = Map<string, Promise<OpenDocument>>;

/** A checked file, not yet in Anki. */
export interface IncomingFile {
  /** Its name in Anki, unless another file has that name. */
  name: string;
  kind?: MediaKind;
  content: MediaContent;
  /** For a picture from a document: the text that the document draws on it. */
  textLines?: () => Promise<TextLine[]>;
}

/** Loads media from a path, a URL, base64 or a document. It runs before the write is queued, since it can be slow. */
@Injectable()
export class MediaIntake {
  constructor(
    private readonly files: UserFiles,
    private readonly documents: Documents,
    private readonly documentPictures: DocumentPictures,
    private readonly pictures: Pictures,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  /** The files stay on our disk until `work` is done. */
  using<T>(
    work: (load: (source: MediaSource) => Promise<IncomingFile>, spool: Spool) => Promise<T>,
  ): Promise<T> {
    const fewAtOnce = pLimit(AT_ONCE);
    const opened: OpenDocuments = new Map();
    return Spool.using(this.config.home, (spool) =>
      work((source) => fewAtOnce(() => this.load(source, spool, opened)), spool),
    );
  }

  private async load(
    source: MediaSource,
    spool: Spool,
    opened: OpenDocuments,
  ): Promise<IncomingFile> {
    const { path, url, data, page, picture, crop } = source;
    currentJob().signal?.throwIfAborted();
    if ([path, url, data].filter((given) => given !== undefined).length !== 1) {
      throw invalid('Give exactly one of path, url and data.');
    }
    if (crop) checkBox(crop, 'The crop');
    if (page === undefined) {
      if (picture !== undefined)
        throw invalid('picture counts the pictures of one page.', 'Pass page too.');
      return this.loadFile(source, spool);
    }

    const place = path ?? url;
    if (place === undefined) throw invalid('page needs a document from path or url, not data.');
    const document = opened.get(place) ?? this.documents.open({ path, url });
    opened.set(place, document);
    const choice = { page, picture, crop };
    const bytes = await this.documentPictures.take(await document, choice);
    const stem = `${parse(lastPartOf(source)).name}-${page}${picture ? `-${picture}` : ''}`;
    const file = await keepPicture(bytes, source.filename, stem, spool);
    return { ...file, textLines: async () => (await document).textLines(choice) };
  }

  private async loadFile(source: MediaSource, spool: Spool): Promise<IncomingFile> {
    const { path, url, filename, crop } = source;
    const bytes = await this.bytesOf(source);
    const place = path ?? url;
    if (bytes.length === 0) throw invalid(`${place ?? 'data'} is empty.`);

    // The type check ignores `filename`, so that a model cannot read any file by calling it a picture.
    const lastPart = lastPartOf(source);
    const type = await mediaTypeOf(bytes, lastPart);
    if (place !== undefined && !this.allows(type)) {
      throw invalid(
        `${place} is ${type ? `of type ${type.mime}` : 'of no known type'}, not a picture, sound or video.`,
        hintForRefused(lastPart, url),
      );
    }
    if (crop) {
      const cropped = await this.pictures.render({ name: place ?? 'data', bytes }, { crop });
      return keepPicture(cropped.bytes, filename, parse(lastPart).name, spool);
    }
    const name = filename
      ? normalizeMediaName(filename, type)
      : deriveMediaName(lastPart, type, hashOf(bytes));
    if (!type && kindOfName(name)) {
      currentJob().warn(
        `The data of ${name} does not look like that kind of file, so Anki may not show it.`,
      );
    }
    return { name, kind: kindOfType(type) ?? kindOfName(name), content: await spool.keep(bytes) };
  }

  private bytesOf({ path, url, data }: MediaSource): Promise<Buffer> | Buffer {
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
      allowed.includes('*') ? globMatcher(allowed)(type.mime) : allowed.toLowerCase() === type.mime,
    );
    return listed || kindOfType(type) !== undefined;
  }
}

function hintForRefused(name: string, url: string | undefined): string {
  if (/\.(pdf|pptx|docx)$/i.test(name)) return 'For a picture from it, pass page.';
  return url
    ? 'Give the address of the file itself, not of a page that shows it.'
    : advice(
        'The user can allow more types in MEDIA_ALLOWED_TYPES.',
        "The user can attach it in Anki's editor.",
      );
}

/** The caller cannot know the type of a picture that we made, so its name gets the right ending. */
export async function keepPicture(
  bytes: Buffer,
  filename: string | undefined,
  stem: string,
  spool: Spool,
): Promise<IncomingFile> {
  const type = (await mediaTypeOf(bytes)) as MediaType;
  const name = filename
    ? normalizeMediaName(
        `${kindOfName(filename) ? filename.replace(/\.\w+$/, '') : filename}.${type.ext}`,
        type,
      )
    : deriveMediaName(`${stem}.${type.ext}`, type, hashOf(bytes));
  return { name, kind: 'picture', content: await spool.keep(bytes) };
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
