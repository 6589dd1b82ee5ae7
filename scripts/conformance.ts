// Runs the scenarios of the official MCP conformance suite that need no fixture tools.
import { spawn, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { addressOf, installApart, PROGRAM, stop } from './support/programs';
import { scratchHome } from './support/scratch';

/** It needs Node 22, so it is no dependency of a project that runs on 20. */
const SUITE = '@modelcontextprotocol/conformance@0.2.0-alpha.12';

const BOTH_ERAS = [
  'completion-complete',
  'tools-list',
  'resources-list',
  'prompts-list',
  'server-sse-multiple-streams',
  'dns-rebinding-protection',
];
const SCENARIOS = {
  '2025-11-25': ['server-initialize', 'ping', 'logging-set-level', ...BOTH_ERAS],
  '2026-07-28': [...BOTH_ERAS, 'caching', 'http-header-validation', 'sep-2164-resource-not-found'],
};

async function main(node = process.execPath): Promise<void> {
  const suite = join(
    installApart('conformance', SUITE),
    '@modelcontextprotocol/conformance/dist/index.js',
  );
  const home = scratchHome();
  const server = spawn(process.execPath, [PROGRAM, '--port', '0', '--backend', 'embedded'], {
    env: { ...process.env, ANKI_MCP_HOME: home },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const url = await addressOf(server);

  for (const [revision, scenarios] of Object.entries(SCENARIOS)) {
    for (const scenario of scenarios) {
      const args = ['server', '--url', url, '--scenario', scenario, '--spec-version', revision];
      const run = spawnSync(node, [suite, ...args], { cwd: home, encoding: 'utf8' });
      const tally = /Passed: [1-9].* 0 failed.*/.exec(run.stdout)?.[0];
      console.log(`${revision} ${scenario}: ${tally ?? run.stdout + run.stderr}`);
      if (run.status !== 0 || !tally) process.exitCode = 1;
    }
  }
  await stop(server);
}

// On Node 20, name a newer Node for the suite: npm run test:conformance -- path/to/node
void main(process.argv[2]);
