import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, sep } from 'node:path';
import { unescape } from 'node:querystring';
import { picturesIn } from '@/content/markup/convert';
import { referenceTo } from '@/content/media-names';
import { fold } from '@/content/names';
import { withoutWikiLinks } from '@/content/note-files/obsidian';
import { Failure, invalid } from '@/core/failure';
import { groupBy, listSome, unique } from '@/core/lists';
import type { NoteMedia } from '../notes/attachments';
import type { UserFiles } from '../outside/user-files';

const MAX_SEARCHED_FILES = 10_000;

/** Finds the pictures and sounds that a Markdown file shows. */
export class LinkedFiles {
  private byName?: Promise<Map<string, string[]>>;

  constructor(
    private readonly files: UserFiles,
    /** Without the file's path there is no folder to look in, and a name is one of Anki's media. */
    private readonly path: string | undefined,
  ) {}

  /** Turns Obsidian's links in the fields into Markdown, and gives the files to store. */
  async resolve(fields: Map<string, string>): Promise<NoteMedia[]> {
    const folder = this.path && dirname(this.path);
    const media: NoteMedia[] = [];
    for (const [field, markdown] of fields) {
      const { text, embeds } = withoutWikiLinks(markdown);
      const sounds = embeds.filter(({ source }) => !source).map(({ name }) => name);
      const references = folder ? [] : sounds.map((name) => referenceTo(name, 'playable'));
      fields.set(field, text + references.join(''));

      for (const source of unique(picturesIn(text))) {
        const name = unescape(source);
        if (/^(https?|data):/i.test(source)) continue;
        const isFull = isAbsolute(name) || source.startsWith('file:');
        const path = isFull ? name : folder && (await this.find(name, folder));
        if (path) media.push({ field, inPlaceOf: source, path });
      }
      for (const name of sounds)
        if (folder) media.push({ field, path: await this.find(name, folder) });
    }
    return media;
  }

  /** Beside the file, or else anywhere in its vault, since Obsidian names a file without its folder. */
  private async find(name: string, folder: string): Promise<string> {
    const beside = join(folder, name);
    const isThere = await this.files.find(beside, Infinity).catch((error: unknown) => {
      if (error instanceof Failure && error.code === 'notFound') return false;
      throw error;
    });
    if (isThere) return beside;

    this.byName ??= this.vaultOf(folder).then(filesByName);
    const found = ((await this.byName).get(fold(basename(name))) ?? []).filter((path) =>
      fold(path).endsWith(fold(join(sep, name))),
    );
    if (found.length > 1)
      throw invalid(`${name} can be any of: ${listSome(found, 5)}.`, 'Name it with its folder.');
    return found[0] ?? beside;
  }

  /** The nearest folder with Obsidian's settings, among those that may be read. Else the file's own. */
  private async vaultOf(folder: string): Promise<string> {
    for (let above = folder; above !== dirname(above); above = dirname(above)) {
      const settings = await this.files.place(join(above, '.obsidian')).catch(() => undefined);
      if (!settings) break;
      if (existsSync(settings)) return above;
    }
    return folder;
  }
}

/** The files nearest to `root`. Hidden folders and links are not followed. */
async function filesByName(root: string): Promise<Map<string, string[]>> {
  const [folders, paths] = [[root], [] as string[]];
  for (const folder of folders) {
    if (paths.length + folders.length > MAX_SEARCHED_FILES) break;
    for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
      if (entry.isFile()) paths.push(join(folder, entry.name));
      else if (entry.isDirectory() && !entry.name.startsWith('.'))
        folders.push(join(folder, entry.name));
    }
  }
  return groupBy(paths, (path) => fold(basename(path)));
}
