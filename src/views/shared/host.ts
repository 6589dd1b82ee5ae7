import {
  App,
  applyDocumentTheme,
  applyHostStyleVariables,
  type McpUiHostContext,
} from '@modelcontextprotocol/ext-apps/app-with-deps';
import type { FailureCode } from '@/core/failure';
import baseStyles from './base.css';
import { Refusal } from './refusal';

type Result = Awaited<ReturnType<App['callServerTool']>>;
type Arguments = Record<string, unknown>;

/** The tool call that opened the view. */
export interface Opening {
  input: Arguments;
  deck?: string;
  /** Absent if the call was cancelled. A result that arrives late is filled in then. */
  result?: Result;
}

/** A host may send the result before the page listens and never resend it, so the wait is limited. */
const RESULT_WAIT_MS = 3000;

let hostDropsMeta = false;

export const app = new App({ name: 'anki-mcp', version: VERSION });

/** Styles the page, follows the host's theme, and waits for the end of the opening call. */
export function open(styles: string): Promise<Opening> {
  document.head.appendChild(document.createElement('style')).textContent = baseStyles + styles;
  return new Promise((resolve, reject) => {
    const opening: Opening = { input: {} };
    app.addEventListener('toolinput', ({ arguments: input = {} }) => {
      Object.assign(opening, { input, deck: deckIn(input) });
      setTimeout(() => resolve(opening), RESULT_WAIT_MS);
    });
    app.addEventListener('toolresult', (result) => resolve(Object.assign(opening, { result })));
    app.addEventListener('toolcancelled', () => resolve(opening));
    app.addEventListener('hostcontextchanged', applyTheme);
    app.connect().then(() => applyTheme(app.getHostContext()), reject);
  });
}

/** The server takes several spellings of `deck`. */
function deckIn(input: Arguments): string | undefined {
  const [, deck] = Object.entries(input).find(([name]) => /deck/i.test(name)) ?? [];
  return typeof deck === 'string' || typeof deck === 'number' ? String(deck) : undefined;
}

function applyTheme({ theme, styles }: McpUiHostContext = {}): void {
  if (theme) applyDocumentTheme(theme);
  if (styles?.variables) applyHostStyleVariables(styles.variables);
}

export async function call<T>(name: string, input: Arguments): Promise<T> {
  return dataOf<T>(await resultOf(name, input));
}

function resultOf(name: string, input: Arguments): Promise<Result> {
  return app.callServerTool({ name, arguments: input }).catch(() => {
    throw new Refusal();
  });
}

/** Calls an app-only tool, whose data comes beside its result. */
export async function fetchData<T>(name: string, input: Arguments): Promise<T> {
  return (await fetchBoth<unknown, T>(name, input))[1];
}

/** A tool's result, and the data beside it. It calls the tool unless the host has `given` both. */
export async function fetchBoth<Told, Beside>(
  name: string,
  input: Arguments,
  given?: Result,
): Promise<[Told, Beside]> {
  const key = hostDropsMeta && !given ? VIEW_KEY : undefined;
  const result = given ?? (await resultOf(name, { ...input, key }));
  const told = dataOf<Told>(result, deckIn(input));
  const [, block] = result.content;
  const beside: unknown =
    block?.type === 'text' && key ? JSON.parse(block.text) : result._meta?.['anki-mcp/view'];
  if (beside) return [told, beside as Beside];
  if (key) throw new Refusal(undefined, 'This chat does not pass data on to the view.');
  hostDropsMeta = true;
  return fetchBoth(name, input);
}

/** Parses a result, and throws if it is an error. Reads the text, since some hosts drop `structuredContent`. */
export function dataOf<T>({ content: [block], isError }: Result, deck?: string): T {
  const text = block?.type === 'text' ? block.text : '';
  // An error from the host itself is plain text.
  if (!text.startsWith('{')) throw new Refusal();
  const data = JSON.parse(text) as T & { code?: FailureCode };
  if (!isError) return data;
  const lacksDeck = deck !== undefined && data.code === 'notFound';
  throw new Refusal(data.code, lacksDeck ? `Anki has no deck named “${deck}”.` : undefined);
}

/** Posts a message as the user, which the model answers. */
export async function say(text: string): Promise<void> {
  const { isError } = await app
    .sendMessage({ role: 'user', content: [{ type: 'text', text }] })
    .catch(() => ({ isError: true }));
  if (isError) throw new Refusal(undefined, 'The chat did not take the message.');
}
