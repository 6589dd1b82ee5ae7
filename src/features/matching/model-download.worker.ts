import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { downloadFile, HUB_URL } from '@huggingface/hub';
import { writePrivately } from '@/core/files';
import { removeAbandoned } from '@/core/folders';
import { serve } from '@/core/worker-side';
import { filesOf, type ModelFile, type ModelName, MODELS, placeOf } from './models';

/** Passes a download on, and throws unless it is the file that was pinned. */
async function* checked(
  blob: Blob,
  file: ModelFile,
  received: Int32Array,
): AsyncGenerator<Uint8Array> {
  const hash = createHash('sha256');
  let bytes = 0;
  for await (const chunk of blob.stream() as AsyncIterable<Uint8Array>) {
    if ((bytes += chunk.length) > file.bytes) break;
    hash.update(chunk);
    Atomics.add(received, 0, chunk.length);
    yield chunk;
  }
  if (hash.digest('hex') !== file.sha256) throw new Error(`${file.path} has the wrong checksum`);
}

/** Node says only "fetch failed". */
const fetchOrExplain: typeof fetch = (...request) =>
  fetch(...request).catch((error: Error & { cause?: NodeJS.ErrnoException }) => {
    throw new Error(`no connection to the model hub: ${error.cause?.code ?? error.message}`);
  });

const methods = {
  /** `received` is shared memory, in which it counts the bytes. */
  async download(
    home: string,
    model: ModelName,
    received: Int32Array,
    hubUrl = HUB_URL,
  ): Promise<void> {
    const { repo } = MODELS[model];
    for (const file of filesOf(model)) {
      const place = placeOf(home, model, file);
      if (existsSync(place)) continue;
      // All is pinned, so the client need not ask about the file first, which fails on some mirrors.
      const url = `${hubUrl}/${repo}/resolve/main/${file.path}`;
      const downloadInfo = { url, size: file.bytes, etag: file.sha256 };
      const blob = await downloadFile({
        repo,
        path: file.path,
        downloadInfo,
        fetch: fetchOrExplain,
      });
      if (!blob) throw new Error(`${repo} has no ${file.path}`);
      await writePrivately(place, checked(blob, file, received));
      await removeAbandoned(dirname(place), '.');
    }
  },
};

export type DownloadMethods = typeof methods;
serve(methods);
