declare module '@jitl/quickjs-wasmfile-release-sync/wasm' {
  const name: string;
  export default name;
}
