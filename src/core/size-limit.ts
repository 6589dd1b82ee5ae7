import { type Failure, invalid } from './failure';

export const MB = 1024 * 1024;
export const MAX_MEDIA_BYTES = 100 * MB;
/** For an Anki that cannot read our disk. AnkiConnect's upload time grows with the square of the size. */
export const MAX_UPLOAD_BYTES = 8 * MB;
export const MAX_TEXT_BYTES = 50 * MB;
export const MAX_PACKAGE_BYTES = 2048 * MB;

export function tooLarge(what: string, maxBytes: number): Failure {
  return invalid(`${what} is larger than the limit of ${maxBytes / MB} MB.`);
}
