import { createHash } from 'node:crypto';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Tokenizer as UntypedTokenizer } from '@huggingface/tokenizers';
import wasm from 'onnxruntime-web/ort-wasm-simd-threaded.wasm';
import { env, InferenceSession, Tensor } from 'onnxruntime-web';
import { readAsset, serve } from '@/core/worker-side';
import { DIMENSIONS, type ModelFile, type ModelName, MODELS, placeOf } from './models';
import { graphOf, WEIGHTS } from './onnx-graph';

/** Both models were trained on at most this many. */
const MAX_TOKENS = 128;
const MAX_CHARACTERS = 1000;
const TOKENS_PER_BATCH = 512;
/** Padding costs as much as text, so a batch holds texts of nearly one length. */
const MAX_PADDING = 1.15;

/** The package's own types do not resolve under `nodenext`. */
interface Tokenizer {
  encode(text: string): { ids: number[] };
}
const Tokenizer = UntypedTokenizer as new (definition: object, config: object) => Tokenizer;

interface Loaded {
  model: ModelName;
  tokenizer: Tokenizer;
  session: InferenceSession;
}

interface Setup {
  home: string;
  threads: number;
}

let loaded: Loaded | undefined;

env.wasm.wasmPaths = { mjs: pathToFileURL(join(__dirname, 'onnx-thread.worker.mjs')).href };
env.wasm.wasmBinary = readAsset(wasm);

function sessionOf(file: Buffer): Promise<InferenceSession> {
  return InferenceSession.create(graphOf(file), { externalData: [{ path: WEIGHTS, data: file }] });
}

async function load({ home, threads }: Setup, model: ModelName): Promise<Loaded> {
  const read = (file: ModelFile): Buffer => {
    const place = placeOf(home, model, file);
    const bytes = readFileSync(place);
    if (createHash('sha256').update(bytes).digest('hex') === file.sha256) return bytes;
    rmSync(place);
    throw new Error(`its ${file.path} was damaged, and will be downloaded again`);
  };
  const previous = loaded;
  loaded = undefined;
  await previous?.session.release();
  env.wasm.numThreads = threads;
  const session = await sessionOf(read(MODELS[model].weights));
  // It is compiled by now.
  env.wasm.wasmBinary = undefined;
  const definition = JSON.parse(read(MODELS[model].tokenizer).toString()) as object;
  return { model, session, tokenizer: new Tokenizer(definition, {}) };
}

/** The mean of each text's token vectors, at length 1. The longest text comes last. */
async function run(session: InferenceSession, batch: number[][]): Promise<Float32Array[]> {
  const width = batch.at(-1)?.length ?? 0;
  const tensorOf = (valueOf: (id: number) => number): Tensor => {
    const data = new BigInt64Array(batch.length * width);
    batch.forEach((ids, row) =>
      data.set(
        ids.map((id) => BigInt(valueOf(id))),
        row * width,
      ),
    );
    return new Tensor('int64', data, [batch.length, width]);
  };
  const { last_hidden_state: output } = await session.run({
    input_ids: tensorOf((id) => id),
    attention_mask: tensorOf(() => 1),
    token_type_ids: tensorOf(() => 0),
  });
  const states = output?.data as Float32Array;
  return batch.map(({ length }, row) => {
    const total = new Float32Array(DIMENSIONS);
    const start = row * width * DIMENSIONS;
    for (let at = 0; at < length * DIMENSIONS; at++) total[at % DIMENSIONS]! += states[start + at]!;
    const norm = Math.hypot(...total);
    return total.map((value) => value / norm);
  });
}

function* batchesOf(texts: number[][]): Generator<number[][]> {
  let batch: number[][] = [];
  for (const ids of texts.toSorted((a, b) => a.length - b.length)) {
    const isFull = (batch.length + 1) * ids.length > TOKENS_PER_BATCH;
    if (batch[0] && (isFull || ids.length > batch[0].length * MAX_PADDING)) {
      yield batch;
      batch = [];
    }
    batch.push(ids);
  }
  if (batch.length > 0) yield batch;
}

const methods = {
  async embed(setup: Setup, model: ModelName, texts: string[]): Promise<Float32Array[]> {
    if (loaded?.model !== model) loaded = await load(setup, model);
    const { tokenizer, session } = loaded;
    const tokenized = texts.map((text) => {
      const { ids } = tokenizer.encode(text.slice(0, MAX_CHARACTERS));
      // The last token marks the end.
      return ids.toSpliced(MAX_TOKENS - 1, ids.length - MAX_TOKENS);
    });
    const vectors = new Map<number[], Float32Array | undefined>();
    for (const batch of batchesOf(tokenized)) {
      const results = await run(session, batch);
      batch.forEach((ids, at) => vectors.set(ids, results[at]));
    }
    return tokenized.map((ids) => vectors.get(ids) as Float32Array);
  },
};

export type EmbeddingMethods = typeof methods;
serve(methods);
