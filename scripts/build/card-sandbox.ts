import { join } from 'node:path';
import { build } from 'esbuild';
import { PACKAGE_ROOT } from '@/core/package';

/** The page in which a card's scripts run, as one script for QuickJS. It gives the files that went in. */
export async function buildCardSandbox(dist: string): Promise<string[]> {
  const { metafile } = await build({
    absWorkingDir: PACKAGE_ROOT,
    entryPoints: ['src/views/card-sandbox/main.ts'],
    outfile: join(dist, 'workers', 'card-sandbox.js'),
    bundle: true,
    minify: true,
    target: 'es2022',
    legalComments: 'none',
    metafile: true,
    logLevel: 'warning',
  });
  return Object.keys(metafile.inputs);
}
