import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';

/** Asks a person at the terminal, or reads the answers from a pipe, one a line. */
export class Prompts {
  private muted = false;
  private readonly reader = createInterface({
    input: process.stdin,
    terminal: process.stdin.isTTY,
    output: new Writable({
      write: (chunk: Buffer, _, done) => {
        if (!this.muted) process.stderr.write(chunk);
        done();
      },
    }),
    // While it reads a terminal, Ctrl-C comes here and not to the process.
  }).on('SIGINT', () => {
    this.close();
    process.kill(process.pid, 'SIGINT');
  });
  private readonly lines = this.reader[Symbol.asyncIterator]();

  /** Empty once the input has ended. */
  async ask(question: string, { secret = false } = {}): Promise<string> {
    process.stderr.write(question);
    this.muted = secret;
    const answer = await this.lines.next();
    if (secret || !process.stdin.isTTY) process.stderr.write('\n');
    this.muted = false;
    return answer.done ? '' : answer.value;
  }

  close(): void {
    this.reader.close();
  }
}
