import { once } from 'node:events';
import { createServer, type RequestListener, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Express } from 'express';
import { type Config, ConfigError } from '@/config/config';
import { messageOf } from '@/core/failure';

export function httpUrl(address: string, port: number): string {
  return `http://${address.includes(':') ? `[${address}]` : address}:${port}`;
}

/** The port is taken before the app is built, since OAuth and ngrok need to know it. */
export class Listener {
  private readonly starting: RequestListener = (_request, response) =>
    response.writeHead(503, { 'Retry-After': 1 }).end();

  private constructor(readonly server: Server) {
    server.on('request', this.starting);
  }

  static async open({ port, host }: Config): Promise<Listener> {
    // Longer than a proxy keeps a connection, or the proxy would send into a closing one.
    const listener = new Listener(createServer({ keepAliveTimeout: 125_000 }));
    try {
      await once(listener.server.listen(port, host), 'listening');
    } catch (error) {
      throw new ConfigError(`Cannot listen with this --host and --port: ${messageOf(error)}`);
    }
    return listener;
  }

  get address(): AddressInfo {
    return this.server.address() as AddressInfo;
  }

  get url(): string {
    return httpUrl(this.address.address, this.address.port);
  }

  serve(app: Express, { publicUrl }: Config): void {
    app.disable('x-powered-by');
    // Rate limits go by the caller's address, so X-Forwarded-For is trusted only from a proxy on the local network.
    if (publicUrl) app.set('trust proxy', 'loopback, uniquelocal');
    this.server.off('request', this.starting).on('request', app);
  }

  close(): void {
    this.server.close().closeAllConnections();
  }

  /** A Nest lifecycle hook. */
  beforeApplicationShutdown(): void {
    this.close();
  }
}
