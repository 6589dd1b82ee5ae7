// Installs one kind of package outside the checkout, and uses it: smoke.ts pack | git | mcpb | docker
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { PACKAGE_ROOT } from '@/core/package';
import { overStdio } from '../support/client';
import { npm } from '../support/programs';
import { scratchFolder, scratchHome } from '../support/scratch';
import { tryCompose } from './compose';
import { makeBundle, makeTarball, mcpb } from './make';
import { tryOut } from './trial';

const MAX_BUNDLE_BYTES = 30_000_000;

function install(source: string): string {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'package.json'), '{}');
  npm(folder, 'install', '--prefer-offline', source);
  return join(folder, 'node_modules', 'anki-mcp', 'bin', 'anki-mcp.js');
}

async function tryProgram(args: string[], settings = {}): Promise<void> {
  const folder = scratchFolder();
  const variables = {
    ...settings,
    ANKI_MCP_HOME: scratchHome(),
    ANKI_COLLECTION: join(folder, 'mine.anki2'),
  };
  await tryOut((await overStdio([process.execPath, ...args], variables, folder)).client, folder);
}

async function tryBundle(): Promise<void> {
  const [bundle, folder] = [makeBundle(), scratchFolder()];
  mcpb('unpack', bundle, folder);
  mcpb('validate', join(folder, 'manifest.json'));
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  assert.deepEqual(
    files.filter((file) => /node_modules|\.node$/.test(file)),
    [],
  );
  assert.ok(statSync(bundle).size < MAX_BUNDLE_BYTES);

  type Manifest = { server: { mcp_config: { args: string[]; env: Record<string, string> } } };
  const { args, env } = (
    JSON.parse(readFileSync(join(folder, 'manifest.json'), 'utf8')) as Manifest
  ).server.mcp_config;
  const launch = args.map((arg) => arg.replace('${__dirname}', folder));
  // A setting that was left alone arrives as its placeholder, and one that was cleared as a blank.
  for (const settings of [env, Object.fromEntries(Object.keys(env).map((name) => [name, '']))]) {
    const { client } = await overStdio([process.execPath, ...launch], {
      ...settings,
      ANKI_MCP_HOME: scratchHome(),
    });
    assert.ok((await client.listTools()).tools.some(({ name }) => name === 'addNotes'));
    await client.close();
    await tryProgram(launch, settings);
  }
}

const TRIALS: Record<string, () => Promise<void>> = {
  pack: () => tryProgram([install(makeTarball()), '--stdio']),
  // It installs what is committed.
  git: () => tryProgram([install(`git+${pathToFileURL(PACKAGE_ROOT).href}`), '--stdio']),
  mcpb: tryBundle,
  docker: () => tryCompose(install(makeTarball())),
};

const kind = process.argv[2] ?? '';
const trial = TRIALS[kind];
assert.ok(trial, `Name one of: ${Object.keys(TRIALS).join(', ')}`);
void trial().then(() => console.log(`${kind}: passed.`));
