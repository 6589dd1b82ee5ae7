// Tesseract's own API. Its usual wrapper would start another thread, and pick among six builds.
import { gunzipSync } from 'node:zlib';
import english from '@tesseract.js-data/eng/4.0.0_best_int/eng.traineddata.gz';
import loadCore from 'tesseract.js-core/tesseract-core-simd-lstm.js';
import wasm from 'tesseract.js-core/tesseract-core-simd-lstm.wasm';
import { readAsset } from '@/core/worker-side';
import type { GreyPicture } from '@/features/pictures/picture';

const LSTM_ONLY = 1;
const UPRIGHT = 1;
const SETTINGS = {
  // The picture is one line, and its text is dark.
  tessedit_pageseg_mode: '7',
  tessedit_do_invert: '0',
  user_defined_dpi: '300',
  debug_file: '/dev/null',
};
/** The first column of a word's row in Tesseract's table. */
const WORD_LEVEL = '5';

/** Node has this global, but only the browser's types declare it. */
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object, imports: object) => object;
};

interface Core {
  FS: { writeFile(path: string, bytes: Uint8Array): void };
  TessBaseAPI: new () => {
    Init(folder: null, language: string, engine: number): number;
    SetVariable(name: string, value: string): boolean;
    SetImageFile(orientation: number, angle: number): number;
    Recognize(monitor: null): number;
    GetTSVText(page: number): string;
  };
}

export interface ReadWord {
  text: string;
  left: number;
  width: number;
  /** From 0 to 100. */
  confidence: number;
}

export type LineReader = (line: GreyPicture) => ReadWord[];

export async function loadTesseract(): Promise<LineReader> {
  const core = (await loadCore({
    instantiateWasm: (imports: object, use: (instance: unknown) => void) =>
      use(new WebAssembly.Instance(new WebAssembly.Module(readAsset(wasm)), imports)),
  })) as Core;
  core.FS.writeFile('eng.traineddata', gunzipSync(readAsset(english)));
  const api = new core.TessBaseAPI();
  if (api.Init(null, 'eng', LSTM_ONLY) !== 0) throw new Error('Tesseract did not start.');
  for (const [name, value] of Object.entries(SETTINGS)) api.SetVariable(name, value);

  return ({ pixels, width, height }) => {
    core.FS.writeFile(
      '/input',
      Buffer.concat([Buffer.from(`P5 ${width} ${height} 255\n`), pixels]),
    );
    if (api.SetImageFile(UPRIGHT, 0) !== 0) throw new Error('Tesseract did not take a picture.');
    api.Recognize(null);
    const rows = api.GetTSVText(0).split('\n');
    return rows.flatMap((row) => {
      const [level, , , , , , left, , length, , confidence, text = ''] = row.split('\t');
      return level === WORD_LEVEL && text.trim()
        ? { text, left: Number(left), width: Number(length), confidence: Number(confidence) }
        : [];
    });
  };
}
