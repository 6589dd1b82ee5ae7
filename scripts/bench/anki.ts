import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { startEngine } from '@/anki/engine/engine-process';
import { ENGINE_FOLDER, ensurePython } from '@/anki/engine/python';
import { loadConfig } from '@/config/config';
import { RealAnki } from '../desktop/real-anki';
import { scratchFolder, scratchHome } from '../support/scratch';

const REVIEWS_PER_NOTE = 8;

/** An Anki on a generated collection. */
export async function throwawayAnki(
  notes: number,
  onDesktop: boolean,
): Promise<{ url: string; stop(): Promise<void> }> {
  const collection = join(scratchFolder(), 'collection.anki2');
  const config = loadConfig({ collection, home: scratchHome() });
  const onProgress = console.error;
  const size = ['--notes', String(notes), '--reviews', String(REVIEWS_PER_NOTE * notes)];
  execFileSync(
    await ensurePython({ ...config, onProgress }),
    [join('tools', 'generate_collection.py'), collection, ...size, '--seed', '1'],
    { cwd: ENGINE_FOLDER, env: { ...process.env, PYTHONPATH: ENGINE_FOLDER } },
  );
  if (!onDesktop) return startEngine(config, { port: 0, onProgress });

  const anki = await RealAnki.start({ collection });
  // In front, Anki redraws its deck list after every note that AnkiConnect adds.
  await anki.run('mw.hide()');
  return { url: anki.ankiConnectUrl ?? anki.url, stop: () => anki.stop() };
}
