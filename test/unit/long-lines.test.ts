import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { dropLongLines } from '@/mcp/transports/long-lines';

const params = { id: 99, data: 'x'.repeat(1000), note: { id: 98 } };

describe.each([1, 7, 5000])('in chunks of %i bytes', (size) => {
  it.each([
    [{ jsonrpc: '2.0', id: 3, method: 'tools/call', params }, 3],
    [{ method: 'tools/call', params, jsonrpc: '2.0', id: 0 }, 0],
    [{ params, id: 'call-1', jsonrpc: '2.0' }, 'call-1'],
    [{ jsonrpc: '2.0', method: 'notifications/x', params }, undefined],
  ])('drops a long line, finds its id, and keeps its neighbours (%#)', async (message, id) => {
    const bytes = Buffer.from(`één\n${JSON.stringify(message)}\r\ntwo\n`);
    const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, i) =>
      bytes.subarray(i * size, (i + 1) * size),
    );
    const dropped: unknown[] = [];

    const kept = await text(
      Readable.from(chunks).pipe(dropLongLines(500, (id) => dropped.push(id))),
    );

    expect([kept, dropped]).toStrictEqual(['één\ntwo\n', [id]]);
  });
});
