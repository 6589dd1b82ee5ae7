export const MAX_REQUEST_BYTES = 32 * 1024 * 1024;
export const REQUEST_TOO_LARGE = `A request may have at most ${MAX_REQUEST_BYTES / 2 ** 20} MB.`;
