/** In a worker, the name of the file for `readAsset`. */
declare module '*.ttf' {
  const name: string;
  export default name;
}
