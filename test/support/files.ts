import { execFile } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ENGINE_FOLDER } from '@/anki/backends/python';
import { PACKAGE_ROOT } from '@/core/package';

const cleanups: (() => unknown)[] = [];

/** Runs when the test file ends, the last registered first. */
export function atEnd(cleanup: () => unknown) {
  cleanups.push(cleanup);
}

afterAll(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
});

export function scratchFolder() {
  // The temporary folder is behind a link on macOS, and may have a short name on Windows.
  const folder = realpathSync.native(mkdtempSync(join(tmpdir(), 'anki-mcp-test-')));
  // Windows keeps a file locked for a moment after its program ends.
  atEnd(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** The permission bits of other users. Windows has none: it goes by the folder's access list. */
export const modeForOthers = (path: string) =>
  process.platform === 'win32' ? 0 : statSync(path).mode & 0o077;

export const scratchCollection = () => join(scratchFolder(), 'collection.anki2');

/** An empty ANKI_MCP_HOME in which Anki's library is installed already. */
export function scratchHome() {
  const home = scratchFolder();
  symlinkSync(join(PACKAGE_ROOT, '.cache', 'python'), join(home, 'python'), 'junction');
  return home;
}

export const PYTHON = process.env.TEST_PYTHON!;

export async function python(args: string[], env = {}) {
  const options = { env: { ...process.env, PYTHONPATH: ENGINE_FOLDER, ...env }, maxBuffer: 1e8 };
  return (await promisify(execFile)(PYTHON, args, options)).stdout;
}

/** Python that opens `sys.argv[1]` with Anki's own library, as `col`. */
export const opening = (language = 'en') => `
import json, sys, anki.lang
from anki.collection import Collection
anki.lang.set_lang("${language}")
col = Collection(sys.argv[1])
`;

/** Runs Python on a closed collection, with no code of ours in between, and gives its `result`. */
export async function withLibrary(file: string, code: string, { language = 'en', env = {} } = {}) {
  const script = `${opening(language)}\nresult = None\n${code}\ncol.close()\nprint(json.dumps(result))`;
  return JSON.parse((await python(['-c', script, file], env)).trim().split('\n').at(-1)!);
}

export async function generateCollection(options: string, env = {}) {
  const file = scratchCollection();
  const generator = join(ENGINE_FOLDER, 'tools', 'generate_collection.py');
  await python([generator, file, ...options.split(' ')], env);
  return file;
}

/** A picture of one pixel. Padding after its end makes it a different, larger file. */
export function png(padding = 0) {
  const pixel =
    'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==';
  return Buffer.concat([Buffer.from(pixel, 'base64'), Buffer.alloc(padding)]);
}

/** A sound with this many silent bytes. */
export function wav(length = 8) {
  return Buffer.concat([Buffer.from('RIFF\0\0\0\0WAVEfmt '), Buffer.alloc(length)]);
}
