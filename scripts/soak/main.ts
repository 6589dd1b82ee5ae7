// Mixed calls from several clients while Anki fails in every way, and a second writer edits. All of it stays on loopback.
import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { loadConfig } from '@/config/config';
import { sum } from '@/core/lists';
import { log } from '@/core/log';
import { overHttp } from '../support/client';
import { addressOf, PROGRAM, stop } from '../support/programs';
import { scratchFolder, scratchHome } from '../support/scratch';
import { FlakyAnki, TIMEOUT_MS } from './flaky-anki';
import { Student } from './student';

const { values: flags } = parseArgs({ options: { calls: { type: 'string', default: '20000' } } });

const ROUNDS = 10;
const CLIENTS = 6;
const MAX_GROWTH_MB = 10;
const DEADLINE_MS = 20 * 60_000;

const JUNK = [
  '',
  '{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"na',
  '{"jsonrpc": "2.0", "id": {}, "method": 7}',
  '['.repeat(100_000),
  '\0\xff'.repeat(1000),
  JSON.stringify('x'.repeat(33 * 1024 * 1024)),
];

/** Gives the junk that was not refused. */
async function sendJunk(url: string): Promise<string[]> {
  const headers = {
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
  };
  const taken = [];
  for (const body of JUNK) {
    // A server may hang up on a body that is too large.
    const response = await fetch(url, { method: 'POST', headers, body }).catch(() => undefined);
    await response?.body?.cancel();
    if (response && Math.floor(response.status / 100) !== 4)
      taken.push(`Junk got ${response.status}: ${body.slice(0, 40)}`);
  }
  return taken;
}

async function memoryOf(server: ChildProcess): Promise<{ heap: number; resident: number }> {
  server.send('memory');
  const [{ heapUsed, rss }] = (await once(server, 'message')) as [NodeJS.MemoryUsage];
  return { heap: Math.round(heapUsed / 2 ** 20), resident: Math.round(rss / 2 ** 20) };
}

async function soak(anki: FlakyAnki, server: ChildProcess): Promise<string[]> {
  const url = await addressOf(server);
  const clients = await Promise.all(
    Array.from({ length: CLIENTS }, (_, i) => overHttp(url, { pin: i % 2 ? '2026-07-28' : '' })),
  );
  const students = clients.map((client, index) => new Student(`student${index}`, client, anki));
  const complaints: string[] = [];
  const heaps: number[] = [];
  const perRound = Math.ceil(Number(flags.calls) / ROUNDS);

  for (let round = 1; round <= ROUNDS; round++) {
    let left = perRound;
    let mishaps: Promise<unknown> | undefined;
    const work = async (student: Student): Promise<void> => {
      while (left-- > 0) {
        if (left < perRound / 2)
          mishaps ??= Promise.all([
            anki.restart(),
            sendJunk(url).then((taken) => complaints.push(...taken)),
          ]);
        await student.act();
      }
    };
    await Promise.all(students.map(work));
    await mishaps;
    const { heap, resident } = await memoryOf(server);
    heaps.push(heap);
    console.log(`${round * perRound} calls: heap ${heap} MB, resident ${resident} MB`);
  }

  const outcomes: Record<string, number> = {};
  for (const student of students) {
    await student.check();
    complaints.push(...student.complaints);
    for (const [code, count] of Object.entries(student.outcomes))
      outcomes[code] = (outcomes[code] ?? 0) + count;
  }
  await Promise.all(clients.map((client) => client.close()));
  const secondWriterEdits = sum(students.map((student) => student.secondWriterEdits));
  console.log({ faults: anki.faults, secondWriterEdits, outcomes });
  if (secondWriterEdits === 0) complaints.push('The second writer never got to edit.');
  const growth = (heaps.at(-1) ?? 0) - (heaps[1] ?? 0);
  if (growth > MAX_GROWTH_MB) complaints.push(`The heap grew by ${growth} MB.`);
  if ((outcomes.success ?? 0) < Number(flags.calls) / 2) complaints.push('Most calls failed.');
  return complaints;
}

async function main(): Promise<void> {
  log.level = 'error';
  const home = scratchHome();
  const anki = new FlakyAnki(
    loadConfig({ home, collection: join(scratchFolder(), 'collection.anki2') }),
  );
  const variables = {
    ANKI_CONNECT_URL: await anki.start(),
    ANKI_CONNECT_TIMEOUT: String(TIMEOUT_MS),
    ANKI_MCP_HOME: home,
  };
  const server = fork(PROGRAM, ['--port', '0'], {
    env: { ...process.env, ...variables, LOG_LEVEL: 'error' },
    execArgv: ['--expose-gc', '--require', join(__dirname, 'memory-probe.cjs')],
    stdio: ['ignore', 'pipe', 'inherit', 'ipc'],
    timeout: DEADLINE_MS,
  });
  try {
    const complaints = await soak(anki, server);
    console.log(
      complaints.slice(0, 20).join('\n') || 'Nothing was lost or doubled, and memory is flat.',
    );
    if (complaints.length > 0) process.exitCode = 1;
  } finally {
    await stop(server);
    await anki.stop();
  }
}

void main();
