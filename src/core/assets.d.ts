/** In a worker, the name of the file for `readAsset`. */
declare module '*.wasm' {
  const name: string;
  export default name;
}
