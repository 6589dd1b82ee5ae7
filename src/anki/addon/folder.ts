import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Config } from '@/config/config';
import { Failure } from '@/core/failure';

const ADDONS = 'addons21';
const NAME_IT = 'In Anki, Tools > Add-ons > View Files opens the folder to name.';

/** Where Anki keeps its profiles and add-ons, the likeliest first. */
export function ankiDataFolders(
  environment: Config['environment'],
  platform = process.platform,
  home = homedir(),
): string[] {
  const { ANKI_BASE, APPDATA, XDG_DATA_HOME } = environment;
  if (ANKI_BASE) return [ANKI_BASE];
  if (platform === 'win32') return [join(APPDATA || join(home, 'AppData', 'Roaming'), 'Anki2')];
  if (platform === 'darwin') return [join(home, 'Library', 'Application Support', 'Anki2')];
  return [
    join(XDG_DATA_HOME || join(home, '.local', 'share'), 'Anki2'),
    join(home, '.var', 'app', 'net.ankiweb.Anki', 'data', 'Anki2'),
  ];
}

/** `named` is the add-ons folder itself, or Anki's data folder around it. */
export function addonsFolder(environment: Config['environment'], named?: string): string {
  if (named !== undefined) {
    if (!isFolder(named)) throw new Failure('notFound', `There is no folder ${named}.`, NAME_IT);
    const isDataFolder = [ADDONS, 'prefs21.db'].some((name) => existsSync(join(named, name)));
    return isDataFolder ? resolve(named, ADDONS) : resolve(named);
  }
  const candidates = ankiDataFolders(environment);
  const found = candidates.find(isFolder);
  if (found) return resolve(found, ADDONS);
  throw new Failure(
    'notFound',
    `Anki's data folder is not at ${candidates.join(' or ')}.`,
    `Start Anki once, or run install-addon FOLDER. ${NAME_IT}`,
  );
}

function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}
