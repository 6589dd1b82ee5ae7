// What scripts/build/views.ts supplies.

declare const VERSION: string;
declare const VIEW_KEY: string;

declare module '*.css' {
  const text: string;
  export default text;
}

declare module '*.woff2' {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}
