import { isUtf8 } from 'node:buffer';
import iconv from 'iconv-lite';
import { invalid } from '@/core/failure';

export function decodeText(bytes: Buffer, name: string): { text: string; encoding: string } {
  // UTF-16 with no mark is full of zeros. A stray one in other text must not turn it into Chinese.
  const start = bytes.subarray(0, 1000);
  const zeros = start.filter((byte) => byte === 0).length;
  const isWide = /^(fffe|feff)/.test(bytes.toString('hex', 0, 2)) || zeros > start.length / 10;
  const encoding = isWide ? 'utf-16' : isUtf8(bytes) ? 'utf-8' : 'windows-1252';
  const text = iconv.decode(bytes, encoding);
  // Any bytes pass for Windows-1252, but Western text has no long runs of its upper half.
  if (
    text.includes('\0') ||
    (encoding === 'windows-1252' && /\P{ASCII}{4}|\ufffd|[ÃÂ][\xa0-\xbf]/u.test(text))
  ) {
    throw invalid(
      `${name} is not text in UTF-8, UTF-16 or Windows-1252.`,
      'Save it as UTF-8, or as "CSV UTF-8", with no NUL character in it.',
    );
  }
  return { text, encoding };
}
