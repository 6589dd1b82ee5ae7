import { readdir, readFile } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { VERSION } from '@/core/package';
import { ENGINE_FOLDER } from '../backends/python';

const ENGINE_PACKAGE = 'anki_mcp_engine';
const NOT_FOR_DESKTOP = /^(headless\/|sample\/|__main__\.py$)/;

export interface Manifest {
  /** The name of the add-on's folder. */
  package: string;
  name: string;
  min_point_version: number;
  human_version: string;
}

/** All that the add-on consists of, by its path inside the add-on's folder. */
export async function addonFiles(): Promise<{ manifest: Manifest; files: Map<string, Buffer> }> {
  const files = new Map<string, Buffer>([
    ['LICENSE', await readFile(join(ENGINE_FOLDER, 'LICENSE'))],
  ]);
  for (const [path, content] of await sourcesIn('addon')) files.set(path, content);
  for (const [path, content] of await sourcesIn(ENGINE_PACKAGE)) {
    if (!NOT_FOR_DESKTOP.test(path)) files.set(`${ENGINE_PACKAGE}/${path}`, content);
  }
  const declared = JSON.parse(String(files.get('manifest.json'))) as Manifest;
  const manifest = { ...declared, human_version: VERSION };
  files.set('manifest.json', Buffer.from(JSON.stringify(manifest, null, 2)));
  return { manifest, files };
}

async function sourcesIn(name: string): Promise<[string, Buffer][]> {
  const folder = join(ENGINE_FOLDER, name);
  const paths = await readdir(folder, { recursive: true });
  return Promise.all(
    paths
      .filter((path) => /\.(py|json|md)$/.test(path))
      .sort()
      .map(async (path) => [path.replaceAll(sep, '/'), await readFile(join(folder, path))]),
  );
}
