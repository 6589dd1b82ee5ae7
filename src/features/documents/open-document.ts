import { chunksOf } from '@/core/chunks';
import { invalid } from '@/core/failure';
import { currentJob } from '@/core/job';
import { type LazyWorker, WorkerStopped } from '@/core/lazy-worker';
import type { TextLine } from '@/features/pictures/picture';
import type { DocumentMethods, Source } from './documents.worker';
import { checkPage, parsePages } from './page-ranges';
import type {
  DocumentFacts,
  EmbeddedPicture,
  PageContent,
  PictureChoice,
  PictureRequest,
  Pixels,
} from './parsed-document';

const TIMEOUT_MS = 60_000;

export type Page = PageContent & { page: number };

/** The numbers of the pages that have pictures and no text, as a scan does. */
export function pagesOfOnlyPictures(pages: Page[]): number[] {
  return pages.filter(({ text, pictures }) => !text && pictures > 0).map(({ page }) => page);
}

/** A document whose pages are parsed in the worker, as they are asked for. */
export class OpenDocument {
  private constructor(
    private readonly worker: LazyWorker<DocumentMethods>,
    private readonly source: Source,
    readonly facts: DocumentFacts,
  ) {}

  static async of(worker: LazyWorker<DocumentMethods>, source: Source): Promise<OpenDocument> {
    const facts = await limited(source, (options) => worker.call('facts', [source], options));
    if (facts.pageCount === 0) throw invalid(`${source.name} has no pages.`);
    return new OpenDocument(worker, source, facts);
  }

  get name(): string {
    return this.source.name;
  }

  async *pages(numbers: readonly number[]): AsyncGenerator<Page> {
    for (const chunk of chunksOf(numbers, { first: 4, label: 'Reading pages' }))
      yield* await limited(this.source, (options) =>
        this.worker.call('pages', [this.source, chunk], options),
      );
  }

  async page(page: number): Promise<Page> {
    checkPage(page, this.facts.pageCount);
    return (await this.pages([page]).next()).value as Page;
  }

  picture(request: PictureRequest): Promise<Pixels | EmbeddedPicture> {
    return limited(this.source, (options) =>
      this.worker.call('picture', [this.source, request], options),
    );
  }

  textLines(choice: PictureChoice): Promise<TextLine[]> {
    return limited(this.source, (options) =>
      this.worker.call('textLines', [this.source, choice], options),
    );
  }

  /** Throws unless some page has text. */
  async requireText(): Promise<void> {
    let hasPictures = false;
    for await (const { text, pictures } of this.pages(
      parsePages(undefined, this.facts.pageCount),
    )) {
      if (text) return;
      hasPictures ||= pictures > 0;
    }
    if (!hasPictures && this.facts.kind !== 'pdf')
      throw invalid(`${this.name} has no text and no pictures.`);
    throw invalid(
      `${this.name} has no text: it is a scan, or holds only pictures.`,
      'Call readDocument with show: true, and read the pages from the pictures.',
    );
  }
}

async function limited<T>(
  { name }: Source,
  call: (options: { timeoutMs: number; signal?: AbortSignal }) => Promise<T>,
): Promise<T> {
  try {
    return await call({ timeoutMs: TIMEOUT_MS, signal: currentJob().signal });
  } catch (error) {
    if (!(error instanceof WorkerStopped)) throw error;
    throw invalid(
      `Reading ${name} took more than ${error.timedOut ? `${TIMEOUT_MS / 1000} seconds` : 'the memory allowed'}.`,
      'Split it, or print it to a new PDF.',
    );
  }
}
