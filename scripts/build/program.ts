import { readFileSync } from 'node:fs';
import { copyFile, readFile, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { transform } from '@swc/core';
import { build, type BuildOptions, type Plugin } from 'esbuild';
import { PACKAGE_ROOT } from '@/core/package';
import { DECLARATIONS } from '@/mcp/catalog';
import { listingOf } from '@/mcp/kit/schemas';

/** `dependencies` holds what is installed instead of bundled: packages that only remote access loads. */
const { dependencies: INSTALLED } = JSON.parse(
  readFileSync(join(PACKAGE_ROOT, 'package.json'), 'utf8'),
) as { dependencies: Record<string, string> };

/** Nest asks for these in case they are installed. */
const UNUSED_BY_NEST = [
  ...['class-validator', 'class-transformer', '@nestjs/websockets', '@grpc/*'],
  ...['kafkajs', 'mqtt', 'nats', 'amqplib', 'amqp-connection-manager'],
];

/** Listing the tools needs none of these. */
const LOADED_ON_FIRST_USE = [
  ...['ky', 'htmlparser2', 'domhandler', 'entities', 'css-select', 'css-tree/parser'],
  ...['ipaddr.js', 'fastest-levenshtein', 'minimatch', '@bramus/specificity'],
  '@/text/markup/convert',
];

/** mcp-nest asks for this at the start, for a transport that we do not use. It loads Node's `fetch` and HTTP/2. */
const lazyNodeAdapter: Plugin = {
  name: 'lazy-node-adapter',
  setup(bundler) {
    bundler.onResolve({ filter: /^@modelcontextprotocol\/node$/ }, ({ path, importer }) =>
      importer.includes('mcp-nest') ? { path, namespace: 'lazy' } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'lazy' }, ({ path }) => ({
      contents: `module.exports = new Proxy({}, { get: (_, name) => require('${path}')[name] });`,
      resolveDir: PACKAGE_ROOT,
    }));
  },
};

/** Changes a source file before it is compiled. */
export type Instrument = (source: string, path: string) => string;

/**
 * esbuild emits no decorator metadata, which Nest needs. The output is CommonJS, so that our code and
 * mcp-nest get the same build of the MCP SDK.
 */
const decorators = (instrument: Instrument): Plugin => ({
  name: 'decorators',
  setup: (bundler) =>
    bundler.onLoad({ filter: /\.ts$/ }, async ({ path }) => {
      const { code } = await transform(instrument(await readFile(path, 'utf8'), path), {
        filename: path,
        module: { type: 'commonjs', ignoreDynamic: true, lazy: LOADED_ON_FIRST_USE },
        jsc: {
          parser: { syntax: 'typescript', decorators: true },
          transform: { legacyDecorator: true, decoratorMetadata: true },
          target: 'es2023',
        },
      });
      return { contents: code };
    }),
});

const SHARED = {
  absWorkingDir: PACKAGE_ROOT,
  bundle: true,
  platform: 'node',
  target: 'node20',
  logLevel: 'warning',
} satisfies BuildOptions;

/** One file with all that a start needs, and the entry points that launch it. It gives the files that went in. */
export async function buildProgram(
  dist: string,
  instrument: Instrument = (source) => source,
): Promise<string[]> {
  const { metafile } = await build({
    ...SHARED,
    entryPoints: ['src/cli/program.ts'],
    // Two levels down, like `src/core`, so that `PACKAGE_ROOT` is right in both.
    outdir: join(dist, 'bundle'),
    entryNames: 'anki-mcp-[hash]',
    external: [...Object.keys(INSTALLED), ...UNUSED_BY_NEST],
    // A script that V8 caches has no `import()`, and a raw template could not be put in ASCII.
    supported: { 'dynamic-import': false, 'template-literal': false },
    define: { BUILT_LISTINGS: JSON.stringify(JSON.stringify(DECLARATIONS.map(listingOf))) },
    banner: { js: '(function (module, exports, require, __dirname) {' },
    footer: { js: '})' },
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    legalComments: 'none',
    metafile: true,
    plugins: [decorators(instrument), lazyNodeAdapter],
  });
  const bundle = Object.keys(metafile.outputs).find((name) => name.endsWith('.js')) ?? '';
  const code = await readFile(join(PACKAGE_ROOT, bundle), 'utf8');
  const escape = (sign: string): string => `\\u${sign.charCodeAt(0).toString(16).padStart(4, '0')}`;
  await writeFile(join(PACKAGE_ROOT, bundle), code.replace(/[\x80-\uffff]/g, escape));
  // SQLite's loader looks for it beside its own code.
  await copyFile(
    require.resolve('node-sqlite3-wasm/dist/node-sqlite3-wasm.wasm'),
    join(dist, 'bundle', 'node-sqlite3-wasm.wasm'),
  );
  await build({
    ...SHARED,
    entryPoints: ['src/main-*.ts'],
    outdir: dist,
    alias: { '@/cli/program': './src/cli/launcher.ts' },
    define: { BUNDLE_NAME: JSON.stringify(basename(bundle)) },
  });
  return Object.keys(metafile.inputs);
}
