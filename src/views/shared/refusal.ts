import type { FailureCode } from '@/core/failure';

const UNEXPECTED = 'Anki reported an error. Ask in the chat to find out more.';

/** The server's own messages are written for a model, and name its tools. */
const WORDS: Record<FailureCode, string> = {
  ankiUnreachable: 'Anki is not answering. Check that it is open, with its add-on installed.',
  ankiBusy:
    'Anki is busy. It may be syncing, showing a dialog or waiting for a profile to be opened.',
  outcomeUnknown: 'Anki stopped answering. Check that it is open.',
  unauthorized: 'Anki refused the connection. Check the API key in this connector’s settings.',
  readOnly: 'This connector is in read-only mode.',
  disabled: 'This is turned off in this connector’s settings.',
  unsupported: 'Anki’s add-on is too old for this. Update it under Tools › Add-ons.',
  invalidInput: 'The chat asked for something that cannot be shown. Ask again in other words.',
  notFound: 'That is no longer in Anki.',
  conflict: 'Something changed in Anki at the same moment.',
  duplicate: UNEXPECTED,
  confirmationRequired: UNEXPECTED,
  ankiError: UNEXPECTED,
};

/** A failed call, with a message for the user. It has no code if the server's reply never came. */
export class Refusal extends Error {
  constructor(
    readonly code?: FailureCode,
    message = code ? WORDS[code] : 'The chat did not get an answer from the Anki connector.',
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  if (error instanceof Refusal) return error.message;
  reportError(error);
  return 'Something went wrong in this view.';
}
