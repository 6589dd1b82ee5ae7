// For the code in a `*.worker.ts` file, which the build makes into a bundle of its own.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parentPort } from 'node:worker_threads';
import { Failure, messageOf } from './failure';
import type { WorkerMethods, WorkerReply, WorkerRequest } from './worker-messages';

/** Answers the calls of a `LazyWorker`. */
export function serve(methods: WorkerMethods): void {
  const answer = async ({ method, args }: WorkerRequest): Promise<WorkerReply> => {
    try {
      return { result: await methods[method]?.(...(args as never[])) };
    } catch (error) {
      const { code, hint } = error instanceof Failure ? error : ({} as Partial<Failure>);
      return { error: { message: messageOf(error), code, hint } };
    }
  };
  parentPort?.on('message', (request: WorkerRequest) => {
    void answer(request).then((reply) => parentPort?.postMessage(reply));
  });
  parentPort?.postMessage('ready');
}

/** Reads a file that the build put beside the worker: `readAsset(wasm)` after `import wasm from 'x.wasm'`. */
export function readAsset(imported: string): Buffer<ArrayBuffer> {
  return readFileSync(join(__dirname, imported));
}
