import type { CallToolResult } from '@modelcontextprotocol/server';
import { openForShell } from '@/bootstrap';
import type { Config } from '@/config/config';
import { suggest } from '@/content/names';
import { Failure, failureAsValue, invalid, messageOf } from '@/core/failure';
import { readUpTo } from '@/core/streams';
import { DECLARATIONS, TOOLS } from '@/mcp/catalog';
import { mayBeMethod } from '@/mcp/kit/availability';
import { failureResult } from '@/mcp/kit/result';
import { ToolRunner } from '@/mcp/kit/tool-runner';
import { MAX_REQUEST_BYTES, REQUEST_TOO_LARGE } from '@/mcp/transports/limits';
import { print, tell } from './output';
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
  const tool = TOOLS.find(({ declaration }) => declaration.name === name);
  if (!tool && !mayBeMethod(name, config)) {
    const names = DECLARATIONS.map((declaration) => declaration.name);
    throw new Failure('notFound', `There is no tool "${name}".`, suggest(name, names));
  }
  const args = parse(json === '-' ? await standardInput() : json);

  const cancel = new AbortController();
  void stopRequested(config).then(() => cancel.abort());
  const app = await openForShell(config);
  const caller = {
    signal: cancel.signal,
    progress: tell,
    remote: false,
    client: { name: 'shell' },
  };
  try {
    if (tool) {
      return await app
        .get(ToolRunner)
        .run(tool.declaration, args, caller, (input) =>
          tool.method.call(app.get(tool.controller), input),
        );
    }
    const { ApiTools } = await import('../mcp/primitives/api/api.tools.js');
    return await app.get(ApiTools).call(name, args, caller);
  } finally {
    await app.close();
  }
}

async function standardInput(): Promise<string> {
  const bytes = await readUpTo(process.stdin, MAX_REQUEST_BYTES);
  if (!bytes) throw invalid(REQUEST_TOO_LARGE);
  return new TextDecoder().decode(bytes);
}

function parse(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch (error) {
    throw invalid(`The arguments are not JSON: ${messageOf(error)}`);
  }
}
