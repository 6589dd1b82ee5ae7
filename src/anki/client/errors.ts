import { z } from 'zod';
import {
  ADDRESS_SETTING,
  CHECK_DATA_FOLDER,
  COLLECTION_SETTING,
  setting,
  SIGN_IN,
} from '@/core/advice';
import { Failure, type FailureCode, invalid } from '@/core/failure';
import type { Call } from './actions';
import { withoutIsolates } from './isolates';

/** The connection was never made, so Anki did nothing. */
export class Unreachable extends Failure {
  constructor(url: string, reason: string) {
    super(
      'ankiUnreachable',
      `Anki does not answer at ${url} (${reason}).`,
      `Open Anki, with the AnkiConnect add-on installed (code 2055492159). To work with no desktop, name a collection with ${COLLECTION_SETTING}.`,
    );
  }
}

/** The request may have reached Anki, but no answer came back. */
export class LostReply extends Failure {
  constructor(
    /** We, or a proxy in between, gave up waiting, so Anki may yet act. */
    readonly timedOut: boolean,
    message = timedOut ? 'Anki did not answer in time.' : 'The connection to Anki was cut.',
    hint = 'Anki may be syncing, closing or showing a dialog. Try again when it is idle.',
  ) {
    super(timedOut ? 'ankiBusy' : 'ankiUnreachable', message, hint);
  }
}

/** Anki recorded nothing and dropped its queue, so the same answer works the next time. */
export class NotAtTopOfQueue extends Failure {
  constructor() {
    super('conflict', 'Anki is showing another card.', 'Rate the card again.');
  }
}

export class WrongKey extends Failure {
  constructor() {
    super(
      'unauthorized',
      'Anki refused the API key.',
      `Set ${setting('ANKI_CONNECT_API_KEY', 'API key')} to the apiKey in AnkiConnect's config, or clear it if there is none.`,
    );
  }
}

/** Anki's reply was over the limit, and was not read. */
export class ReplyTooLarge extends Failure {
  constructor(maxBytes: number) {
    super(
      'invalidInput',
      `Anki's answer is larger than the limit of ${Math.round(maxBytes / 2 ** 20)} MB.`,
      'Ask for less in one call.',
    );
  }
}

/** Anki, or something in front of it, turned the request away unread. */
export function httpRefusal(status: number): Failure | undefined {
  switch (status) {
    case 401:
      return new WrongKey();
    case 403:
      return new Failure(
        'unauthorized',
        "Anki refused the request's origin or host (HTTP 403).",
        "Reach Anki at 127.0.0.1. If a proxy adds an Origin, list it in AnkiConnect's webCorsOriginList.",
      );
    case 405:
      return new Failure(
        'ankiUnreachable',
        "What listens at Anki's address takes no POST requests (HTTP 405).",
        `Check ${ADDRESS_SETTING}, and any proxy in between.`,
      );
    case 413:
      return invalid('The request is too large for Anki (HTTP 413).', 'Send less in one call.');
  }
}

export function missingAction(action: Call['action']): Failure {
  return new Failure(
    'unsupported',
    `This version of AnkiConnect cannot do "${action}".`,
    'Update it in Anki: Tools > Add-ons > Check for Updates.',
  );
}

const KNOWN_TEXTS: [RegExp, FailureCode, hint?: string][] = [
  [/^collection is not available/, 'ankiBusy', 'Open a profile in Anki, or let its sync finish.'],
  [
    /^collection is open in another program/,
    'ankiBusy',
    `Desktop Anki has this collection open. Close it, or remove ${COLLECTION_SETTING} to work through Anki.`,
  ],
  [
    /^collection cannot be opened/,
    'ankiError',
    `Check that ${COLLECTION_SETTING} names an .anki2 file.`,
  ],
  [/^backup failed/, 'ankiError', `Nothing was written. ${CHECK_DATA_FOLDER}`],
  [/^engine is stopping/, 'ankiBusy'],
  [/^field was edited meanwhile/, 'conflict', 'Read the note again, and edit what it holds now.'],
  [/^cannot create note because it is a duplicate/, 'duplicate'],
  [/^the rating is no longer|^a card was studied meanwhile/, 'conflict'],
  [/^the Add window holds a draft/, 'conflict', 'The user must add or discard it first.'],
  [/^invalid columnId/, 'invalidInput', 'AnkiConnect sorts only by a column that is shown.'],
  [/^sync: the name, password or key/, 'unauthorized', SIGN_IN],
  [/^sync: the server cannot be reached/, 'ankiUnreachable', 'Nothing is lost. Sync again later.'],
  [/^sync: .* would be replaced by an empty one/, 'conflict', 'Choose the other direction.'],
  [/^\w+ was not found/, 'notFound'],
];

