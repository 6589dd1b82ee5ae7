import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { invalid, messageOf } from '@/core/failure';
import { renameWhenFree } from '@/core/files';
import { addonFiles } from './files';

const ANKI_CONNECT = '2055492159';

/** Anki's own file about an add-on. It holds the user's changes to the settings. */
const META = 'meta.json';
const settings = z.looseObject({ apiKey: z.string().nullish() });
const meta = z.looseObject({ config: settings.optional() });

export interface Installed {
  folder: string;
  isUpdate: boolean;
  config: z.output<typeof settings>;
  keyFrom?: 'AnkiConnect' | 'ANKI_CONNECT_API_KEY';
}

/** Puts the add-on in place whole, and keeps the settings of one that was there. */
export async function install(addons: string, serverKey?: string): Promise<Installed> {
  const { manifest, files } = await addonFiles();
  const { package: name, ...about } = manifest;
  const folder = join(addons, name);
  const isUpdate = existsSync(folder);
  const old = await readJson(join(folder, META), meta);

  const theirKey = await ankiConnectKey(join(addons, ANKI_CONNECT));
  const apiKey = theirKey || serverKey;
  const config = { ...old?.config, ...(apiKey && { apiKey }) };
  files.set(META, Buffer.from(JSON.stringify({ ...old, ...about, disabled: false, config })));

  await replaceFolder(folder, files).catch((error: unknown) => {
    throw invalid(`Nothing was installed in ${addons}: ${messageOf(error)}`);
  });
  const keyFrom = theirKey ? 'AnkiConnect' : serverKey ? 'ANKI_CONNECT_API_KEY' : undefined;
  return { folder, isUpdate, config, keyFrom };
}

async function ankiConnectKey(folder: string): Promise<string | null | undefined> {
  const defaults = await readJson(join(folder, 'config.json'), settings);
  return { ...defaults, ...(await readJson(join(folder, META), meta))?.config }.apiKey;
}

/** A file that cannot be read may hold a key, so it stops the installation. */
async function readJson<T>(path: string, shape: z.ZodType<T>): Promise<T | undefined> {
  if (!existsSync(path)) return undefined;
  try {
    return shape.parse(JSON.parse(await readFile(path, 'utf8')));
  } catch {
    throw invalid(`${path} cannot be read as settings.`, 'Mend or remove it.');
  }
}

async function replaceFolder(folder: string, files: Map<string, Buffer>): Promise<void> {
  await mkdir(dirname(folder), { recursive: true });
  // One level down, where Anki does not take a half-written copy for an add-on.
  const workshop = await mkdtemp(`${folder}-installing-`);
  const [fresh, retired] = [join(workshop, 'new'), join(workshop, 'old')];
  try {
    for (const [path, content] of files) {
      await mkdir(dirname(join(fresh, path)), { recursive: true });
      await writeFile(join(fresh, path), content, { mode: path === META ? 0o600 : undefined });
    }
    if (existsSync(folder)) await renameWhenFree(folder, retired);
    await renameWhenFree(fresh, folder);
  } finally {
    if (existsSync(retired) && !existsSync(folder)) await renameWhenFree(retired, folder);
    await rm(workshop, { recursive: true, force: true });
  }
}
