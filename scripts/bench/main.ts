// Times everyday jobs through the built server, through another with the same tool names, and in Anki's library.
import { parseArgs } from 'node:util';
import { sum } from '@/core/lists';
import { median, printHead, printRow } from '../support/table';
import { bareLibrary, generatedCollection, throwawayAnki } from './anki';
import { MeasuredServer, type Run } from './measured-server';
import { countingProxy } from './counting-proxy';
import { type Job, JOBS } from './jobs';

const { values: flags } = parseArgs({
  options: {
    /** It rates cards and edits notes there, so name a throwaway collection. */
    anki: { type: 'string' },
    /** Real Anki, with the AnkiConnect of ANKI_TEST_ADDON or else our add-on. With neither flag, the engine. */
    desktop: { type: 'boolean', default: false },
    /** A command that serves MCP on stdio, and reads ANKI_CONNECT_URL. */
    other: { type: 'string' },
    /** A closed collection file to work on copies of, in place of a generated one. */
    collection: { type: 'string' },
    notes: { type: 'string', default: '50000' },
    runs: { type: 'string', default: '5' },
    /** A regular expression for the jobs' names. */
    only: { type: 'string', default: '' },
  },
});

/** The start and the shortest jobs vary most, so they run more often. */
const SHORT_RUNS = 5 * Number(flags.runs);
const runsOf = ({ isShort, runs = Infinity }: Job): number =>
  isShort ? SHORT_RUNS : Math.min(Number(flags.runs), runs);

/** The servers take turns, so that machine load affects both alike. The first run warms up, and does not count. */
async function alternating<T>(runs: number, ways: (() => Promise<T>)[]): Promise<T[][]> {
  const results = ways.map((): T[] => []);
  for (let run = runs > 1 ? -1 : 0; run < runs; run++) {
    for (const [index, way] of ways.entries()) {
      const result = await way();
      if (run >= 0) results[index]?.push(result);
    }
  }
  return results;
}

function report(name: string, all: Run[][], libraryMs: number[] = []): void {
  const [ours = 0, theirs] = all.map((runs) => median(runs.map(({ ms }) => ms)));
  const cells = all.flatMap((runs) => {
    const of = (key: keyof (typeof runs)[number]): number[] => runs.map((run) => run[key]);
    const chunks = sum(of('chunks')) > 0 ? ` + ${median(of('chunks'))} chunks` : '';
    return [
      Math.round(median(of('ms'))),
      `${median(of('requests'))}${chunks}`,
      Math.round(Math.max(...of('freezeMs'))),
      median(of('tokens')),
      median(of('megabytes')),
    ];
  });
  const library = libraryMs.length > 0 ? median(libraryMs).toFixed(1) : '';
  printRow([name, library, ...cells, ...(theirs ? [(theirs / ours).toFixed(1)] : [])]);
}

async function main(): Promise<void> {
  const collection =
    flags.collection ?? (flags.anki ? undefined : await generatedCollection(Number(flags.notes)));
  const anki = flags.anki
    ? { url: flags.anki, stop: () => Promise.resolve() }
    : await throwawayAnki(collection as string, flags.desktop);
  const library = collection ? await bareLibrary(collection) : undefined;
  const proxy = await countingProxy(anki.url);
  // Preparing through a server of its own keeps that work out of the others' memory.
  const [helper, ours] = [new MeasuredServer(proxy), new MeasuredServer(proxy)];
  const other = flags.other ? new MeasuredServer(proxy, flags.other.split(' ')) : undefined;
  const servers = other ? [ours, other] : [ours];
  try {
    const columns = ['ms', 'Requests', 'Longest request, ms', 'Tokens', 'MB'];
    printHead(
      'Job',
      'Library, ms',
      ...columns,
      ...(other ? [...columns.map((title) => `Other: ${title}`), 'Ratio'] : []),
    );
    report(
      'Start to the tool list',
      await alternating(
        SHORT_RUNS,
        servers.map((one) => () => one.start()),
      ),
    );
    await helper.start();
    for (const job of JOBS.filter(({ name }) => new RegExp(flags.only, 'i').test(name))) {
      const able = job.oursAlone ? [ours] : servers;
      const libraryMs: number[] = [];
      const ways = able.map((one) => async () => {
        if (one === ours && library && job.inLibrary)
          libraryMs.push(await library.run(job.inLibrary));
        return one.run(job, helper);
      });
      const runs = await alternating(runsOf(job), ways);
      report(job.name, runs, libraryMs.slice(-runsOf(job)));
    }
  } finally {
    for (const one of [helper, ...servers]) await one.stop();
    await library?.stop();
    await anki.stop();
  }
}

void main();
