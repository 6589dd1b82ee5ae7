import type { Socket } from 'node:net';
import type { WebSocket } from 'ws';

/**
 * Calls `beat` until the link closes, and terminates the link if nothing arrived since the last beat.
 * Any byte counts, since on a slow line an answer may wait behind a large message.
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
