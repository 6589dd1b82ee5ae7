import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '@/core/package';
import { npm } from '../support/programs';
import { scratchFolder } from '../support/scratch';

export const RELEASE = join(PACKAGE_ROOT, 'release');
const BUNDLE = join(RELEASE, 'anki-mcp.mcpb');

interface Packed {
  filename: string;
  files: { path: string }[];
}

function pack(...args: string[]): Packed {
  mkdirSync(RELEASE, { recursive: true });
  const output = npm(PACKAGE_ROOT, 'pack', '--json', '--foreground-scripts=false', ...args);
  return (JSON.parse(output) as [Packed])[0];
}

export function mcpb(...args: string[]): void {
  const cli = join(PACKAGE_ROOT, 'node_modules', '@anthropic-ai', 'mcpb', 'dist', 'cli', 'cli.js');
  execFileSync(process.execPath, [cli, ...args]);
}

export function makeTarball(): string {
  return join(RELEASE, pack('--pack-destination', RELEASE).filename);
}

/** The tarball's files, with the manifest and its icon. Packing validates the manifest. */
export function makeBundle(): string {
  const folder = scratchFolder();
  const paths = [
    ...pack('--dry-run').files.map(({ path }) => path),
    'manifest.json',
    'docs/images/icon.png',
  ];
  for (const path of paths) cpSync(join(PACKAGE_ROOT, path), join(folder, path));
  mcpb('pack', folder, BUNDLE);
  return BUNDLE;
}

/** The registry wants the bundle's own address and hash. `repository` is `owner/name` at GitHub. */
export function makeRegistryEntry(repository: string): string {
  const text = readFileSync(join(PACKAGE_ROOT, 'server.json'), 'utf8').replaceAll(
    'OWNER/anki-mcp',
    repository,
  );
  const entry = JSON.parse(text) as { packages: object[] };
  const fileSha256 = createHash('sha256').update(readFileSync(BUNDLE)).digest('hex');
  const packages = entry.packages.map((one) => ({ ...one, fileSha256 }));
  const file = join(RELEASE, 'server.json');
  writeFileSync(file, JSON.stringify({ ...entry, packages }, null, 2));
  return file;
}
