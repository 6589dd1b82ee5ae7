// Runs the tests against a bundle that counts the lines it runs. Arguments go to Jest.
// Code that a test imports and calls directly is not counted, nor is the views' browser code.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { createCoverageMap, type FileCoverageData } from 'istanbul-lib-coverage';
import { PACKAGE_ROOT } from '@/core/package';
import { buildProgram } from './build/program';
import { npm } from './support/programs';
import { scratchFolder } from './support/scratch';
import { printHead, printRow } from './support/table';

const MIN_PERCENT = 80;
const DIST = join(PACKAGE_ROOT, 'dist');

interface Instrumenter {
  instrumentSync(source: string, path: string): string;
  lastFileCoverage(): FileCoverageData;
}

// eslint-disable-next-line @typescript-eslint/no-require-imports -- It ships no types.
const { createInstrumenter } = require('istanbul-lib-instrument') as {
  createInstrumenter: (options: object) => Instrumenter;
};
const instrumenter = createInstrumenter({
  esModules: true,
  parserPlugins: ['typescript', 'decorators-legacy'],
});
const coverage = createCoverageMap();
const countsFolder = scratchFolder();

/** For each file, how often each statement ran. Whole coverage maps take minutes to merge. */
type Counts = [file: string, statements: FileCoverageData['s']][];

const SAVE_COUNTS = `;process.on('exit', () => require('node:fs').writeFileSync(
  ${JSON.stringify(countsFolder)} + '/' + require('node:crypto').randomUUID(),
  JSON.stringify(Object.values(globalThis.__coverage__).map(({ path, s }) => [path, s])),
));`;

function instrument(source: string, path: string): string {
  const code = instrumenter.instrumentSync(source, path);
  // With counts of zero, so that a file that is never loaded lowers the total.
  coverage.addFileCoverage(instrumenter.lastFileCoverage());
  return path.endsWith(join('cli', 'program.ts')) ? code + SAVE_COUNTS : code;
}

function report(): number {
  for (const name of readdirSync(countsFolder)) {
    const counts = JSON.parse(readFileSync(join(countsFolder, name), 'utf8')) as Counts;
    for (const [file, statements] of counts) {
      const { s: totals } = coverage.fileCoverageFor(file);
      for (const [id, count] of Object.entries(statements)) totals[id] = (totals[id] ?? 0) + count;
    }
  }
  printHead(`File below ${MIN_PERCENT}%`, '% of lines');
  for (const file of coverage.files().sort()) {
    const { pct } = coverage.fileCoverageFor(file).toSummary().lines;
    if (pct < MIN_PERCENT) printRow([relative(PACKAGE_ROOT, file), pct]);
  }
  const { pct } = coverage.getCoverageSummary().lines;
  printRow(['All files', pct]);
  return pct;
}

async function main(args: string[]): Promise<void> {
  npm(PACKAGE_ROOT, 'run', 'build');
  rmSync(join(DIST, 'bundle'), { recursive: true });
  await buildProgram(DIST, instrument);
  const jest = [require.resolve('jest/bin/jest'), ...args];
  const { status } = spawnSync(process.execPath, jest, { cwd: PACKAGE_ROOT, stdio: 'inherit' });
  npm(PACKAGE_ROOT, 'run', 'build');
  process.exitCode = report() >= MIN_PERCENT && status === 0 ? 0 : 1;
}

void main(process.argv.slice(2));
