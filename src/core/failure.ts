export type FailureCode =
  | 'ankiUnreachable'
  | 'ankiBusy'
  | 'unauthorized'
  | 'notFound'
  | 'invalidInput'
  | 'duplicate'
  | 'conflict'
  | 'readOnly'
  | 'disabled'
  | 'unsupported'
  | 'confirmationRequired'
  | 'outcomeUnknown'
  | 'ankiError';

/** Something that a caller can be told: the message names the cause, the hint the next step. */
export class Failure extends Error {
  constructor(
    readonly code: FailureCode,
    message: string,
    readonly hint?: string,
  ) {
    super(message);
  }

  /** The cause and the next step as one text. */
  get explanation(): string {
    // Anki's own messages end with no full stop.
    return this.hint ? `${this.message.replace(/(?<=\w)$/, '.')} ${this.hint}` : this.message;
  }
}

export function invalid(message: string, hint?: string): Failure {
  return new Failure('invalidInput', message, hint);
}

export function messageOf(error: unknown): string {
  return (error as Partial<Error> | undefined)?.message ?? String(error);
}

/** For `.catch()`: turns a failure into a value, and lets bugs through. */
export function failureAsValue(error: unknown): Failure {
  if (error instanceof Failure) return error;
  throw error;
}

/** The same for work that is not awaited. */
export function attempt<T>(work: () => T): T | Failure {
  try {
    return work();
  } catch (error) {
    return failureAsValue(error);
  }
}

/** For `.catch()`: a failure with this code becomes `undefined`. */
export function ignoring(code: FailureCode): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof Failure && error.code === code) return undefined;
    throw error;
  };
}
