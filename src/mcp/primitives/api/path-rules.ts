import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { lstat, readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { Injectable } from '@nestjs/common';
import { MediaIntake, type MediaSource } from '@/features/media/media-intake';
import { MAX_PACKAGE_BYTES, MAX_TEXT_BYTES } from '@/core/size-limit';
import { UserFiles } from '@/features/files/user-files';
import { Failure, invalid } from '@/core/failure';
import type { JsonSchema } from '../../kit/schemas';
import type { MethodTool } from './declaration';

type Params = Record<string, unknown>;

const PATH_OR_URL =
  /(^|_)(path|file|ur[il]|dir|directory|folder)s?$|(Path|File|Ur[il]|UR[IL]|Dir|Directory|Folder)s?$/;
const PACKAGES = ['.apkg', '.colpkg'];
const TEXTS = ['.csv', '.tsv', '.txt'];

/** Anki would open any path and fetch any address, so those from a model pass our rules first. */
@Injectable()
export class PathRules {
  constructor(
    private readonly files: UserFiles,
    private readonly intake: MediaIntake,
  ) {}

  /** Returns the parameters with each path checked and resolved, and each media source loaded. */
  async checked({ method, flat }: MethodTool, params: Params): Promise<Params> {
    const { path, source } = params as { path?: string; source?: MediaSource };
    const check = this.checkFor(method.name);
    if (method.name === 'media.store' && source) {
      refuseUncheckedPaths({ ...params, source: undefined }, flat);
      return { ...params, source: await this.content(source) };
    }
    if (check && path !== undefined) {
      refuseUncheckedPaths({ ...params, path: undefined }, flat);
      return { ...params, path: await check(path) };
    }
    refuseUncheckedPaths(params, flat);
    return params;
  }

  private checkFor(method: string): ((path: string) => Promise<string>) | undefined {
    return {
      'packages.import': (path: string) => this.importable(path, ['.apkg']),
      'application.importFile': (path: string) => this.importable(path, [...PACKAGES, ...TEXTS]),
      'packages.export': (path: string) => this.unusedPath(path),
    }[method];
  }

  /** Sends the content instead of the path or URL, so that Anki gets exactly what was checked. */
  private async content(source: MediaSource): Promise<MediaSource> {
    if (source.data !== undefined) return source;
    return this.intake.using(async (load) => ({
      data: await readFile((await load(source)).content.file, 'base64'),
    }));
  }

  private async importable(given: string, endings: string[]): Promise<string> {
    const isPackage = PACKAGES.includes(extname(given).toLowerCase());
    const path = await this.files.find(given, isPackage ? MAX_PACKAGE_BYTES : MAX_TEXT_BYTES);
    const wrongType = invalid(`${given} is not a file of type ${endings.join(', ')}.`);
    // A link's name says nothing of the file that it leads to.
    if (!endings.includes(extname(path).toLowerCase())) throw wrongType;
    const isOfType = isPackage
      ? (await buffer(createReadStream(path, { end: 3 }))).toString('latin1') === 'PK\x03\x04'
      : isUtf8(await readFile(path));
    if (!isOfType) throw wrongType;
    return path;
  }

  private async unusedPath(given: string): Promise<string> {
    if (extname(given).toLowerCase() !== '.apkg') throw invalid(`${given} must end in .apkg.`);
    const path = await this.files.place(given);
    // A dangling link counts as an existing file, since Anki would write through it.
    if (await lstat(path).catch(() => undefined)) {
      throw new Failure('conflict', `${given} exists already.`, 'Choose another name.');
    }
    return path;
  }
}

/** Refuses a path or an address in a method that is newer than our rules. */
function refuseUncheckedPaths(value: unknown, { properties = {}, items }: JsonSchema): void {
  if (Array.isArray(value)) value.forEach((item) => refuseUncheckedPaths(item, items ?? {}));
  for (const [name, schema] of Object.entries(properties)) {
    const member = (value as Params | undefined)?.[name];
    if (member === undefined) continue;
    if (PATH_OR_URL.test(name)) {
      throw new Failure(
        'unsupported',
        `${name} is not passed on, because this server cannot tell what Anki would do with it.`,
        'Call the method without it, or update anki-mcp.',
      );
    }
    refuseUncheckedPaths(member, schema);
  }
}
