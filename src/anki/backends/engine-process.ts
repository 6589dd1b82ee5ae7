import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Config } from '@/config/config';
import { Failure, messageOf } from '@/core/failure';
import { keyFor } from '@/core/files';
import { log } from '@/core/log';
import type { ProgressListener } from '../client/backend';
import { ENGINE_FOLDER, ensurePython } from './python';

const STOP_GRACE_MS = 10_000;

export interface EngineOptions {
  port: number;
  key?: string;
  classic?: boolean;
  /** A file of other pinned packages in the engine's folder. */
  requirements?: string;
  onProgress: ProgressListener;
  /** Stops an installation that is under way. */
  signal?: AbortSignal;
}

export interface EngineProcess {
  url: string;
  pid?: number;
  exited: Promise<void>;
  stop(): Promise<void>;
}

/** Starts the engine. It ends when its stdin closes, so it cannot outlive this process. */
export async function startEngine(config: Config, options: EngineOptions): Promise<EngineProcess> {
  const python = await ensurePython({ ...config, ...options });
  options.signal?.throwIfAborted();
  const child = spawn(python, ['-m', 'anki_mcp_engine', ...argumentsFor(config, options)], {
    cwd: ENGINE_FOLDER,
    env: { ...config.environment, PYTHONPATH: ENGINE_FOLDER, ANKI_CONNECT_API_KEY: options.key },
    windowsHide: true,
  });

  let lastWords = 'it gave no reason';
  createInterface(child.stderr).on('line', (line) => {
    lastWords = line;
    log.debug({ source: 'engine' }, line);
  });
  const exited = once(child, 'close').then(
    ([code]) => log[code === 0 ? 'debug' : 'warn']({ code, lastWords }, 'The engine ended'),
    (error) => void (lastWords = messageOf(error)),
  );

  const greeting = await Promise.race([once(createInterface(child.stdout), 'line'), exited]);
  if (!greeting) throw new Failure('ankiUnreachable', `The engine did not start: ${lastWords}`);
  const { port } = JSON.parse(String(greeting[0])) as { port: number };
  log.debug({ enginePid: child.pid, port }, 'The engine started');

  return {
    url: `http://127.0.0.1:${port}`,
    pid: child.pid,
    exited,
    async stop() {
      child.stdin.destroy();
      const force = setTimeout(() => child.kill('SIGKILL'), STOP_GRACE_MS);
      await exited;
      clearTimeout(force);
    },
  };
}

/** Anki thins out old backups by folder, so each collection has its own. */
export function backupFolderOf({ home, engineCollection }: Config): string {
  return join(home, 'backups', keyFor(engineCollection.file));
}

function argumentsFor(config: Config, options: EngineOptions): string[] {
  const { file, isSample } = config.engineCollection;
  return [
    ...['--collection', file, '--backups', backupFolderOf(config), '--port', String(options.port)],
    ...(isSample ? ['--sample'] : []),
    ...(options.classic ? ['--classic'] : []),
  ];
}
