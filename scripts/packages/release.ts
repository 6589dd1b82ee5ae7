// Makes the MCPB bundle in release/. Given `owner/name`, it makes all the files of a release there.
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '@/core/package';
import { makeBundle, makeRegistryEntry, makeTarball, RELEASE } from './make';

const [repository] = process.argv.slice(2);
const ADDON = 'anki-mcp.ankiaddon';

console.log(makeBundle());
if (repository) {
  console.log(makeTarball());
  console.log(makeRegistryEntry(repository));
  copyFileSync(join(PACKAGE_ROOT, 'dist', ADDON), join(RELEASE, ADDON));
}
