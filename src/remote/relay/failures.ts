import { Failure } from '@/core/failure';

export const OFFLINE = new Failure(
  'ankiUnreachable',
  'The computer with Anki is not connected to the relay. Nothing was changed.',
  'Ask the user to wake that computer, and to check that anki-mcp --tunnel runs there.',
);

export const LOST = new Failure(
  'outcomeUnknown',
  'The link to the computer with Anki broke before the answer came. The request may have run.',
  'When the computer is back, look at what Anki holds before repeating a change.',
);

export const BUSY = new Failure(
  'ankiBusy',
  'The relay carries at most 64 requests and 64 MB at a time for one account. Nothing was changed.',
  'Try again when the others have ended.',
);

export const MAX_OPEN_REQUESTS = 64;
export const MAX_BUFFERED_BYTES = 64 * 1024 * 1024;
