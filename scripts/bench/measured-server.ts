import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { sum } from '@/core/lists';
import { callerOf, type CallTool, overStdio } from '../support/client';
import { megabytesOf, PROGRAM } from '../support/programs';
import { scratchHome } from '../support/scratch';
import type { CountingProxy } from './counting-proxy';
import type { Job } from './jobs';

export interface Run {
  ms: number;
  /** Requests to Anki, apart from the chunks. */
  requests: number;
  chunks: number;
  freezeMs: number;
  /** Tokens in the results. */
  tokens: number;
  /** The server's memory afterwards. */
  megabytes: number;
}

/** One MCP server under measurement: ours, unless a command is given. */
export class MeasuredServer {
  private server?: Awaited<ReturnType<typeof overStdio>>;
  private texts: string[] = [];
  readonly home = scratchHome();

  constructor(
    private readonly proxy: CountingProxy,
    private readonly command?: string[],
  ) {}

  readonly call: CallTool = (name, args) => {
    if (!this.server) throw new Error('The server has not been started.');
    return callerOf(this.server.client, (text) => this.texts.push(text))(name, args);
  };

  async start(): Promise<Run> {
    await this.stop();
    const variables = {
      ANKI_CONNECT_URL: this.proxy.url,
      // A server that gives up on a slow request has no time to compare.
      ANKI_CONNECT_TIMEOUT: '60000',
      ANKI_MCP_HOME: this.home,
    };
    return this.measure(async () => {
      this.server = await overStdio(
        this.command ?? [process.execPath, PROGRAM, '--stdio'],
        variables,
        this.home,
      );
      const { tools } = await this.server.client.listTools();
      const read = tools.map(({ name, description, inputSchema }) => ({
        name,
        description,
        inputSchema,
      }));
      this.texts.push(JSON.stringify(read));
    });
  }

  async run(job: Job, helper: MeasuredServer): Promise<Run> {
    const work = await job.prepare({ call: this.call, help: helper.call, isOurs: !this.command });
    const run = await this.measure(work, this.command ? [] : job.chunks);
    await job.cleanUp?.(helper.call);
    return run;
  }

  megabytes(): number {
    return megabytesOf(this.server?.pid);
  }

  async stop(): Promise<void> {
    await this.server?.client.close();
  }

  private async measure(work: () => Promise<unknown>, chunkMarkers: string[] = []): Promise<Run> {
    this.proxy.take();
    this.texts = [];
    const started = performance.now();
    await work();
    const ms = performance.now() - started;
    const requests = this.proxy.take();
    const chunks = requests.filter(({ body }) =>
      chunkMarkers.some((sign) => body.includes(sign)),
    ).length;
    return {
      ms,
      requests: requests.length - chunks,
      chunks,
      freezeMs: Math.max(0, ...requests.map((request) => request.ms)),
      tokens: sum(this.texts.map((text) => countTokens(text))),
      megabytes: this.megabytes(),
    };
  }
}
