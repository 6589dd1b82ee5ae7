import { createReadStream } from 'node:fs';
import { appendFile, mkdir, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { crc32 } from 'node:zlib';
import { DIMENSIONS } from './models';

// A record: the marker with the format's version, the text's key, the scale, a byte a dimension, a checksum.
const MARKER = Buffer.from('vec1');
const KEY_BYTES = 6;
const KEY_AT = MARKER.length;
const SCALE_AT = KEY_AT + KEY_BYTES;
const VALUES_AT = SCALE_AT + 4;
const CHECKSUM_AT = VALUES_AT + DIMENSIONS;
const RECORD_BYTES = CHECKSUM_AT + 4;

export interface StoredVector {
  values: Int8Array;
  /** The values times this have length 1. */
  scale: number;
}

/**
 * One model's vectors, by a hash of their text. Records are only appended and each is checked by
 * itself, so servers can share the file, and damage costs only the records that it touches.
 */
export class VectorFile {
  readonly vectors = new Map<number, StoredVector>();
  private bytesRead = 0;

  constructor(readonly file: string) {}

  /** Takes in what any server has appended. */
  async catchUp(): Promise<void> {
    const size = (await stat(this.file).catch(() => undefined))?.size ?? 0;
    if (size < this.bytesRead) {
      this.vectors.clear();
      this.bytesRead = 0;
    }
    if (size - this.bytesRead < RECORD_BYTES) return;
    const stream = createReadStream(this.file, { start: this.bytesRead, highWaterMark: 1 << 20 });
    const bytes = Buffer.concat((await stream.toArray()) as Buffer[]);
    let end = 0;
    for (
      let at = bytes.indexOf(MARKER);
      at >= 0;
      at = bytes.indexOf(MARKER, Math.max(at + 1, end))
    ) {
      if (this.take(bytes.subarray(at, at + RECORD_BYTES))) end = at + RECORD_BYTES;
    }
    // What follows the last good record may still be being written.
    this.bytesRead += end;
  }

  async append(keys: number[], vectors: Float32Array[]): Promise<void> {
    const records = vectors.map((vector, at) => recordOf(keys[at] ?? 0, vector));
    await mkdir(dirname(this.file), { recursive: true, mode: 0o700 });
    await appendFile(this.file, Buffer.concat(records), { mode: 0o600 });
    for (const record of records) this.take(record);
  }

  private take(record: Buffer): boolean {
    if (record.length < RECORD_BYTES) return false;
    if (record.readUInt32LE(CHECKSUM_AT) !== crc32(record.subarray(0, CHECKSUM_AT))) return false;
    this.vectors.set(record.readUIntLE(KEY_AT, KEY_BYTES), {
      values: new Int8Array(record.buffer, record.byteOffset + VALUES_AT, DIMENSIONS),
      scale: record.readFloatLE(SCALE_AT),
    });
    return true;
  }
}

function recordOf(key: number, vector: Float32Array): Buffer {
  const scale = Math.max(...vector.map(Math.abs)) / 127;
  const record = Buffer.alloc(RECORD_BYTES);
  MARKER.copy(record);
  record.writeUIntLE(key, KEY_AT, KEY_BYTES);
  record.writeFloatLE(scale, SCALE_AT);
  vector.forEach((value, at) => record.writeInt8(Math.round(value / scale), VALUES_AT + at));
  record.writeUInt32LE(crc32(record.subarray(0, CHECKSUM_AT)), CHECKSUM_AT);
  return record;
}
