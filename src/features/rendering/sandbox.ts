import variant from '@jitl/quickjs-wasmfile-release-sync';
import wasm from '@jitl/quickjs-wasmfile-release-sync/wasm';
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
  type QuickJSHandle,
} from 'quickjs-emscripten-core';
import { readAsset } from '@/core/worker-side';
import type { Guest, Host } from './sandbox-api';

const PAGE_BYTES = 65_536;
const MEMORY_MB = 128;
const STACK_BYTES = 512 * 1024;
const MAX_REPLY_MB = 5;
const TIME_MS = 1000;
const pagesOf = (megabytes: number): number => (megabytes * 2 ** 20) / PAGE_BYTES;

type Memory = { buffer: ArrayBuffer };
/** Node's types lack WebAssembly. */
const { Memory } = Reflect.get(globalThis, 'WebAssembly') as {
  Memory: new (pages: { initial: number; maximum: number }) => Memory;
};

/** The scripts were stopped. The message completes "The card's script …". */
export class LimitPassed extends Error {}

/** The host's side, but for what only the sandbox itself can do. */
export type Services = Omit<Host, 'run'>;

/**
 * QuickJS with the page loaded. All its state is in one block of memory, which cannot grow past the
 * limit. Copying that block back undoes whatever has run, so each card gets a new page at little cost.
 */
export class Sandbox {
  private callGuest!: QuickJSHandle;
  private watch!: QuickJSHandle;
  private blank!: Uint8Array;
  private isLate = (): boolean => false;
  private isInCall = false;
  private passed?: LimitPassed;

  private constructor(
    private readonly memory: Memory,
    private readonly context: QuickJSContext,
    private services: Services,
  ) {}

  static async start(services: Services): Promise<Sandbox> {
    // QuickJS's own memory limit does not hold in WebAssembly.
    const wasmMemory = new Memory({
      initial: pagesOf(16),
      maximum: pagesOf(MEMORY_MB),
    });
    const quickjs = await newQuickJSWASMModuleFromVariant(
      newVariant(variant, {
        wasmMemory: wasmMemory as never,
        wasmBinary: new Uint8Array(readAsset(wasm)).buffer,
      }),
    );
    const sandbox = new Sandbox(wasmMemory, quickjs.newContext(), services);
    sandbox.loadPage();
    return sandbox;
  }

  /** Whether it is better replaced: a crash has left it in mid-call, or its memory, which cannot shrink, has grown. */
  get isSpent(): boolean {
    return this.isInCall || this.memory.buffer.byteLength > 3 * this.blank.length;
  }

  reset(services: Services): void {
    this.services = services;
    this.restore(this.blank);
  }

  save(): Uint8Array {
    return new Uint8Array(this.memory.buffer).slice();
  }

  restore(saved: Uint8Array): void {
    new Uint8Array(this.memory.buffer).set(saved);
    this.passed = undefined;
  }

  /** Starts the time limit anew. Time in which the computer was busy with other programs does not count. */
  startTiming(): void {
    const [start, usage] = [performance.now(), process.cpuUsage()];
    this.isLate = () => {
      if (performance.now() - start < TIME_MS) return false;
      const { user, system } = process.cpuUsage(usage);
      return (user + system) / 1000 >= TIME_MS;
    };
  }

  /** Calls the page, and runs the promise callbacks that this leads to. Throws {@link LimitPassed}. */
  call<M extends keyof Guest>(method: M, ...args: Parameters<Guest[M]>): ReturnType<Guest[M]> {
    const { context } = this;
    this.isInCall = true;
    const result = context
      .newString(JSON.stringify([method, args]))
      .consume((request) => context.callFunction(this.callGuest, context.undefined, request));
    while (context.runtime.hasPendingJob() && !this.mustStop()) {
      const { error } = context.runtime.executePendingJobs(100);
      if (error) this.report(this.describe(error));
    }
    const error = result.error && this.describe(result.error);
    this.isInCall = false;
    if (error) this.report(error);
    if (this.mustStop()) throw this.passed as LimitPassed;
    if (result.error) throw new Error(error);
    const reply = result.value.consume((handle) => context.getString(handle));
    if (reply.length > MAX_REPLY_MB * 2 ** 20)
      throw new LimitPassed(`made a page of over ${MAX_REPLY_MB} MB`);
    return (JSON.parse(reply) as [never])[0];
  }

  /** Lets time pass on the page. */
  wait(ms: number): void {
    this.call('wait', ms);
    while (this.call('runTimer'));
  }

  private mustStop(): boolean {
    if (this.isLate()) this.passed ??= new LimitPassed(`ran for over ${TIME_MS / 1000} s`);
    return this.passed !== undefined;
  }

  private loadPage(): void {
    const { context } = this;
    context.runtime.setMaxStackSize(STACK_BYTES);
    context.runtime.setInterruptHandler(() => this.mustStop());
    context.runtime.setModuleLoader(
      (name) => this.services.file(name) ?? { error: new Error(`Cannot load ${name}`) },
      (_, name) => name,
    );
    // This handle is never disposed of, since the function must outlive every restore.
    const callHost = context.newFunction('callHost', (request) =>
      context.newString(JSON.stringify([this.answer(context.getString(request))])),
    );
    context.setProp(context.global, 'callHost', callHost);
    context.unwrapResult(context.evalCode(readAsset('card-sandbox.js').toString(), 'page', 0));
    this.callGuest = context.getProp(context.global, 'callGuest');
    this.watch = context.getProp(context.global, 'watchResult');
    context.unwrapResult(context.evalCode('delete window.callGuest, delete window.watchResult'));
    context.runtime.executePendingJobs();
    this.blank = this.save();
  }

  private answer(request: string): unknown {
    if (this.mustStop()) throw this.passed as LimitPassed;
    const host: Host = {
      ...this.services,
      run: (code, isModule) => this.run(code, isModule),
      report: (error) => this.report(error),
    };
    const [method, args] = JSON.parse(request) as [keyof Host, never[]];
    if (!Object.hasOwn(host, method)) throw new Error('No such call');
    return (host[method] as (...args: never[]) => unknown)(...args);
  }

  private run(code: string, isModule: boolean): void {
    const { context } = this;
    const result = context.evalCode(code, 'script', { type: isModule ? 'module' : 'global' });
    if (result.error) return this.report(this.describe(result.error));
    // QuickJS does not tell of rejected promises. This catches that of a final `main()`.
    result.value.consume((last) =>
      context.callFunction(this.watch, context.undefined, last).dispose(),
    );
  }

  private describe(error: QuickJSHandle): string {
    return error.consume((handle) => this.context.getString(handle));
  }

  private report(error: string): void {
    // With no memory left to make an error of, QuickJS throws null.
    const isFull = this.memory.buffer.byteLength > 0.75 * MEMORY_MB * 2 ** 20;
    if (/out of memory|string too long/.test(error) || (isFull && /^(null)?$/.test(error)))
      this.passed ??= new LimitPassed(`needed over ${MEMORY_MB} MB`);
    else this.services.report(error);
  }
}
