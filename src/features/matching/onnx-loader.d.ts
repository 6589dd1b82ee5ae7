declare module 'onnxruntime-web/ort-wasm-simd-threaded.mjs' {
  const load: unknown;
  export default load;
}
