import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { CUT, listen } from '../support/proxy';
import { fullDescription } from './description';

type Answer = { result: unknown } | { error: object } | { status: number } | typeof CUT;

/** Upstream's v1 add-on, as far as the wire shows it. It keeps no collection. */
export class FakeAddon {
  url = '';
  description = fullDescription();
  /** All calls but `api.describe` and `operations.get`. */
  calls: { method: string; params: any }[] = [];
  authorization?: string;
  answer: (method: string, params: any) => Answer = () => ({ result: { changed: true } });

  static async start(port = 0, description = fullDescription()) {
    const addon = Object.assign(new FakeAddon(), { description });
    const server = createServer(async (request, response) => {
      if (request.url !== '/api/v1') return void response.writeHead(404).end();
      addon.authorization = request.headers.authorization;
      const replies: object[] = [];
      for (const { id, method, params } of JSON.parse(await text(request))) {
        const answer = addon.answerTo(method, params);
        if (answer === CUT) return void response.destroy();
        if ('status' in answer) return void response.writeHead(answer.status).end();
        replies.push({ jsonrpc: '2.0', id, ...answer });
      }
      response.end(JSON.stringify(replies));
    });
    addon.url = await listen(server, port);
    return Object.assign(addon, { close: () => server.close().closeAllConnections() });
  }

  /** Makes every call an operation, whose record goes through these states and stays at the last. */
  operates(...records: object[]) {
    const handle = { operationId: 'op1', session: null };
    this.answer = (method) => ({
      result:
        method === 'operations.get'
          ? { ...handle, ...(records.length > 1 ? records.shift() : records[0]) }
          : handle,
    });
  }

  private answerTo(method: string, params: any): Answer {
    if (method === 'api.describe') return { result: this.description };
    if (method !== 'operations.get') this.calls.push({ method, params });
    return this.answer(method, params);
  }
}
