declare module 'jquery' {
  const jQuery: { fx: { off: boolean } };
  export default jQuery;
}
declare module 'core-js/actual/*';
