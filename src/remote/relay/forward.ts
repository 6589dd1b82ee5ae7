import { request as httpRequest } from 'node:http';
import { mcpHeaders } from '@/remote/tunnel/wire';
import type { Exchange } from './exchange';
import { LOST, OFFLINE } from './failures';

/** A request with this header is not passed on again. */
export const FORWARDED_HEADER = 'anki-mcp-forwarded';

const CONNECT_MS = 2000;
/** A stream has a keep-alive every 15 seconds, but a plain answer may take minutes. */
const STREAM_SILENCE_MS = 45_000;
const ANSWER_MS = 300_000;

/** Passes a request to the node that holds the tunnel, which checks the token again. */
export function forward(exchange: Exchange, url: URL): void {
  const { request, response, body } = exchange;
  const { method, headers } = request;
  const onward = httpRequest(url, {
    method,
    headers: {
      ...mcpHeaders(headers),
      authorization: headers.authorization,
      [FORWARDED_HEADER]: '1',
    },
    // A new connection shows whether the node was down already or failed during the request.
    agent: false,
    timeout: CONNECT_MS,
  });
  let problem = OFFLINE;
  onward.once('socket', (socket) =>
    socket.once('connect', () => {
      problem = LOST;
      onward.setTimeout(ANSWER_MS);
    }),
  );
  onward.on('timeout', () => onward.destroy());
  onward.on('error', () => exchange.fail(problem));
  onward.on('response', (answer) => {
    onward.setTimeout(STREAM_SILENCE_MS);
    exchange.start(answer.statusCode ?? 502, mcpHeaders(answer.headers));
    answer.pipe(response);
    answer.on('error', () => {
      answer.unpipe(response);
      exchange.fail(LOST);
    });
  });
  response.once('close', () => onward.destroy());
  onward.end(body);
}
