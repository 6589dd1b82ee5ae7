// ONNX's loader starts its threads from its own file, so it needs a bundle to itself.
export { default } from 'onnxruntime-web/ort-wasm-simd-threaded.mjs';
