/** In a worker, the name of the file for `readAsset`. */
declare module '*.traineddata.gz' {
  const name: string;
  export default name;
}

declare module 'tesseract.js-core/tesseract-core-simd-lstm.js' {
  export default function load(options: object): Promise<unknown>;
}
