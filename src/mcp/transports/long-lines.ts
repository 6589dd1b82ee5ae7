import { Transform } from 'node:stream';
import type { RequestId } from '@modelcontextprotocol/server';

const NEWLINE = 0x0a;
const EDGE_BYTES = 200;

// Clients write a request's id before its params or after them, with only strings further out.
const TEXT_MEMBER = String.raw`\s*"\w+"\s*:\s*"[\w./]*"\s*`;
const ID_MEMBER = String.raw`\s*"id"\s*:\s*(0|[1-9]\d*|"[\w.:-]*")\s*`;
const ID_AT_START = new RegExp(String.raw`^\s*\{(?:${TEXT_MEMBER},)*${ID_MEMBER},`);
const ID_AT_END = new RegExp(String.raw`,${ID_MEMBER}(?:,${TEXT_MEMBER})*\}\s*$`);

/**
 * Passes on each line of up to `maxBytes`, and drops a longer one, keeping only its two ends.
 * `onDropped` gets the JSON-RPC id found in those ends.
 */
export function dropLongLines(maxBytes: number, onDropped: (id?: RequestId) => void): Transform {
  let pieces: Buffer[] = [];
  let size = 0;
  /** Set once the line is too long. `pieces` then holds only its end so far. */
  let start: string | undefined;

  function add(piece: Buffer): void {
    pieces.push(piece);
    size += piece.length;
    if (size <= maxBytes) return;
    start ??= Buffer.concat(pieces, EDGE_BYTES).toString();
    pieces = [Buffer.concat(pieces.slice(-2)).subarray(-EDGE_BYTES)];
  }

  function endLine(output: Transform): void {
    if (start === undefined) {
      // One chunk a line, since the SDK copies its whole buffer for each chunk.
      output.push(Buffer.concat(pieces));
    } else {
      const id = (ID_AT_START.exec(start) ?? ID_AT_END.exec(Buffer.concat(pieces).toString()))?.[1];
      onDropped(id === undefined ? undefined : (JSON.parse(id) as RequestId));
    }
    [pieces, size, start] = [[], 0, undefined];
  }

  return new Transform({
    transform(chunk: Buffer, _encoding, done) {
      let rest = chunk;
      for (let end = rest.indexOf(NEWLINE); end >= 0; end = rest.indexOf(NEWLINE)) {
        add(rest.subarray(0, end + 1));
        endLine(this);
        rest = rest.subarray(end + 1);
      }
      if (rest.length > 0) add(rest);
      done();
    },
  });
}
