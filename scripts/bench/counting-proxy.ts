import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';

export interface SeenRequest {
  body: string;
  /** How long Anki took, which is how long its window stood still at the most. */
  ms: number;
}

export interface CountingProxy {
  url: string;
  /** The requests since the last call. */
  take(): SeenRequest[];
}

export async function countingProxy(target: string): Promise<CountingProxy> {
  const seen: SeenRequest[] = [];
  const server = createServer((incoming, outgoing) => {
    void buffer(incoming).then((body) => {
      const started = performance.now();
      const headers = { ...incoming.headers, host: new URL(target).host };
      request(target + incoming.url, { method: 'POST', headers, agent: false }, (reply) => {
        seen.push({ body: body.toString(), ms: performance.now() - started });
        reply.pipe(outgoing.writeHead(reply.statusCode ?? 502));
      })
        .on('error', () => outgoing.destroy())
        .end(body);
    });
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const { port } = server.address() as AddressInfo;
  return { url: `http://127.0.0.1:${port}`, take: () => seen.splice(0) };
}
