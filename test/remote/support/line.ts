import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { atEnd } from '../../support/files';

/** A TCP line to a relay: a load balancer, or a network that fails. */
export class Line {
  url = '';
  private readonly sockets = new Set<Socket>();

  private constructor(public target: string) {}

  static async to(target = '') {
    const line = new Line(target);
    const server = createServer((near) => {
      const far = connect(Number(new URL(line.target).port), '127.0.0.1');
      line.join(near, far);
      line.join(far, near);
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    atEnd(() => (server.close(), line.cut()));
    line.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    return line;
  }

  cut() {
    for (const socket of this.sockets) socket.destroy();
  }

  /** What is open goes silent, as when a computer sleeps. New connections work. */
  freeze() {
    for (const socket of this.sockets) socket.unpipe().pause();
  }

  thaw() {
    for (const socket of this.sockets) socket.emit('thaw');
  }

  private join(from: Socket, to: Socket) {
    this.sockets.add(from);
    from.setNoDelay().pipe(to);
    from.on('thaw', () => from.pipe(to));
    from.on('error', () => to.destroy());
    from.on('close', () => this.sockets.delete(from));
  }
}
