import { join } from 'node:path';
import { build } from 'esbuild';
import { PACKAGE_ROOT } from '@/core/package';

/** Emscripten's loaders need `import.meta`, and CommonJS code needs these. */
const COMMONJS_NAMES = `import { createRequire as __createRequire } from 'node:module';
import { dirname as __folderOf } from 'node:path';
import { fileURLToPath as __pathOf } from 'node:url';
const require = __createRequire(import.meta.url), __filename = __pathOf(import.meta.url), __dirname = __folderOf(__filename);`;

/** What a library prints must stay out of stdout, which may carry the protocol. */
const PRINT_TO_STDERR = 'console.log = console.info = console.debug = console.error;';

/** A bundle for each `*.worker.ts`, so that heavy libraries stay out of the start. It gives the files that went in. */
export async function buildWorkers(dist: string): Promise<string[]> {
  const { metafile } = await build({
    absWorkingDir: PACKAGE_ROOT,
    entryPoints: ['src/**/*.worker.ts'],
    // Two levels down, like `src/core`, so that `PACKAGE_ROOT` is right in both.
    outdir: join(dist, 'workers'),
    entryNames: '[name]',
    outExtension: { '.js': '.mjs' },
    bundle: true,
    platform: 'node',
    format: 'esm',
    target: 'node20',
    loader: { '.wasm': 'file', '.ttf': 'file', '.gz': 'file' },
    banner: { js: COMMONJS_NAMES + PRINT_TO_STDERR },
    minifyWhitespace: true,
    legalComments: 'none',
    metafile: true,
    logLevel: 'warning',
  });
  return Object.keys(metafile.inputs);
}
