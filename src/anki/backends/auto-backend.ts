import type { Backend, Location, ProgressListener } from '../client/backend';
import type { DesktopBackend } from './desktop-backend';

/** Desktop Anki if it answers, else the engine. It chooses once, so cards never split between two. */
export class AutoBackend implements Backend {
  private chosen?: Promise<Backend>;

  constructor(
    private readonly desktop: DesktopBackend,
    private readonly engine: Backend,
  ) {}

  async locate(onProgress: ProgressListener): Promise<Location> {
    this.chosen ??= this.desktop.answers().then((yes) => (yes ? this.desktop : this.engine));
    return (await this.chosen).locate(onProgress);
  }

  forget(): void {
    this.desktop.forget();
    this.engine.forget();
  }

  stop(): Promise<void> {
    return this.engine.stop();
  }
}
