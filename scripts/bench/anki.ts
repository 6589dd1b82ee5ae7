import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { startEngine } from '@/anki/backends/engine-process';
import { ENGINE_FOLDER, ensurePython } from '@/anki/backends/python';
import { loadConfig } from '@/config/config';
import { RealAnki } from '../desktop/real-anki';
import { scratchFolder, scratchHome } from '../support/scratch';

const REVIEWS_PER_NOTE = 8;
const IN_ENGINE_FOLDER = { cwd: ENGINE_FOLDER, env: { ...process.env, PYTHONPATH: ENGINE_FOLDER } };
const onProgress = console.error;

export interface Library {
  /** The milliseconds of a job of `engine/tools/library_jobs.py`. */
  run(job: string): Promise<number>;
  stop(): Promise<unknown>;
}

export async function generatedCollection(notes: number): Promise<string> {
  const file = join(scratchFolder(), 'collection.anki2');
  const size = ['--notes', String(notes), '--reviews', String(REVIEWS_PER_NOTE * notes)];
  execFileSync(
    await python(),
    [join('tools', 'generate_collection.py'), file, ...size, '--seed', '1'],
    IN_ENGINE_FOLDER,
  );
  return file;
}

/** An Anki on a copy of a collection. */
export async function throwawayAnki(
  collection: string,
  onDesktop: boolean,
): Promise<{ url: string; stop(): Promise<void> }> {
  if (!onDesktop) {
    const config = loadConfig({ collection: copyOf(collection), home: scratchHome() });
    return startEngine(config, { port: 0, onProgress });
  }
  const anki = await RealAnki.start({ collection });
  // In front, Anki redraws its deck list after every note that AnkiConnect adds. Disabled, it cannot get the focus.
  await anki.run('mw.hide(); mw.setEnabled(False)');
  return { url: anki.ankiConnectUrl ?? anki.url, stop: () => anki.stop() };
}

/** Anki's library on a copy of a collection, with no server around it. */
export async function bareLibrary(collection: string): Promise<Library> {
  const child = spawn(await python(), [join('tools', 'library_jobs.py'), copyOf(collection)], {
    ...IN_ENGINE_FOLDER,
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const closed = once(child, 'close');
  const lines: AsyncIterator<string> = createInterface(child.stdout)[Symbol.asyncIterator]();
  return {
    async run(job) {
      child.stdin.write(`${job}\n`);
      const line = await lines.next();
      if (line.done) throw new Error(`The job ${job} failed in Anki's library.`);
      return Number(line.value);
    },
    stop() {
      child.stdin.end();
      return closed;
    },
  };
}

function python(): Promise<string> {
  return ensurePython({ ...loadConfig({ home: scratchHome() }), onProgress });
}

function copyOf(collection: string): string {
  const copy = join(scratchFolder(), 'collection.anki2');
  copyFileSync(collection, copy);
  return copy;
}
