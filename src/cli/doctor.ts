import type { INestApplicationContext } from '@nestjs/common';
import { serveStdio } from '@/bootstrap';
import { type AnkiStatus, Status } from '@/anki/status';
import type { Config } from '@/config/config';
import { runJob } from '@/core/job';
import { print, tell } from './output';
import { ShellTransport } from './shell.transport';

const BACKENDS: Record<AnkiStatus['backend'], string> = {
  desktop: 'desktop Anki',
  embedded: 'the built-in engine',
  sample: 'the built-in engine, on a sample collection (desktop Anki did not answer)',
  auto: 'the built-in engine (desktop Anki did not answer)',
};

export async function doctor(config: Config): Promise<number> {
  const app = await serveStdio(config, new ShellTransport());
  const status = await statusOf(app).finally(() => app.close());
  print(
    `anki-mcp ${status.versions.server} on Node ${process.versions.node}`,
    row('Data', config.home),
    ...describeStatus(status),
    ...status.cannot.map((feature) => row('Cannot', feature)),
    status.connected ? 'Anki is ready.' : 'Anki is not ready.',
  );
  return status.connected ? 0 : 1;
}

export function statusOf(app: INestApplicationContext): Promise<AnkiStatus> {
  return runJob({ progress: tell, warn: tell }, () => app.get(Status).check());
}

export function describeStatus(status: AnkiStatus): string[] {
  const rows = {
    Backend: BACKENDS[status.backend],
    At: status.location,
    Anki: status.versions.anki,
    Profile: status.backend === 'desktop' ? status.profile : undefined,
    Mode: status.mode,
    Problem: status.problem,
    Fix: status.problem && status.hint,
  };
  return Object.entries(rows).flatMap(([label, value]) => (value ? row(label, value) : []));
}

function row(label: string, value: string): string {
  return `  ${label.padEnd(9)}${value}`;
}
