// The frame shares a thread with the view's buttons, so a card's code is made to check its limits.
import { type AnyNode, parse, type Program } from 'acorn';
import { full } from 'acorn-walk';
import { tellView } from './messages';
import { matches } from './walls';

/** For one turn of the event loop. */
const MAX_MS = 1000;
const MAX_BYTES = 128 * 2 ** 20;
const MEMORY_CHECK_MS = 10;
/** A property of every string, since a card's own variable could hide a global name. */
const CHECK = '"".__check()';
const WEB_ADDRESS = /^\s*(https?:|\/\/)/i;
const LOCATION = /(^|\.)location(\.(href|assign|replace))?$/;

const now = performance.now.bind(performance);
const realPerformance = performance as { memory?: { usedJSHeapSize: number } };
/** Only Chromium tells it. */
const usedBytes = (): number => realPerformance.memory?.usedJSHeapSize ?? 0;

let hasStopped = false;

/** From now on the card's loops and functions throw, until the view removes the frame. */
function stopCard(): void {
  if (!hasStopped) tellView({ kind: 'failed' });
  hasStopped = true;
}

export function startWatchdog(): void {
  const bytesAtStart = usedBytes();
  const { port1, port2 } = new MessageChannel();
  let busySince: number | undefined;
  let measuredAt = 0;
  port1.onmessage = () => (busySince = undefined);
  const check = (): void => {
    const time = now();
    if (busySince === undefined) port2.postMessage(null);
    busySince ??= time;
    if (time - busySince > MAX_MS) stopCard();
    if (time - measuredAt > MEMORY_CHECK_MS) {
      measuredAt = time;
      if (usedBytes() - bytesAtStart > MAX_BYTES) stopCard();
    }
    if (hasStopped) throw new Error("The card's scripts were stopped.");
  };
  // The policy blocks a request for another page, but by then Chromium has connected to its host.
  const checkAddress = (address: unknown): unknown => {
    if (matches(WEB_ADDRESS, String(address))) stopCard();
    check();
    return address;
  };
  Object.defineProperties(String.prototype, {
    __check: { value: check },
    __checkAddress: { value: checkAddress },
  });
  addEventListener('error', (event) => {
    // The frame's policy forbids `eval`, but the server's sandbox has it.
    if (event.error instanceof EvalError) stopCard();
    if (hasStopped) event.preventDefault();
  });
  addEventListener('unhandledrejection', (event) => hasStopped && event.preventDefault());
}

/** Puts a check at the start of each function and each round of a loop, and before a change of `location`. */
export function withChecks(code: string, fileNames: string[]): string {
  const program = parsed(code, 'script') ?? parsed(code, 'module');
  // The browser reports the syntax error.
  if (!program) return code;
  const insertions: [at: number, text: string][] = [];
  const wrap = ({ start, end }: AnyNode, before: string, after: string): number =>
    insertions.push([start, before], [end, after]);
  const isLocation = ({ start, end }: AnyNode): boolean =>
    LOCATION.test(code.slice(Math.max(start, end - 30), end));
  full(program, (node) => {
    if (/^(For(In|Of)?|(Do)?While)Statement$/.test(node.type) && 'body' in node) {
      wrap(node.body as AnyNode, `{${CHECK};`, '}');
    } else if ('params' in node && node.body.type === 'BlockStatement') {
      // A "use strict" must stay first.
      const first = node.body.body.find((statement) => !('directive' in statement));
      if (first) insertions.push([first.start, `;${CHECK};`]);
    } else if ('params' in node) {
      wrap(node.body, `(${CHECK},`, ')');
    } else if (node.type === 'AssignmentExpression' && isLocation(node.left)) {
      wrap(node.right, '"".__checkAddress((', '))');
    } else if (node.type === 'CallExpression' && node.arguments[0] && isLocation(node.callee)) {
      wrap(node.arguments[0], '"".__checkAddress(', ')');
    } else if (node.type === 'ImportExpression' || node.type === 'ImportDeclaration') {
      // A module cannot be loaded here, but it was in the server's sandbox.
      if (fileNames.some((name) => code.includes(name))) stopCard();
    }
  });
  insertions.sort(([a], [b]) => a - b).push([code.length, '']);
  return insertions.map(([at, text], i) => code.slice(insertions[i - 1]?.[0], at) + text).join('');
}

function parsed(code: string, sourceType: 'script' | 'module'): Program | undefined {
  try {
    return parse(code, { ecmaVersion: 'latest', sourceType, allowReturnOutsideFunction: true });
  } catch {
    return undefined;
  }
}
