// Follows matchNotes from its first call, through indexing and a restart, until the server is idle.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { Catalog } from '@/features/matching/catalog';
import { DIMENSIONS, vectorFileOf } from '@/features/matching/models';
import { VectorFile } from '@/features/matching/vector-file';
import { median, printHead, printRow } from '../support/table';
import { generatedCollection, throwawayAnki } from './anki';
import { countingProxy } from './counting-proxy';
import { type Job, JOBS } from './jobs';
import { FIRST_MATCH, LATER_MATCH } from './match-jobs';
import { MeasuredServer } from './measured-server';

const { values: flags } = parseArgs({
  options: {
    /** As for `npm run bench`. */
    anki: { type: 'string' },
    desktop: { type: 'boolean', default: false },
    notes: { type: 'string', default: '50000' },
  },
});

const OTHER_JOBS = JOBS.filter(({ name }) =>
  /^(Search|Deck statistics|Edit 100|50 reads)/.test(name),
);
const RATE_SECONDS = 10;
const IDLE_SECONDS = 70;

async function countVectors(vectors: VectorFile): Promise<number> {
  await vectors.catchUp();
  return vectors.vectors.size;
}

/** Comparing takes as long with any numbers, and the real ones take minutes to make. */
async function fillWithRandom(vectors: VectorFile, folder: string): Promise<void> {
  const name = readdirSync(folder).find((name) => name.endsWith('.notes')) ?? '';
  const keys = new Catalog(join(folder, name)).select().map(({ key }) => key);
  const random = (): Float32Array =>
    new Float32Array(DIMENSIONS).map(() => (Math.random() - 0.5) / 6);
  await vectors.append(keys, keys.map(random));
}

async function measure(server: MeasuredServer, helper: MeasuredServer): Promise<void> {
  const time = async (name: string, job: Job, count: number): Promise<void> => {
    const runs = [];
    while (runs.length < count) runs.push(await server.run(job, helper));
    printRow([
      name,
      Math.round(median(runs.map(({ ms }) => ms))),
      Math.round(Math.max(...runs.map(({ freezeMs }) => freezeMs))),
      Math.max(...runs.map(({ megabytes }) => megabytes)),
    ]);
  };
  const vectors = new VectorFile(vectorFileOf(server.home, 'english'));

  printHead('Job', 'ms', 'Longest request, ms', 'MB');
  await time('First answer', FIRST_MATCH, 1);
  for (let tries = 0; (await countVectors(vectors)) < 300; tries++) {
    if (tries > 300) throw new Error('Indexing did not start. Can the model be downloaded?');
    await sleep(200);
  }
  const before = await countVectors(vectors);
  await sleep(RATE_SECONDS * 1000);
  const rate = ((await countVectors(vectors)) - before) / RATE_SECONDS;
  printRow([`Indexing, at ${rate} notes a second`, '', '', server.megabytes()]);
  for (const job of OTHER_JOBS) await time(`${job.name}, while indexing`, job, 9);
  await time('30 topics, while indexing', LATER_MATCH, 3);

  await server.stop();
  await fillWithRandom(vectors, join(server.home, 'index'));
  await server.start();
  await time('30 topics, after a restart', LATER_MATCH, 1);
  await time('30 topics, all indexed', LATER_MATCH, 5);
  await sleep(IDLE_SECONDS * 1000);
  printRow([`After ${IDLE_SECONDS} s idle`, '', '', server.megabytes()]);
  // Last, so that they are as warm as they were while indexing.
  for (const job of OTHER_JOBS) await time(job.name, job, 9);
}

async function main(): Promise<void> {
  const anki = flags.anki
    ? undefined
    : await throwawayAnki(await generatedCollection(Number(flags.notes)), flags.desktop);
  const proxy = await countingProxy(anki?.url ?? flags.anki ?? '');
  const [server, helper] = [new MeasuredServer(proxy), new MeasuredServer(proxy)];
  try {
    await Promise.all([server.start(), helper.start()]);
    await measure(server, helper);
  } finally {
    await Promise.all([server.stop(), helper.stop()]);
    await anki?.stop();
  }
}

void main();
