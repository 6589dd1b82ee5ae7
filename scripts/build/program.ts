import { copyFile, readFile, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { transformFile } from '@swc/core';
import { build, type BuildOptions, type Plugin } from 'esbuild';
import { PACKAGE_ROOT } from '@/core/package';
import { DECLARATIONS, listingsOf } from '@/mcp/catalog';

/** Only remote access loads these, and some are native or read files of their own. */
const REMOTE_ONLY = ['oidc-provider', 'libsql', 'ioredis', 'ws', 'open'];

/** Nest asks for these in case they are installed. */
const UNUSED_BY_NEST = [
  ...['class-validator', 'class-transformer', '@nestjs/websockets', '@grpc/*'],
  ...['kafkajs', 'mqtt', 'nats', 'amqplib', 'amqp-connection-manager'],
];

/** Listing the tools needs none of these. */
const LOADED_ON_FIRST_USE = [
  ...['ky', 'htmlparser2', 'domhandler', 'entities', 'css-select', '@adobe/css-tools'],
  ...['ipaddr.js', 'fastest-levenshtein'],
];

/** These lines of our libraries load Node's whole HTTP client and its calendar data, which a start never uses. */
const DEFERRED: [file: RegExp, eager: RegExp, lazy: string][] = [
  [
    /mcp-nest.*streamable-http\.transport\.js$/,
    /require\("@modelcontextprotocol\/node"\)/,
    'new Proxy({}, { get: (_, key) => $&[key] })',
  ],
  [
    /@nestjs.*logger\.service\.js$/,
    /new Intl\.DateTimeFormat\([^;]+/,
    '{ format: (time) => $&.format(time) }',
  ],
];

const deferring: Plugin = {
  name: 'deferring',
  setup(bundler) {
    for (const [filter, eager, lazy] of DEFERRED) {
      bundler.onLoad({ filter }, async ({ path }) => {
        const source = await readFile(path, 'utf8');
        if (!eager.test(source)) throw new Error(`${path} has changed: look at DEFERRED.`);
        return { contents: source.replace(eager, lazy) };
      });
    }
  },
};

/**
 * esbuild emits no decorator metadata, which Nest needs. The output is CommonJS, so that our code and
 * mcp-nest get the same build of the MCP SDK.
 */
const decorators: Plugin = {
  name: 'decorators',
  setup: (bundler) =>
    bundler.onLoad({ filter: /\.ts$/ }, async ({ path }) => {
      const { code } = await transformFile(path, {
        module: { type: 'commonjs', ignoreDynamic: true, lazy: LOADED_ON_FIRST_USE },
        jsc: {
          parser: { syntax: 'typescript', decorators: true },
          transform: { legacyDecorator: true, decoratorMetadata: true },
          target: 'es2023',
        },
      });
      return { contents: code };
    }),
};

const SHARED = {
  absWorkingDir: PACKAGE_ROOT,
  bundle: true,
  platform: 'node',
  target: 'node20',
  logLevel: 'warning',
} satisfies BuildOptions;

/** One file with all that a start needs, and the entry points that launch it. It gives the files that went in. */
export async function buildProgram(dist: string): Promise<string[]> {
  const { metafile } = await build({
    ...SHARED,
    entryPoints: ['src/cli/program.ts'],
    // As deep as `src/core`, from where the package's root is found.
    outdir: join(dist, 'bundle'),
    entryNames: 'anki-mcp-[hash]',
    external: [...REMOTE_ONLY, ...UNUSED_BY_NEST],
    // A script that V8 caches has no `import()`, and a raw template could not be put in ASCII.
    supported: { 'dynamic-import': false, 'template-literal': false },
    define: { BUILT_LISTINGS: JSON.stringify(JSON.stringify(listingsOf(DECLARATIONS))) },
    banner: { js: '(function (module, exports, require, __dirname) {' },
    footer: { js: '})' },
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    legalComments: 'none',
    metafile: true,
    plugins: [decorators, deferring],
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
