/** Anki's translations wrap each inserted value in invisible marks of text direction. */
export function withoutIsolates(text: string): string {
  return text.replace(/[\u2068\u2069]/g, '');
}
