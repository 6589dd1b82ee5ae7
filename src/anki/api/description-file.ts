import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import type { Config } from '@/config/config';
import { messageOf } from '@/core/failure';
import { keyFor, writePrivately } from '@/core/files';
import { log } from '@/core/log';
import { type Description, description } from './description';

const VERSION = 1;
const stored = z.object({ version: z.literal(VERSION), description });

/** The description last seen at one address. Anki can always give it again, so no fault here matters. */
export class DescriptionFile {
  private readonly path: string;

  constructor({ home, backend, desktopUrls }: Config) {
    const source = backend === 'embedded' ? backend : [backend, ...desktopUrls].join(' ');
    this.path = join(home, 'api', `${keyFor(source)}.json`);
  }

  read(): Promise<Description | undefined> {
    return readFile(this.path, 'utf8')
      .then((text) => stored.parse(JSON.parse(text)).description)
      .catch(() => undefined);
  }

  async write(seen: Description): Promise<void> {
    const text = JSON.stringify({ version: VERSION, description: seen });
    await writePrivately(this.path, text, { flush: false }).catch((error: unknown) =>
      log.warn(`The description of API v1 was not saved: ${messageOf(error)}`),
    );
  }
}
