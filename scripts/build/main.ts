// Makes dist/. It checks no types: `npm run type-check` does.
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { zipSync } from 'fflate';
import { addonFiles } from '@/anki/addon/files';
import { PACKAGE_ROOT } from '@/core/package';
import { buildCardSandbox } from './card-sandbox';
import { licencesOf } from './licences';
import { buildProgram } from './program';
import { buildViews } from './views';
import { buildWorkers } from './workers';

const DIST = join(PACKAGE_ROOT, 'dist');

/** Packages whose code another package holds, without their notice. */
const INLINED = ['node_modules/css-tree/'];

/** The file that Anki's Tools > Add-ons > Install from file takes. */
async function buildAddon(): Promise<void> {
  const { files } = await addonFiles();
  await writeFile(join(DIST, 'anki-mcp.ankiaddon'), zipSync(Object.fromEntries(files)));
}

async function main(): Promise<void> {
  await rm(DIST, { recursive: true, force: true });
  await mkdir(DIST);
  const [inViews, inWorkers, inSandbox] = await Promise.all([
    buildViews(DIST),
    buildWorkers(DIST),
    buildCardSandbox(DIST),
    buildAddon(),
  ]);
  // Last, since its entry points are the sign of a finished build.
  const inProgram = await buildProgram(DIST);
  await writeFile(
    join(DIST, 'THIRD-PARTY-LICENSES.txt'),
    licencesOf([...inProgram, ...inViews, ...inWorkers, ...inSandbox, ...INLINED]),
  );
}

void main();
