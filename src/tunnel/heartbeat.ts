import type { Socket } from 'node:net';
import type { WebSocket } from 'ws';

/**
 * Beats until the link closes, and cuts it when a beat got nothing back. Any byte counts, since
 * on a slow line an answer may wait behind a large message.
 */
export function keepAlive(
  link: WebSocket,
  socket: Socket,
  seconds: number,
  beat: () => void,
): void {
  let bytesAtLastBeat = -1;
  const timer = setInterval(() => {
    if (socket.bytesRead === bytesAtLastBeat) return link.terminate();
    bytesAtLastBeat = socket.bytesRead;
    beat();
  }, seconds * 1000);
  link.once('close', () => clearInterval(timer));
}
