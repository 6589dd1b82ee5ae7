// Runs ruff and mypy on the engine, from a private environment with their pinned versions.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { ENGINE_FOLDER, ensurePython } from '@/anki/backends/python';
import { PACKAGE_ROOT } from '@/core/package';

const CHECKS = [['ruff', 'check'], ['ruff', 'format', '--check'], ['mypy']];

async function main(): Promise<void> {
  const python = await ensurePython({
    home: join(PACKAGE_ROOT, '.cache'),
    requirements: 'requirements-dev.txt',
    environment: process.env,
    onProgress: console.log,
  });
  for (const check of CHECKS) {
    execFileSync(python, ['-m', ...check], { cwd: ENGINE_FOLDER, stdio: 'inherit' });
  }
}

void main();
