// Runs the tests that need desktop Anki, then tool tests through our add-on. Arguments go to the first.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { PACKAGE_ROOT } from '@/core/package';
import { desktopPython, RealAnki } from './real-anki';

/** The add-on differs from the headless engine in how it takes turns, writes and undoes, not in text or files. */
const TOOL_TESTS = [
  'test/tools/(adding|batches|bulk|cards|decks|media|note-types|notes|other-writers|package)',
  'test/tools/(quiz|scheduler|stats|tags|undo)',
  'test/workflows/(mending|notes-folder|recipes)',
];

async function jest(args: string[], variables = {}): Promise<boolean> {
  const child = spawn(process.execPath, [require.resolve('jest/bin/jest'), ...args], {
    cwd: PACKAGE_ROOT,
    env: { ...process.env, ...variables },
    stdio: 'inherit',
  });
  const [code] = (await once(child, 'exit')) as [number | null];
  return code === 0;
}

async function toolTestsPass(): Promise<boolean> {
  const anki = await RealAnki.start();
  const passed = await jest(TOOL_TESTS, { ANKI_TEST_URL: anki.url });
  await anki.stop();
  const isClean = !anki.log.includes('Traceback');
  if (!isClean) console.error(anki.log);
  return passed && isClean;
}

async function main(args: string[]): Promise<void> {
  await desktopPython();
  // Not named `.test.ts`, so that `npm test` leaves them out.
  const passed = await jest([...args, '--testMatch', '**/test/desktop/*.desktop.ts']);
  process.exitCode = passed && (args.length > 0 || (await toolTestsPass())) ? 0 : 1;
}

void main(process.argv.slice(2));
