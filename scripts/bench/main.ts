// Times everyday jobs through the built server, and through another with the same tool names.
import { parseArgs } from 'node:util';
import { sum } from '@/core/lists';
import { median, printHead, printRow } from '../support/table';
import { throwawayAnki } from './anki';
import { Contender } from './contender';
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
    notes: { type: 'string', default: '50000' },
    runs: { type: 'string', default: '5' },
    /** A regular expression for the jobs' names. */
    only: { type: 'string', default: '' },
  },
});

const runsOf = (job?: Job): number => Math.min(Number(flags.runs), job?.runs ?? Infinity);

/** The two take turns, so that both meet the same noise. The first run warms up, and does not count. */
async function inTurns<T>(runs: number, ways: (() => Promise<T>)[]): Promise<T[][]> {
  const results = ways.map((): T[] => []);
  for (let run = runs > 1 ? -1 : 0; run < runs; run++) {
    for (const [index, way] of ways.entries()) {
      const result = await way();
      if (run >= 0) results[index]?.push(result);
    }
  }
  return results;
}

function report(name: string, all: Awaited<ReturnType<Contender['run']>>[][]): void {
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
  printRow([name, ...cells, ...(theirs ? [(theirs / ours).toFixed(1)] : [])]);
}

async function main(): Promise<void> {
  const anki = flags.anki
    ? { url: flags.anki, stop: () => Promise.resolve() }
    : await throwawayAnki(Number(flags.notes), flags.desktop);
  const proxy = await countingProxy(anki.url);
  // Preparing through a server of its own keeps that work out of the others' memory.
  const [helper, ours] = [new Contender(proxy), new Contender(proxy)];
  const other = flags.other ? new Contender(proxy, flags.other.split(' ')) : undefined;
  const contenders = other ? [ours, other] : [ours];
  try {
    const columns = ['ms', 'Requests', 'Longest request, ms', 'Tokens', 'MB'];
    printHead(
      'Job',
      ...columns,
      ...(other ? [...columns.map((title) => `Other: ${title}`), 'Ratio'] : []),
    );
    report(
      'Start to the tool list',
      await inTurns(
        runsOf(),
        contenders.map((one) => () => one.start()),
      ),
    );
    await helper.start();
    for (const job of JOBS.filter(({ name }) => new RegExp(flags.only, 'i').test(name))) {
      const able = job.oursAlone ? [ours] : contenders;
      report(
        job.name,
        await inTurns(
          runsOf(job),
          able.map((one) => () => one.run(job, helper)),
        ),
      );
    }
  } finally {
    for (const one of [helper, ...contenders]) await one.stop();
    await anki.stop();
  }
}

void main();
