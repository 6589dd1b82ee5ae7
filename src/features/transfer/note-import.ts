import { extname } from 'node:path';
import { Injectable } from '@nestjs/common';
import { invalid } from '@/core/failure';
import { MAX_PACKAGE_BYTES, MAX_TEXT_BYTES, tooLarge } from '@/core/size-limit';
import { UserFiles } from '@/features/files/user-files';
import { FolderImporting } from './folder/folder-importing';
import type { FileType, Imported, ImportRequest } from './note-import.schemas';
import { PackageImporting } from './package-importing';
import { TextImporting } from './text-importing';

/** Only these are read, so that a path cannot bring a key or a settings file into a chat. */
const ENDINGS = new Map<string, FileType | undefined>(
  Object.entries({
    '.csv': 'csv',
    '.tsv': 'csv',
    '.txt': undefined,
    '.md': 'markdown',
    '.markdown': 'markdown',
    '.json': 'json',
    '.jsonl': 'json',
    '.xlsx': 'xlsx',
    '.apkg': 'apkg',
  } as const),
);

@Injectable()
export class NoteImport {
  constructor(
    private readonly files: UserFiles,
    private readonly texts: TextImporting,
    private readonly packages: PackageImporting,
    private readonly folders: FolderImporting,
  ) {}

  async import(request: ImportRequest): Promise<Imported> {
    const { path, content } = request;
    if ((path === undefined) === (content === undefined))
      throw invalid('Give either path or content.');
    const folder = path === undefined ? undefined : await this.files.findFolder(path);
    if (folder !== undefined) return this.folders.import(folder, request);
    if (request.onMissing && request.onMissing !== 'keep')
      throw invalid('onMissing works only with a folder.', "Pass the folder's path.");
    if (path === undefined) {
      if (request.type === 'apkg' || request.type === 'xlsx')
        throw invalid(`An .${request.type} file is imported by path.`);
      if (Buffer.byteLength(content ?? '') > MAX_TEXT_BYTES)
        throw tooLarge('content', MAX_TEXT_BYTES);
      return this.texts.import(content ?? '', request.type, request);
    }

    const file = await this.files.find(path, MAX_PACKAGE_BYTES);
    const ending = extname(file).toLowerCase();
    if (!ENDINGS.has(ending)) {
      throw invalid(
        `${path} is not a file of notes.`,
        /^\.(xls[mb]?|ods|numbers)$/.test(ending)
          ? 'Of spreadsheets only .xlsx is read. Save it as that, or as CSV.'
          : `Its name must end in: ${[...ENDINGS.keys()].join(' ')}`,
      );
    }
    const type = request.type ?? ENDINGS.get(ending);
    if (type === 'apkg') return this.packages.import(file, request);
    return this.texts.import(await this.files.read(file, MAX_TEXT_BYTES), type, {
      ...request,
      path: file,
    });
  }
}
