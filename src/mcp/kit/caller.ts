import { AsyncLocalStorage } from 'node:async_hooks';
import {
  CLIENT_INFO_META_KEY,
  type Implementation,
  type McpServer,
  type ServerContext,
} from '@modelcontextprotocol/server';
import type { Job, Origin } from '@/core/job';

export type Caller = Pick<Job, 'signal' | 'progress'> & Pick<Origin, 'remote' | 'client'>;

/** mcp-nest gives a tool no abort signal, so the caller is kept here for the length of a call. */
const callers = new AsyncLocalStorage<Caller>();

export function currentCaller(): Caller {
  const caller = callers.getStore();
  if (!caller) throw new Error('No tool call is running.');
  return caller;
}

/** Sets the caller for each tool call that this server gets. */
export function provideCaller(
  { server }: McpServer,
  callerFor: (context: ServerContext) => Caller,
): void {
  server.use('tools/call', (request, context, next) =>
    callers.run(callerFor(context), next, request, context),
  );
}

export function callerOf(mcp: McpServer, context: ServerContext, remote: boolean): Caller {
  const name = clientNameOf(mcp, context);
  return {
    signal: context.mcpReq.signal,
    progress: progressOf(context.mcpReq),
    remote,
    client: remote ? { name, session: context.sessionId } : { name, pid: process.pid },
  };
}

/** A 2026 client names itself in each request, and a 2025 client when it connects. */
export function clientNameOf({ server }: McpServer, { mcpReq }: ServerContext): string {
  const envelope = mcpReq.envelope as Record<string, Implementation | undefined> | undefined;
  return (envelope?.[CLIENT_INFO_META_KEY] ?? server.getClientVersion())?.name ?? '';
}

/** MCP requires progress to rise, but each phase of a job counts from zero, so the phases are added up. */
function progressOf(request: ServerContext['mcpReq']): Job['progress'] {
  const progressToken = request._meta?.progressToken;
  let base = 0;
  let progress = 0;
  return (message, step) => {
    if (progressToken === undefined) return;
    const done = step?.done ?? 1;
    if (base + done <= progress) base = progress;
    progress = base + done;
    const params = { progressToken, progress, total: step && base + step.total, message };
    // Sending fails only if the client has disconnected.
    request.notify({ method: 'notifications/progress', params }).catch(() => undefined);
  };
}
