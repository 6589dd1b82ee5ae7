// The build uses this instead of `program.ts`. It runs the bundled program with V8's compiled code from
// an earlier launch, which halves the start. Node 20 has no such cache of its own.
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';
import { crc32 } from 'node:zlib';
import type * as Program from './program';

/** Set by the build. It holds a hash of the content, so no cache can be stale. */
declare const BUNDLE_NAME: string;

const WARM_AFTER_MS = 2000;
const CHECKSUM_BYTES = 4;

export const main: typeof Program.main = (argv = process.argv.slice(2)) => {
  const filename = join(__dirname, 'bundle', BUNDLE_NAME);
  // The cache is stored beside the code: whoever can change it could change the code too.
  const mode = argv.includes('--stdio') ? 'stdio' : 'other';
  const cacheFile = `${filename}.${process.version}-${mode}.cache`;
  const cachedData = ifPossible(() => checked(readFileSync(cacheFile)));
  // The build makes it one function in ASCII, which Node takes without a copy.
  const script = new Script(readFileSync(filename).toString('latin1'), { filename, cachedData });
  if (!cachedData || script.cachedDataRejected) saveWhenWarm(script, cacheFile);

  const bundle = { exports: {} as typeof Program };
  const define = script.runInThisContext() as (...scope: unknown[]) => void;
  define(bundle, bundle.exports, createRequire(filename), dirname(filename));
  return bundle.exports.main(argv);
};

/** Saves after a delay, since V8 compiles each function only when it first runs. */
function saveWhenWarm(script: Script, file: string): void {
  const save = (): void => {
    process.off('exit', save);
    const draft = `${file}.${process.pid}.cache`;
    ifPossible(() => {
      writeFileSync(draft, withChecksum(script.createCachedData()));
      renameSync(draft, file);
    });
  };
  process.once('exit', save);
  setTimeout(save, WARM_AFTER_MS).unref();
}

/** V8 does not check the content of a cache, and a damaged one crashes the process. */
function withChecksum(code: Buffer): Buffer {
  const checksum = Buffer.alloc(CHECKSUM_BYTES);
  checksum.writeUInt32LE(crc32(code));
  return Buffer.concat([checksum, code]);
}

function checked(file: Buffer): Buffer | undefined {
  const code = file.subarray(CHECKSUM_BYTES);
  return file.readUInt32LE() === crc32(code) ? code : undefined;
}

/** A cache that is missing, or a folder that is read-only, only costs time. */
function ifPossible<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
