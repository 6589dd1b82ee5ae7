import { readFile, realpath, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Inject, Injectable } from '@nestjs/common';
import { CONFIG, type Config } from '@/config/config';
import { Failure, invalid, messageOf } from '@/core/failure';
import { currentJob } from '@/core/job';
import { tooLarge } from '@/core/size-limit';

/** The files that a model may name by path. */
@Injectable()
export class UserFiles {
  constructor(@Inject(CONFIG) private readonly config: Config) {}

  async read(given: string, maxBytes: number): Promise<Buffer> {
    return readFile(await this.find(given, maxBytes)).catch(explaining(given));
  }

  /** The real path of a file that exists. */
  async find(given: string, maxBytes: number): Promise<string> {
    const path = await this.locate(given).catch(explaining(given));
    const file = await stat(path).catch(explaining(given));
    if (!file.isFile()) throw invalid(`${given} is not a file.`);
    if (file.size > maxBytes) throw tooLarge(given, maxBytes);
    return path;
  }

  /** The real path of a folder, or nothing if the path leads to something else. */
  async findFolder(given: string): Promise<string | undefined> {
    const path = await this.locate(given).catch(explaining(given));
    return (await stat(path).catch(explaining(given))).isDirectory() ? path : undefined;
  }

  /** The real path for a file that is to be written. Its folder must exist. */
  async place(given: string): Promise<string> {
    const folder = dirname(given);
    return join(
      await this.locate(folder === '~' ? homedir() : folder).catch(explaining(folder)),
      basename(given),
    );
  }

  /** The real path, with links resolved. */
  private async locate(given: string): Promise<string> {
    const path = given.startsWith('file:')
      ? fileURLToPath(given)
      : given.replace(/^~(?=[\\/])/, homedir);
    const folder = this.config.mediaImportDir;
    if (folder === undefined) {
      if (currentJob().origin?.remote !== false) {
        throw new Failure(
          'disabled',
          'Paths are off, because this server is reached over the network.',
          'Send the content itself, or have the user name a folder in MEDIA_IMPORT_DIR.',
        );
      }
      if (!isAbsolute(path)) throw invalid(`${given} is not a full path.`);
      return realpath(path);
    }

    const outside = invalid(
      `${given} lies outside MEDIA_IMPORT_DIR.`,
      `Paths work only inside ${folder}.`,
    );
    const [root, named] = [await realpath(folder), resolve(folder, path)];
    // Also checked before links are resolved, so that no error reveals which files exist outside.
    if (!isInside(named, folder) && !isInside(named, root)) throw outside;
    const real = await realpath(named);
    if (!isInside(real, root)) throw outside;
    return real;
  }
}

function explaining(given: string): (error: unknown) => never {
  return (error) => {
    if (error instanceof Failure) throw error;
    throw (error as NodeJS.ErrnoException).code === 'ENOENT'
      ? new Failure('notFound', `There is no file or folder ${given} on the server's computer.`)
      : invalid(`${given} cannot be read: ${messageOf(error)}`);
  };
}

export function isInside(path: string, folder: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}
