import type { CallToolResult } from '@modelcontextprotocol/server';
import { serveStdio } from '@/bootstrap';
import type { Config } from '@/config/config';
import { suggest } from '@/text/names';
import { Failure, failureAsValue, invalid, messageOf } from '@/core/failure';
import { readUpTo } from '@/core/streams';
import { DECLARATIONS } from '@/mcp/catalog';
import { mayBeMethod } from '@/mcp/kit/availability';
import { failureResult } from '@/mcp/kit/result';
import { MAX_REQUEST_BYTES, REQUEST_TOO_LARGE } from '@/mcp/transports/limits';
import { isJsonObject } from '@/text/json-values';
import { print, tell } from './output';
import { ShellTransport } from './shell.transport';
import { stopRequested } from './stop-signal';

/** Prints one tool's result as JSON. The exit code is 1 if the call, or any item of a batch, failed. */
export async function call(config: Config, name: string, json = '{}'): Promise<number> {
  const { structuredContent } = await resultOf(config, name, json).catch((error) =>
    failureResult(failureAsValue(error)),
  );
  print(JSON.stringify(structuredContent));
  const { success, failed } = structuredContent as { success: boolean; failed?: number };
  return success && !failed ? 0 : 1;
}

async function resultOf(config: Config, name: string, json: string): Promise<CallToolResult> {
  const names = DECLARATIONS.map((tool) => tool.name);
  if (!names.includes(name) && !mayBeMethod(name, config)) {
    throw new Failure('notFound', `There is no tool "${name}".`, suggest(name, names));
  }
  const args = parse(json === '-' ? await standardInput() : json);

  const cancel = new AbortController();
  void stopRequested(config).then(() => cancel.abort());
  const shell = new ShellTransport();
  const app = await serveStdio(config, shell);
  const caller = {
    signal: cancel.signal,
    progress: tell,
    remote: false,
    client: { name: 'shell' },
  };
  return shell.call(name, args, caller).finally(() => app.close());
}

async function standardInput(): Promise<string> {
  const bytes = await readUpTo(process.stdin, MAX_REQUEST_BYTES);
  if (!bytes) throw invalid(REQUEST_TOO_LARGE);
  return new TextDecoder().decode(bytes);
}

function parse(json: string): object {
  let args: unknown;
  try {
    args = JSON.parse(json) ?? {};
  } catch (error) {
    throw invalid(`The arguments are not JSON: ${messageOf(error)}`);
  }
  if (typeof args === 'string') return parse(args);
  if (!isJsonObject(args)) throw invalid('arguments: expected an object.');
  return args;
}
