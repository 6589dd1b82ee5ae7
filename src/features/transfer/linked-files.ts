import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, sep } from 'node:path';
import { unescape } from 'node:querystring';
import { picturesIn } from '@/text/markup/convert';
import { referenceTo } from '@/text/media-names';
import { foldCase } from '@/text/names';
import { withoutWikiLinks } from '@/text/note-files/obsidian';
import { Failure, invalid } from '@/core/failure';
import { groupBy, listSome, unique } from '@/core/lists';
import { memoize } from '@/core/memoize';
import { isIgnored, MAX_ENTRIES } from '@/features/files/folder-listing';
import type { NoteMedia } from '@/features/notes/attachments';
import type { UserFiles } from '@/features/files/user-files';

/** Finds the pictures and sounds that Markdown files show. */
export class LinkedFiles {
  private readonly vaultOf = memoize((folder) => this.findVault(folder));
  private readonly filesIn = memoize(filesByName);

  constructor(
    private readonly files: UserFiles,
    /** The folder that is imported, if it is not a single file. */
    private readonly root?: string,
  ) {}

  /**
   * Turns Obsidian's links in the fields into Markdown, and gives the files to store. Without the
   * Markdown file's path there is no folder to look in, and a name is one of Anki's media.
   */
  async resolve(fields: Map<string, string>, file: string | undefined): Promise<NoteMedia[]> {
    const folder = file && dirname(file);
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

  /** Looks beside the Markdown file, and then anywhere in its vault, since Obsidian names a file without its folder. */
  private async find(name: string, folder: string): Promise<string> {
    const beside = join(folder, name);
    const isThere = await this.files.find(beside, Infinity).catch((error: unknown) => {
      if (error instanceof Failure && error.code === 'notFound') return false;
      throw error;
    });
    if (isThere) return beside;

    const byName = await this.filesIn(await this.vaultOf(folder));
    const named = byName.get(foldCase(basename(name))) ?? [];
    // The name on disk can have another letter case or Unicode form.
    const respelt = named.find((path) => foldCase(path) === foldCase(beside));
    if (respelt) return respelt;
    const found = named.filter((path) => foldCase(path).endsWith(foldCase(join(sep, name))));
    if (found.length > 1)
      throw invalid(`${name} can be any of: ${listSome(found, 5)}.`, 'Name it with its folder.');
    return found[0] ?? beside;
  }

  /** The nearest folder with Obsidian's settings, among those that may be read. Else the one that is imported. */
  private async findVault(folder: string): Promise<string> {
    for (let above = folder; above !== dirname(above); above = dirname(above)) {
      const settings = await this.files.place(join(above, '.obsidian')).catch(() => undefined);
      if (!settings) break;
      if (existsSync(settings)) return above;
    }
    return this.root ?? folder;
  }
}

/** The files nearest to `root`. Hidden folders and links are not followed. */
async function filesByName(root: string): Promise<Map<string, string[]>> {
  const [folders, paths] = [[root], [] as string[]];
  for (const folder of folders) {
    if (paths.length + folders.length > MAX_ENTRIES) break;
    for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
      if (entry.isFile()) paths.push(join(folder, entry.name));
      else if (entry.isDirectory() && !isIgnored(entry.name))
        folders.push(join(folder, entry.name));
    }
  }
  return groupBy(paths, (path) => foldCase(basename(path)));
}
