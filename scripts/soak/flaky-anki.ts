import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { type EngineProcess, startEngine } from '@/anki/backends/engine-process';
import type { Config } from '@/config/config';

export const TIMEOUT_MS = 1500;

/** The share of requests that meet each fault. */
const FAULTS = { cutBefore: 0.004, cutAfter: 0.008, garbled: 0.002, slow: 0.01, tooLate: 0.0005 };

interface Interruption {
  noteId: number;
  /** How many requests that name the note go by first. */
  passes: number;
  act(): Promise<void>;
  /** Set once it has begun. Another student's request may name the note too, and outlast the call. */
  acting?: Promise<void>;
}

/** Real Anki code behind a loopback proxy that loses, delays and garbles replies. */
export class FlakyAnki {
  readonly faults: Record<string, number> = {};
  private engine?: EngineProcess;
  private restarts = 0;
  private restarting?: Promise<void>;
  private readonly interruptions = new Set<Interruption>();
  private readonly server = createServer((incoming, outgoing) => {
    void buffer(incoming)
      .then((body) => this.relay(incoming.url ?? '/', body))
      .then((reply) => outgoing.end(reply))
      .catch(() => outgoing.destroy());
  });

  constructor(private readonly config: Config) {}

  async start(): Promise<string> {
    await this.restart();
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  /** It comes back as AnkiConnect and as the full engine by turns. */
  async restart(): Promise<void> {
    this.restarting = this.killAndStart();
    await this.restarting;
    this.restarting = undefined;
  }

  /**
   * Lets a second writer act in the middle of a call, just before a request that names the note. No fault
   * strikes meanwhile: AnkiConnect's only record of what a write overwrote is that write's reply.
   */
  async interrupting<T>(interruption: Interruption, call: () => Promise<T>): Promise<T> {
    await this.restarting;
    this.interruptions.add(interruption);
    try {
      return await call();
    } finally {
      // It must not begin once the call is over.
      interruption.passes = -1;
      await interruption.acting;
      this.interruptions.delete(interruption);
    }
  }

  private async killAndStart(): Promise<void> {
    while (this.interruptions.size > 0) await sleep(10);
    if (this.engine?.pid) {
      process.kill(this.engine.pid, 'SIGKILL');
      await this.engine.exited;
      this.count('killed');
    }
    const classic = this.restarts++ % 2 === 1;
    this.engine = await startEngine(this.config, { port: 0, classic, onProgress: console.error });
  }

  async stop(): Promise<void> {
    this.server.close().closeAllConnections();
    await this.engine?.stop();
  }

  /** Straight to Anki, to see what it holds. */
  async ask<T>(action: string, params: object): Promise<T> {
    const reply = await this.forward('/', JSON.stringify({ action, version: 6, params }));
    return (JSON.parse(reply) as { result: T }).result;
  }

  private async relay(path: string, body: Buffer): Promise<string> {
    const faults = this.interruptions.size > 0 ? [] : Object.entries(FAULTS);
    const [fault] = faults.find(([, share]) => Math.random() < share) ?? [];
    for (const interruption of this.interruptions) {
      if (body.includes(String(interruption.noteId)) && interruption.passes-- === 0)
        await (interruption.acting = interruption.act());
    }
    if (fault) this.count(fault);
    if (fault === 'cutBefore') throw new Error(fault);
    const reply = await this.forward(path, body.toString());
    if (fault === 'cutAfter') throw new Error(fault);
    if (fault === 'slow' || fault === 'tooLate')
      await sleep(fault === 'slow' ? 50 : TIMEOUT_MS + 100);
    return fault === 'garbled' ? reply.slice(0, reply.length / 2) : reply;
  }

  private async forward(path: string, body: string): Promise<string> {
    return (await fetch(`${this.engine?.url}${path}`, { method: 'POST', body })).text();
  }

  private count(fault: string): void {
    this.faults[fault] = (this.faults[fault] ?? 0) + 1;
  }
}
