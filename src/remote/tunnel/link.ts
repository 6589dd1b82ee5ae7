import { WebSocket } from 'ws';
import { log } from '@/core/log';
import { describeConnectionError } from './connection-error';
import { keepAlive } from './heartbeat';
import type { Responder } from './responder';
import {
  CLOSE,
  decode,
  FEATURES_HEADER,
  type FromRelay,
  fromRelay,
  type FromTunnel,
  MAX_MESSAGE_BYTES,
  STREAMING,
} from './wire';

const CONNECT_MS = 10_000;

export interface LinkOptions {
  relay: string;
  token: string;
  heartbeatSeconds: number;
  responder: Pick<Responder, 'answer'>;
  onEstablished: (address: string) => void;
}

/** One WebSocket to the relay, from its opening to its end. */
export class Link {
  readonly ended: Promise<{ code: number; reason: string }>;
  private readonly socket: WebSocket;
  private readonly running = new Map<string, AbortController>();
  private streaming = false;

  constructor(private readonly options: LinkOptions) {
    const socket = (this.socket = new WebSocket(options.relay, {
      headers: { authorization: `Bearer ${options.token}`, [FEATURES_HEADER]: STREAMING },
      handshakeTimeout: CONNECT_MS,
      maxPayload: MAX_MESSAGE_BYTES,
      perMessageDeflate: false,
    }));
    socket.once('upgrade', (response) =>
      socket.once('open', () =>
        keepAlive(socket, response.socket, options.heartbeatSeconds, () => socket.ping()),
      ),
    );
    socket.on('message', (data) => this.receive(decode(fromRelay, data)));
    this.ended = new Promise((resolve) => {
      socket.on('unexpected-response', (_request, { statusCode }) => {
        const code = statusCode === 401 ? CLOSE.signInFailed : CLOSE.unavailable;
        resolve({ code, reason: `the relay answered with HTTP ${statusCode}` });
        socket.terminate();
      });
      socket.on('error', (error) =>
        resolve({ code: CLOSE.unavailable, reason: describeConnectionError(error) }),
      );
      socket.on('close', (code, reason) => {
        for (const request of this.running.values()) request.abort();
        resolve({ code, reason: reason.toString() || 'the link was lost' });
      });
    });
  }

  cut(): void {
    this.socket.terminate();
  }

  private receive(message?: FromRelay): void {
    switch (message?.type) {
      case 'tunnel_established':
        this.streaming = message.features.includes(STREAMING);
        return this.options.onEstablished(message.url);
      case 'request': {
        const cancel = new AbortController();
        this.running.set(message.requestId, cancel);
        const channel = { streaming: this.streaming, signal: cancel.signal, send: this.send };
        return void this.options.responder
          .answer(message, channel)
          .finally(() => this.running.delete(message.requestId));
      }
      case 'cancel':
        return this.running.get(message.requestId)?.abort();
      case 'ping':
        return void this.send({ type: 'pong', timestamp: message.timestamp });
      case 'error':
        return log.warn(`The relay says: ${message.message}`);
      case undefined:
        return log.debug('The relay sent a message that this version does not know');
    }
  }

  /** A failure to send closes the link, and is dealt with there. */
  private readonly send = (message: FromTunnel): Promise<void> =>
    new Promise((sent) => this.socket.send(JSON.stringify(message), () => sent()));
}
