import { stat } from 'node:fs/promises';
import { Inject, Injectable } from '@nestjs/common';
import { CONFIG, type Config } from '@/config/config';
import { invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { LazyWorker } from '@/core/lazy-worker';
import { hashOf } from '@/core/spool';
import { download } from '@/features/files/download';
import { UserFiles } from '@/features/files/user-files';
import type { InputOf, param } from '@/features/schemas';
import type { DocumentMethods, Source } from './documents.worker';
import { OpenDocument, type Page } from './open-document';
import { formatPages, parsePages } from './page-ranges';
import { MAX_DOCUMENT_BYTES } from './parsed-document';

export type Place = InputOf<typeof param.place>;

/** Opens PDF, PPTX and DOCX files. The last few stay parsed until the worker has been idle for a minute. */
@Injectable()
export class Documents {
  private readonly worker = new LazyWorker<DocumentMethods>('documents', {
    resourceLimits: { maxOldGenerationSizeMb: 1024 },
  });

  constructor(
    private readonly files: UserFiles,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  async open(place: Place): Promise<OpenDocument> {
    return OpenDocument.of(this.worker, await this.sourceOf(place));
  }

  /** The pages in a range like `3-7,12`, or else all but hidden slides. It throws for a scan. */
  async read(place: Place, range?: string): Promise<Page[]> {
    const document = await this.open(place);
    const numbers = parsePages(range, document.facts.pageCount);
    await document.requireText();
    const pages: Page[] = [];
    const skipped: number[] = [];
    for await (const page of document.pages(numbers)) {
      if (page.hidden && !range) skipped.push(page.page);
      else pages.push(page);
    }
    if (skipped.length > 0)
      currentJob().warn(`Hidden slides were left out: ${formatPages(skipped)}.`);
    return pages;
  }

  private async sourceOf({ path, url }: Place): Promise<Source> {
    if (path !== undefined && url === undefined) {
      const file = await this.files.find(path, MAX_DOCUMENT_BYTES);
      const { size, mtimeMs, ctimeMs } = await stat(file);
      return { name: path, version: [file, size, mtimeMs, ctimeMs].join(), content: file };
    }
    if (url === undefined || path !== undefined) throw invalid('Give either path or url.');
    const bytes = await download(url, {
      allowedHosts: this.config.mediaAllowedHosts,
      maxBytes: MAX_DOCUMENT_BYTES,
    });
    const content = new SharedArrayBuffer(bytes.length);
    bytes.copy(new Uint8Array(content));
    return { name: url, version: hashOf(bytes), content };
  }
}
