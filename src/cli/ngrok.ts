import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { z } from 'zod';
import { type Config, ConfigError } from '@/config/config';
import { log } from '@/core/log';

const START_MS = 30_000;

const logLine = z.object({ url: z.string().optional(), err: z.string().nullish() });

/** The user's own ngrok program. It ends with this process. */
export class Ngrok {
  /** Rejects when ngrok has ended, with its last error. */
  readonly failed: Promise<never>;
  private fail!: (problem: string) => void;

  constructor(private readonly config: Config) {
    this.failed = new Promise((_resolve, reject) => {
      this.fail = (problem) => reject(new ConfigError(problem));
    });
    this.failed.catch(() => undefined);
  }

  /** Gives the public address. */
  async expose(localUrl: string): Promise<string> {
    const { publicUrl, environment } = this.config;
    const args = ['http', localUrl, '--log', 'stdout', '--log-format', 'json'];
    const child = spawn('ngrok', publicUrl ? [...args, '--url', publicUrl] : args, {
      env: environment,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    process.once('exit', () => child.kill());

    let lastError = '';
    child.on('error', ({ message }) =>
      this.fail(`Cannot run ngrok (${message}). Install it, and put it on your PATH.`),
    );
    child.on('close', () => this.fail(`ngrok has ended. ${lastError}`.trim()));
    createInterface(child.stderr).on('line', (line) => (lastError ||= line));
    const address = new Promise<string>((resolve) =>
      createInterface(child.stdout).on('line', (line) => {
        log.debug(`ngrok: ${line}`);
        const { url, err } = parse(line);
        if (err && err !== '<nil>') lastError = err.replace(/\s+/g, ' ');
        if (url?.startsWith('https://') && URL.canParse(url)) resolve(new URL(url).origin);
      }),
    );
    const timer = setTimeout(() => this.fail(`ngrok gave no address. ${lastError}`), START_MS);
    return Promise.race([address, this.failed]).finally(() => clearTimeout(timer));
  }
}

function parse(line: string): z.output<typeof logLine> {
  try {
    return logLine.parse(JSON.parse(line));
  } catch {
    return {};
  }
}
