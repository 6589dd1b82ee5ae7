import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Job } from './jobs';

const [FILES, FILES_PER_SUBFOLDER, CARDS_PER_FILE] = [1000, 50, 5];
const PROSE = 'Some **prose** about the topic, with a [[link]] to another page.\n\n'.repeat(5);

let path: string;
let changeId: string | undefined;

function writeFolder(): void {
  path = mkdtempSync(join(tmpdir(), 'anki-mcp-bench-'));
  for (let file = 0; file < FILES; file++) {
    const folder = join(path, `Subject ${Math.floor(file / FILES_PER_SUBFOLDER)}`);
    const cards = Array.from(
      { length: CARDS_PER_FILE },
      (_, card) => `Q: What is point ${card} of topic ${file}?\nA: It is **answer** ${card}.\n\n`,
    );
    mkdirSync(folder, { recursive: true });
    writeFileSync(
      join(folder, `Topic ${file}.md`),
      `---\ntags: [benchmark]\n---\n# Topic ${file}\n\n${PROSE}## Cards\n\n${cards.join('')}`,
    );
  }
}

export const FOLDER_JOBS: Job[] = [
  {
    name: 'An unchanged folder of 1,000 files',
    oursAlone: true,
    runs: 3,
    async prepare({ call, help }) {
      writeFolder();
      const request = { path, deckName: 'Benchmark folder', createDeck: true };
      ({ changeId } = await help<{ changeId: string }>('importNotes', request));
      return async () => {
        const { skipped } = await call<{ skipped: number }>('importNotes', request);
        if (skipped !== FILES * CARDS_PER_FILE) throw new Error(`${skipped} cards were unchanged.`);
      };
    },
    async cleanUp(help) {
      rmSync(path, { recursive: true });
      await help('undoChange', { changeId });
    },
  },
];
