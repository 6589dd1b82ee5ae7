import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '@/core/package';
import { scratchFolder } from '../support/files';
import { launch } from '../support/program';

const copy = scratchFolder();
const bundle = join(copy, 'dist', 'bundle');
const start = () => launch(['--help'], {}, join(copy, 'bin', 'anki-mcp.js')).ended;
let cacheFile: string;
let intact: Buffer;

beforeAll(async () => {
  for (const name of ['bin', 'dist', 'package.json']) {
    const filter = (path) => !path.endsWith('.cache');
    cpSync(join(PACKAGE_ROOT, name), join(copy, name), { recursive: true, filter });
  }
  await start();
  cacheFile = join(
    bundle,
    readdirSync(bundle).find((name) => name.endsWith('.cache'))!,
  );
  intact = readFileSync(cacheFile);
});

it.each<[string, (bytes: Buffer) => Buffer]>([
  ['is empty', () => Buffer.alloc(0)],
  ['is cut short', (bytes) => bytes.subarray(0, bytes.length / 2)],
  ['is zeros after its start', (bytes) => bytes.fill(0, 4096)],
  ['has changed in the middle', (bytes) => bytes.fill(0xff, 50_000, 60_000)],
])("starts when V8's cache %s, and writes a new one", async (_, damage) => {
  const damaged = damage(Buffer.from(intact));
  writeFileSync(cacheFile, damaged);

  expect(await start()).toMatchObject({ code: 0, stdout: expect.stringContaining('--stdio') });
  expect(readFileSync(cacheFile).equals(damaged)).toBe(false);
});

it('keeps a cache that is intact', async () => {
  writeFileSync(cacheFile, intact);

  await start();

  expect(readFileSync(cacheFile).equals(intact)).toBe(true);
});
