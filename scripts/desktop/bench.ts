// Times single requests to our add-on in real Anki, and to the AnkiConnect of ANKI_TEST_ADDON beside it.
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { printHead, printRow } from '../support/table';
import { RealAnki } from './real-anki';

const NOTES = 1000;
const WARM_UP = 20;
const RUNS = 200;

/** On a new connection each time, as the server does it. */
async function call(url: string, action: string, params?: object): Promise<unknown> {
  const body = JSON.stringify({ action, version: 6, params });
  const reply = await new Promise<string>((resolve, reject) => {
    request(url, { method: 'POST', agent: false }, (response) => resolve(text(response)))
      .on('error', reject)
      .end(body);
  });
  const { result, error } = JSON.parse(reply) as { result: unknown; error: string | null };
  if (error !== null) throw new Error(`${action}: ${error}`);
  return result;
}

async function timesOf(work: () => Promise<unknown>): Promise<string> {
  const times: number[] = [];
  for (let run = -WARM_UP; run < RUNS; run++) {
    const started = performance.now();
    await work();
    if (run >= 0) times.push(performance.now() - started);
  }
  times.sort((a, b) => a - b);
  return [0.5, 0.95].map((share) => times[Math.floor(share * RUNS)]?.toFixed(1)).join(' / ');
}

async function benchmark({ url, ankiConnectUrl }: RealAnki): Promise<void> {
  const notes = Array.from({ length: NOTES }, (_, number) => ({
    deckName: 'Default',
    modelName: 'Basic',
    fields: { Front: `question ${number}`, Back: `answer ${number}` },
  }));
  const ids = (await call(url, 'addNotes', { notes })) as number[];
  const reads = {
    deckNamesAndIds: undefined,
    findNotes: { query: 'front:question*7' },
    notesInfo: { notes: ids.slice(0, 10) },
  };

  printHead('Median / 95th percentile, ms', 'Our add-on', 'AnkiConnect');
  for (const [action, params] of Object.entries(reads)) {
    const cells = [action];
    for (const target of [url, ankiConnectUrl]) {
      cells.push(target ? await timesOf(() => call(target, action, params)) : 'not installed');
    }
    printRow(cells);
  }
}

void RealAnki.start().then((anki) => benchmark(anki).finally(() => anki.stop()));
