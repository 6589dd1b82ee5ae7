// Checked before an argument is converted or validated, since that takes many times its size in memory.
import { invalid } from '@/core/failure';

const MAX_ITEMS = 100_000;
const MAX_TEXT_LENGTH = 2_000_000;
/** These arguments carry a whole file, which has a limit of its own. */
const FILE_ARGUMENT = /(?<!fields)(^|\.)(data|url|content)$/;

export function checkItemCount(path: string, count: number, maxItems = MAX_ITEMS): void {
  if (count <= maxItems) return;
  throw invalid(
    `${path} has ${count} items, and the limit is ${maxItems}.`,
    'Send them in several calls.',
  );
}

export function checkTextLength(path: string, text: string): void {
  if (text.length <= MAX_TEXT_LENGTH || FILE_ARGUMENT.test(path)) return;
  throw invalid(
    `${path} has ${text.length} characters, and the limit is ${MAX_TEXT_LENGTH}.`,
    'Shorten it. A picture or sound goes in a media file.',
  );
}
