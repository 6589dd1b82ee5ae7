import { readFile } from 'node:fs/promises';
import { Failure, invalid, messageOf } from '@/core/failure';
import { serve } from '@/core/worker-side';
import { parseDocument } from './parse';
import type { PageContent, ParsedDocument, PictureChoice, PictureRequest } from './parsed-document';

const MAX_OPEN = 3;

/** Every call names its document in full, since the thread may have been restarted. */
export interface Source {
  /** As the caller gave it. */
  name: string;
  /** Changes when the content does. */
  version: string;
  /** A checked path, or a download in shared memory, which is not copied at each call. */
  content: string | SharedArrayBuffer;
}

/** By version, the most recently used last. */
const open = new Map<string, ParsedDocument>();

async function using<T>(
  { name, version, content }: Source,
  work: (document: ParsedDocument) => T | Promise<T>,
): Promise<T> {
  try {
    const document =
      open.get(version) ??
      (await parseDocument(
        typeof content === 'string' ? await readFile(content) : Buffer.from(content),
        name,
      ));
    open.delete(version);
    open.set(version, document);
    for (const old of [...open.keys()].slice(0, -MAX_OPEN)) {
      open.get(old)?.close?.();
      open.delete(old);
    }
    return await work(document);
  } catch (error) {
    if (error instanceof Failure) throw error;
    if ((error as NodeJS.ErrnoException).syscall)
      throw invalid(`${name} cannot be read: ${messageOf(error)}`);
    throw invalid(
      `${name} is damaged or cut off: ${messageOf(error)}`,
      'Download or save it again.',
    );
  }
}

const methods = {
  facts: (source: Source) => using(source, ({ facts }) => facts),
  pages: (source: Source, numbers: number[]) =>
    using(source, async (document) => {
      const pages: (PageContent & { page: number })[] = [];
      for (const page of numbers) pages.push({ page, ...(await document.page(page)) });
      return pages;
    }),
  picture: (source: Source, request: PictureRequest) =>
    using(source, async (document) => document.picture(request)),
  textLines: (source: Source, choice: PictureChoice) =>
    using(source, (document) => document.textLines?.(choice) ?? []),
};

export type DocumentMethods = typeof methods;
serve(methods);
