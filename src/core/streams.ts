/** Undefined if there are over `maxBytes`. The stream is then closed, with its rest unread. */
export async function readUpTo(
  stream: AsyncIterable<Uint8Array>,
  maxBytes: number,
  announcedBytes = 0,
): Promise<Buffer | undefined> {
  const chunks: Uint8Array[] = [];
  let received = 0;
  for await (const chunk of stream) {
    received += chunk.length;
    if (Math.max(announcedBytes, received) > maxBytes) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
