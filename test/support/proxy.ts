import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { freePort } from '../../scripts/support/programs';
import { atEnd } from './files';

export interface Exchange {
  /** The actions of the request. Changing them changes what Anki gets. */
  actions: { action: string; params: any }[];
  has(action: string): boolean;
  /** Passes the request on, and gives Anki's reply. */
  forward(): Promise<any>;
}

export { freePort };

/** What a fault returns to hang up with no reply. */
export const CUT = Symbol('cut');

export async function listen(server: Server, port = 0) {
  await once(server.listen(port, '127.0.0.1'), 'listening');
  atEnd(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** An address of ours at which nothing listens. */
export const deadAddress = async () => `http://127.0.0.1:${await freePort()}`;

/** Stands between the server and a real Anki, to count requests and to supply faults. */
export class Proxy {
  url = '';
  connections = 0;
  /** The actions of each request. */
  requests: string[][] = [];
  fault: (exchange: Exchange) => Promise<unknown> = (exchange) => exchange.forward();

  private constructor(public target: string) {}

  static async before(target: string, port = 0) {
    const proxy = new Proxy(target);
    const server = createServer(async (request, response) => {
      const body = JSON.parse(await text(request));
      const actions =
        body.params?.actions ?? [body].flat().map((c) => ({ action: c.action ?? c.method }));
      proxy.requests.push(actions.map(({ action }) => action));
      const forward = async () => {
        const init = {
          method: 'POST',
          headers: { connection: 'close' },
          body: JSON.stringify(body),
        };
        return (await fetch(proxy.target + request.url, init)).json();
      };
      const has = (name: string) => actions.some(({ action }) => action === name);
      const reply = await proxy.fault({ actions, has, forward });
      if (reply === CUT) response.destroy();
      else response.end(JSON.stringify(reply));
    });
    server.on('connection', () => proxy.connections++);
    proxy.url = await listen(server, port);
    return proxy;
  }

  /** Applies a fault to the nth request that holds this action, and to no other. */
  once(action: string, fault: Proxy['fault'], nth = 1) {
    let seen = 0;
    this.fault = (exchange) =>
      exchange.has(action) && ++seen === nth ? fault(exchange) : exchange.forward();
  }

  count(action: string) {
    return this.requests.flat().filter((name) => name === action).length;
  }
}
