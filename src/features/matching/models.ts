import { join } from 'node:path';

/** Of every model's vectors. */
export const DIMENSIONS = 384;

export interface ModelFile {
  path: string;
  bytes: number;
  sha256: string;
}

interface Model {
  repo: string;
  weights: ModelFile;
  tokenizer: ModelFile;
}

/** Sentence models with 8-bit weights, both under Apache-2.0. The checksums pin them, since some mirrors have only `main`. */
export const MODELS = {
  english: {
    repo: 'Xenova/all-MiniLM-L6-v2',
    weights: {
      path: 'onnx/model_quantized.onnx',
      bytes: 22_972_370,
      sha256: 'afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1',
    },
    tokenizer: {
      path: 'tokenizer.json',
      bytes: 711_661,
      sha256: 'da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0',
    },
  },
  multilingual: {
    repo: 'sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2',
    weights: {
      path: 'onnx/model_quint8_avx2.onnx',
      bytes: 118_453_870,
      sha256: '98a01d88b7de996cdea58c32ca71208c09968d143798814b2ea09d3439dc334f',
    },
    tokenizer: {
      path: 'tokenizer.json',
      bytes: 9_081_518,
      sha256: '2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8',
    },
  },
} satisfies Record<string, Model>;

export type ModelName = keyof typeof MODELS;

export function filesOf(model: ModelName): ModelFile[] {
  return [MODELS[model].tokenizer, MODELS[model].weights];
}

/** Where a model's file is kept in the data folder. */
export function placeOf(home: string, model: ModelName, { path }: ModelFile): string {
  return join(home, 'models', MODELS[model].repo, path);
}

/** Other weights make other vectors, so the file is named after them. */
export function vectorFileOf(home: string, model: ModelName): string {
  return join(home, 'index', `${MODELS[model].weights.sha256.slice(0, 12)}.vectors`);
}