/** Anki words its objection to a search or a template in the user's language, so no text can be matched. */
const CHECK_INPUT = new Set<Call['action']>([
  'findNotes',
  'findCards',
  'createModel',
  'updateModelTemplates',
]);

const FULL_SYNC_CAUSES: Record<string, string> = {
  2: 'The collection here and the one on the sync server have changed in ways that cannot be merged',
  3: 'The collection here is empty, and has to be downloaded from the sync server',
  4: 'The sync server has no collection yet, so this one has to be uploaded',
};

function syncFailure(text: string): Failure | undefined {
  if (text === 'sync: auth not configured') {
    return new Failure(
      'unauthorized',
      'Nothing was synced, because Anki is not signed in to AnkiWeb.',
      'The user can press Sync in desktop Anki, and sign in.',
    );
  }
  const cause = FULL_SYNC_CAUSES[/^Sync status (\d)/.exec(text)?.[1] ?? ''];
  if (cause === undefined) return undefined;
  return new Failure(
    'conflict',
    `${cause}. That takes a full sync, which replaces one side, so nothing was synced.`,
    'The user has to press Sync in Anki. Upload keeps what is on this computer, and Download what is on the server.',
  );
}

const V1_TYPES: Record<string, FailureCode> = {
  notFound: 'notFound',
  invalidParams: 'invalidInput',
  invalidSearch: 'invalidInput',
  validationFailed: 'invalidInput',
  conflict: 'conflict',
  editorConflict: 'conflict',
  invalidState: 'conflict',
  staleCursor: 'conflict',
  staleSession: 'conflict',
  unsupportedCapability: 'unsupported',
  authenticationRequired: 'unauthorized',
  busy: 'ankiBusy',
  collectionUnavailable: 'ankiBusy',
};

export const v1Error = z.object({
  code: z.number(),
  message: z.string(),
  data: z.looseObject({ type: z.string() }),
});
export type V1Error = z.output<typeof v1Error>;

/** What the request did before the crash may have been kept, so it counts as a lost reply. */
function libraryCrash(text: string): LostReply {
  return new LostReply(
    false,
    `Anki's library failed on this request (${text}).`,
    'The collection is open again, and other requests work. Tools > Check Database in Anki may mend the cause.',
  );
}

/** Keeps the error itself as the failure's cause. */
export function failureFromV1(action: Call['action'], error: V1Error): Failure {
  return Object.assign(failureFrom(action, error.message, error.data.type), { cause: error });
}

/** The one place that reads Anki's error texts. `v1Type` comes with errors of API v1. */
export function failureFrom(action: Call['action'], rawText: string, v1Type?: string): Failure {
  const text = withoutIsolates(rawText).replaceAll('<br>', ' ');
  if (text === 'valid api key must be provided') return new WrongKey();
  const fileLimit = action === 'retrieveMediaFile' && /^file is larger than (\d+)/.exec(text);
  if (fileLimit) return new ReplyTooLarge(Number(fileLimit[1]));
  if (text.startsWith('engine crashed')) return libraryCrash(text);
  if (text.includes('not at top of queue')) return new NotAtTopOfQueue();
  if (v1Type === 'methodNotFound' || /^unsupported action|unexpected keyword argument/.test(text)) {
    return missingAction(action);
  }

  const [, code, hint] = KNOWN_TEXTS.find(([pattern]) => pattern.test(text)) ?? [];
  const fallback = CHECK_INPUT.has(action)
    ? 'invalidInput'
    : (V1_TYPES[v1Type ?? ''] ?? 'ankiError');
  return syncFailure(text) ?? new Failure(code ?? fallback, `Anki says: ${text}`, hint);
}
