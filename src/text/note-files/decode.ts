import { TextDecoder } from 'node:util';
import { invalid } from '@/core/failure';
import { checkLineCount } from './limits';

const BYTE_ORDER_MARKS = { efbbbf: 'utf-8', fffe: 'utf-16le', feff: 'utf-16be' };
const HINT =
  'Pass encoding, such as "windows-1252" (Western), "windows-1250" (Central European), ' +
  '"windows-1251", "shift_jis" or "gbk". Or save the file as UTF-8.';

/** Decodes by the byte order mark, or else in the given encoding. It never guesses. */
export function decodeText(
  bytes: Buffer,
  name: string,
  given = 'utf-8',
): { text: string; encoding: string } {
  checkLineCount(bytes);
  const start = bytes.toString('hex', 0, 3);
  const [, encoding = given] =
    Object.entries(BYTE_ORDER_MARKS).find(([mark]) => start.startsWith(mark)) ?? [];
  try {
    const decoder = new TextDecoder(encoding, { fatal: true });
    // Without `stream`, some releases of Node read Windows-1252 as Latin-1, which has no € or “.
    const text = decoder.decode(bytes, { stream: true }) + decoder.decode();
    if (!text.includes('\0')) return { text, encoding: decoder.encoding };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_ENCODING_NOT_SUPPORTED')
      throw invalid(`"${given}" is not a known encoding.`, HINT);
  }
  const nul = bytes.includes(0) ? ' It holds NUL bytes, as UTF-16 and binary files do.' : '';
  throw invalid(`${name} is not text in ${encoding.toUpperCase()}.${nul}`, HINT);
}
