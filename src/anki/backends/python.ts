import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Config } from '@/config/config';
import { Failure, messageOf } from '@/core/failure';
import { renameWhenFree } from '@/core/files';
import { removeAbandoned } from '@/core/folders';
import { PACKAGE_ROOT } from '@/core/package';
import type { ProgressListener } from '../client/backend';

export const ENGINE_FOLDER = join(PACKAGE_ROOT, 'engine');

const REQUIREMENTS = 'requirements.txt';
const STAGING_PREFIX = 'installing-';
const HEARTBEAT_SECONDS = 5;
const PYTHON_COMMANDS = [
  'python3',
  'python',
  'py',
  ...[14, 13, 12, 11, 10].map((n) => `python3.${n}`),
];

interface Options extends Pick<Config, 'home' | 'environment'> {
  onProgress: ProgressListener;
  signal?: AbortSignal;
  /** A file in the engine's folder to install in place of the engine's own. */
  requirements?: string;
}

type Run = (command: string, ...args: string[]) => Promise<unknown>;

/**
 * The interpreter of a private environment with the pinned packages, installed if need be.
 * It is built aside and renamed into place, so that it is whole or absent and needs no lock.
 */
export async function ensurePython(options: Options): Promise<string> {
  const requirements = join(ENGINE_FOLDER, options.requirements ?? REQUIREMENTS);
  const pins = createHash('sha256')
    .update(await readFile(join(ENGINE_FOLDER, REQUIREMENTS)))
    .update(await readFile(requirements));
  const parent = join(options.home, 'python');
  const folder = join(parent, pins.digest('hex').slice(0, 12));
  const python = interpreterIn(folder);
  if (existsSync(python)) return python;

  await mkdir(parent, { recursive: true, mode: 0o700 });
  await removeAbandoned(parent, STAGING_PREFIX);
  const staging = await mkdtemp(join(parent, STAGING_PREFIX));
  options.onProgress("Installing Anki's library (first use only)");
  let [step, seconds] = ['Setting up Python', 0];
  const heartbeat = setInterval(
    () => options.onProgress(`${step} (${(seconds += HEARTBEAT_SECONDS)} s)`),
    HEARTBEAT_SECONDS * 1000,
  );
  try {
    await install(staging, requirements, options, () => (step = 'Downloading and unpacking'));
    // An environment whose base Python was uninstalled is left with a dead link.
    if (existsSync(folder) && !existsSync(python)) await rm(folder, { recursive: true });
    await renameWhenFree(staging, folder).catch((error: unknown) => {
      const anotherServerWon = existsSync(python);
      if (!anotherServerWon) throw error;
    });
    return python;
  } finally {
    clearInterval(heartbeat);
    await rm(staging, { recursive: true, force: true });
  }
}

async function install(
  folder: string,
  requirements: string,
  options: Options,
  onEnvironmentMade: () => void,
): Promise<void> {
  const { environment: env, signal } = options;
  const run: Run = (command, ...args) =>
    promisify(execFile)(command, args, { env, signal, windowsHide: true });
  const python = interpreterIn(folder);
  const hasUv = await succeeds(run('uv', '--version'));
  const base = hasUv ? '>=3.10' : await findPython(run);
  try {
    await (hasUv
      ? run('uv', 'venv', '--no-project', '--python', base, folder)
      : run(base, '-m', 'venv', folder));
    onEnvironmentMade();
    const pins = ['-r', requirements];
    await (hasUv
      ? run('uv', 'pip', 'install', '--python', python, '--compile-bytecode', ...pins)
      : run(python, '-m', 'pip', 'install', '--quiet', ...pins));
  } catch (error) {
    const { stdout = '', stderr = '' } = error as { stdout?: string; stderr?: string };
    throw new Failure(
      'ankiUnreachable',
      `Anki's library could not be installed: ${(stdout + stderr).trim().slice(-500) || messageOf(error)}`,
      'It needs the internet once, Python 3.10+ with venv (python3-venv on Debian and Ubuntu), and Windows, macOS 12+ or Linux with glibc 2.35+.',
    );
  }
}

async function findPython(run: Run): Promise<string> {
  for (const command of PYTHON_COMMANDS) {
    const check = 'import sys; sys.exit(sys.version_info < (3, 10))';
    if (await succeeds(run(command, '-c', check))) return command;
  }
  throw new Failure(
    'ankiUnreachable',
    'Working without desktop Anki needs Python 3.10 or newer, and none was found.',
    'Install Python from https://www.python.org/downloads/ (or install uv), then try again.',
  );
}

function interpreterIn(folder: string): string {
  return process.platform === 'win32'
    ? join(folder, 'Scripts', 'python.exe')
    : join(folder, 'bin', 'python');
}

function succeeds(work: Promise<unknown>): Promise<boolean> {
  return work.then(
    () => true,
    () => false,
  );
}
