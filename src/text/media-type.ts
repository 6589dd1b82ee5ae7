import { isUtf8 } from 'node:buffer';
import { extname } from 'node:path';

export interface MediaType {
  mime: string;
  /** The usual extension, without the dot. */
  ext: string;
}

/** Text has no signature, so only its name can tell these apart. */
const TEXT_TYPES = new Map(
  Object.entries({
    css: 'text/css',
    js: 'text/javascript',
    json: 'application/json',
    html: 'text/html',
    txt: 'text/plain',
  }),
);

const SVG_START =
  /^\s*(<\?xml[^>]*>\s*|<!--[^]*?-->\s*|<!DOCTYPE[^[>]*(\[[^\]]*\])?>\s*){0,5}<svg[\s>]/;
const PICTURE_NAME = /\.(png|jpe?g|gif|webp|svg|avif|bmp|ico|tiff?)$/i;
const PLAYABLE_NAME = /\.(mp3|wav|og[gav]|opus|flac|m4a|aac|mp4|webm|mkv|mov|avi|mpe?g)$/i;

/** The type that a file's own bytes show, whatever its name says. */
export async function mediaTypeOf(bytes: Buffer, name = ''): Promise<MediaType | undefined> {
  if (SVG_START.test(bytes.toString('utf8', 0, 4096))) return { mime: 'image/svg+xml', ext: 'svg' };
  const { fileTypeFromBuffer } = await import('file-type/core');
  const type = await fileTypeFromBuffer(bytes).catch(() => undefined);
  if (type)
    return {
      mime: type.mime.replace(/;.*/, '').replace('application/ogg', 'audio/ogg'),
      ext: type.ext,
    };

  const ext = extname(name).slice(1).toLowerCase();
  const mime = TEXT_TYPES.get(ext);
  return mime && isUtf8(bytes) ? { mime, ext } : undefined;
}

export type MediaKind = 'picture' | 'playable';

export function kindOfType(type: MediaType | undefined): MediaKind | undefined {
  if (type?.mime.startsWith('image/')) return 'picture';
  return /^(audio|video)\//.test(type?.mime ?? '') ? 'playable' : undefined;
}

export function kindOfName(name: string): MediaKind | undefined {
  if (PICTURE_NAME.test(name)) return 'picture';
  return PLAYABLE_NAME.test(name) ? 'playable' : undefined;
}
