// Installs and builds whatever is missing or stale. It runs before anything is installed.
import { execSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));

/** @param {string} path */
const changedAt = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** @param {string} command */
const run = (command) => execSync(command, { cwd: root, stdio: 'inherit' });

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  run('npm ci --include=dev --no-audit --no-fund');
}

const sources = readdirSync(join(root, 'src'), { recursive: true, encoding: 'utf8' });
const builtAt = changedAt('dist/main-stdio.js');
if (sources.some((source) => changedAt(join('src', source)) > builtAt)) run('npm run build');
