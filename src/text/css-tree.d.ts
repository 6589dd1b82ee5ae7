// The parser alone, without the library's tables of properties. Its types name only the whole.
declare module 'css-tree/parser' {
  import { parse } from 'css-tree';
  export default parse;
}
