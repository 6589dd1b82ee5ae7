import { readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { checkFormat, FORMAT } from '@/remote/auth/store/format';
import { ConfigError } from '@/config/config';
import { writePrivately } from '@/core/files';

const credentials = z.object({
  accessToken: z.string(),
  refreshToken: z.string(),
  /** Milliseconds since 1970. */
  renewAt: z.number(),
});
export type Credentials = z.output<typeof credentials>;

const folderIn = (home: string): string => join(home, 'credentials');

/** One relay's tokens, readable by their owner alone. */
export class CredentialsFile {
  readonly path: string;

  constructor(home: string, relay: string) {
    this.path = join(folderIn(home), `${encodeURIComponent(relay)}.json`);
  }

  static async relaysIn(home: string): Promise<string[]> {
    const names = (await readdir(folderIn(home)).catch(ifNoCredentials)) ?? [];
    return names.flatMap((name) => /^(ws.*)\.json$/.exec(name)?.[1] ?? []).map(decodeURIComponent);
  }

  async read(): Promise<Credentials | undefined> {
    const text = await readFile(this.path, 'utf8').catch(ifNoCredentials);
    if (text === undefined) return undefined;
    try {
      const stored = JSON.parse(text) as { format?: unknown };
      checkFormat(stored.format, this.path);
      return credentials.parse(stored);
    } catch (error) {
      if (error instanceof ConfigError) throw error;
      throw new ConfigError(`${this.path} is damaged. Sign in again with --login.`);
    }
  }

  write(value: Credentials): Promise<void> {
    return writePrivately(this.path, JSON.stringify({ format: FORMAT, ...value }));
  }

  forget(): Promise<void> {
    return rm(this.path, { force: true });
  }
}

function ifNoCredentials(error: NodeJS.ErrnoException): undefined {
  if (error.code === 'ENOENT') return undefined;
  throw new ConfigError(`Cannot read the credentials: ${error.message}`);
}
