import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { PACKAGE_ROOT } from '@/core/package';
import { PROGRAM } from '../../scripts/support/programs';
import { atEnd, scratchHome } from './files';

/** Optimising the WebAssembly in Node's own `fetch` costs a short-lived server more CPU than its start. */
const NODE_FLAGS = ['--liftoff-only'];

const OWN_VARIABLE =
  /^(ANKI_|ANKICONNECT_|ALLOWED_|TUNNEL_)|^(READ_ONLY|PORT|HOST|LOG_LEVEL|REDIS_URL|BROWSER)$/;

function environment(variables: object) {
  const inherited = Object.entries(process.env).filter(([name]) => !OWN_VARIABLE.test(name));
  // Reading extra certificates slows each start, and the tests connect to loopback alone.
  const noCertificates = { NODE_EXTRA_CA_CERTS: '' };
  return {
    ...Object.fromEntries(inherited),
    ...noCertificates,
    ANKI_MCP_HOME: scratchHome(),
    // Only a test that asks for it may download a model.
    ANKI_MCP_MATCH_BY_MEANING: 'false',
    ...variables,
  };
}

/** Starts the built program. */
export function launch(args: string[], variables = {}, entry = PROGRAM) {
  const child = spawn(process.execPath, [...NODE_FLAGS, entry, ...args], {
    env: environment(variables),
  });
  const output = { stdout: '', stderr: '' };
  child.stdout.on('data', (chunk) => (output.stdout += chunk));
  child.stderr.on('data', (chunk) => (output.stderr += chunk));
  const ended = once(child, 'close').then(([code]) => ({ ...output, code }));
  atEnd(() => (child.kill(), ended));
  /** Waits until it prints this, and gives the pattern's group, or else all of the match. */
  const printed = async (pattern: RegExp) => {
    while (!pattern.test(output.stdout)) {
      const hasEnded = await Promise.race([once(child.stdout, 'data').then(() => false), ended]);
      if (hasEnded) throw new Error(`It ended: ${output.stderr}`);
    }
    return pattern.exec(output.stdout)!.at(-1)!;
  };
  return { child, output, ended, printed, url: () => printed(/http:\/\/127[\d.:]+[\w/]*/) };
}

/** Starts the built program once a client connects through it. */
export function stdioTransport(
  args: string[],
  variables: object,
  stderr: 'pipe' | 'inherit',
  nodeFlags = NODE_FLAGS,
) {
  return new StdioClientTransport({
    command: process.execPath,
    args: [...nodeFlags, join(PACKAGE_ROOT, 'dist', 'main-stdio.js'), ...args],
    env: environment(variables),
    stderr,
  });
}
