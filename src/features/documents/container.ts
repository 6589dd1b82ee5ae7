/** How much of a file's start `containerOf` looks at. A PDF may have other bytes before its header. */
export const SIGNATURE_BYTES = 1024;

/** The kind of file that a document comes in. `compound` is Office's older container. */
export function containerOf(bytes: Buffer): 'pdf' | 'zip' | 'compound' | undefined {
  const start = bytes.toString('latin1', 0, SIGNATURE_BYTES);
  if (start.startsWith('PK\x03\x04')) return 'zip';
  if (start.startsWith('\xd0\xcf\x11\xe0')) return 'compound';
  return /%PDF-\d/.test(start) ? 'pdf' : undefined;
}
