/** The pins of the oldest Anki that is supported. */
export const OLDEST_LIBRARY = 'requirements-oldest.txt';
