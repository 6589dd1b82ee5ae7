// What passes, as JSON, between the server and the page in the sandbox (`views/card-sandbox`).

export type TreeNode = string | TreeElement;

export interface TreeElement {
  name: string;
  attribs: Record<string, string>;
  children: TreeNode[];
  /** The same in every snapshot. */
  number?: number;
  /** It has a handler for clicks. */
  listens?: boolean;
}

/** What the server may ask of the page. */
export interface Guest {
  setClock(now: number): void;
  show(html: string, bodyClass: string, seed: number): void;
  /** Lets this much time pass in the next calls of `runTimer`. */
  wait(ms: number): void;
  runTimer(): boolean;
  hasTimers(): boolean;
  click(number: number): void;
  snapshot(): TreeElement;
}

/** All that the page may ask of the server. A card's script can call these with any arguments. */
export interface Host {
  screen(): { html: string; address: string; width: number; height: number };
  /** Evaluates a script in the sandbox's own global scope, which `eval` cannot do. */
  run(code: string, isModule: boolean): void;
  /** A script or a style sheet of the media folder. */
  file(address: string): string | null;
  /** An error that no script caught. */
  report(error: string): void;
  useSheets(sources: TreeElement[]): void;
  /** The style of the last element, which lies inside the others. */
  style(line: TreeElement[]): { values: Record<string, string>; isDisplayed: boolean };
  matchesMedia(query: string): boolean;
  intl(name: string, options: unknown[], args: unknown[]): unknown;
}
