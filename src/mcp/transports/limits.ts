export const MAX_REQUEST_BYTES = 32 * 1024 * 1024;
