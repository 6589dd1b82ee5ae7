import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';

export const FOLDER = __dirname;

export const read = (...path: string[]) => JSON.parse(readFileSync(join(FOLDER, ...path), 'utf8'));

/** The scenarios that passed and failed, and each step that differed, as `scenario, step N`. */
export async function replay(...args: string[]) {
  const child = spawn(process.execPath, [join(FOLDER, 'replay.mjs'), ...args], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const output = await text(child.stdout);
  const failures = [...output.matchAll(/^FAIL (.*)((?:\n {2}.*)*)/gm)];
  const steps = failures.flatMap(([, name, lines]) =>
    [...lines!.matchAll(/^ {2}(step \d+)/gm)].map(([, step]) => `${name}, ${step}`),
  );
  return {
    passed: Number(/^(\d+) passed/m.exec(output)?.[1]),
    failed: failures.map(([, name]) => name!),
    steps: [...new Set(steps)],
  };
}
