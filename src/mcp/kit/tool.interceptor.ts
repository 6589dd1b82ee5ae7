import type { CallToolResult, ServerContext } from '@modelcontextprotocol/server';
import {
  type CallHandler,
  type ExecutionContext,
  Injectable,
  type NestInterceptor,
} from '@nestjs/common';
import type { McpContext } from '@rekog/mcp-nest';
import { firstValueFrom, from, type Observable } from 'rxjs';
import type { Job } from '@/core/job';
import { clientOf } from './clients';
import { confirmerFor } from './confirmation';
import type { ToolDeclaration } from './declaration';
import { type Caller, ToolRunner } from './tool-runner';

export const DECLARATION = Symbol('ToolDeclaration');

/** mcp-nest has no accessor for the SDK's context. The cancellation tests pin this position. */
const SDK_CONTEXT_INDEX = 4;

/** Puts the runner between an MCP call and its controller method. */
@Injectable()
export class ToolInterceptor implements NestInterceptor {
  constructor(private readonly runner: ToolRunner) {}

  intercept(context: ExecutionContext, next: CallHandler<object>): Observable<CallToolResult> {
    const declaration = Reflect.getMetadata(DECLARATION, context.getHandler()) as ToolDeclaration;
    const args = context.getArgs<[payload: unknown, mcp: McpContext]>();
    const sdkContext = args[1].getArgByIndex(SDK_CONTEXT_INDEX) as ServerContext;
    const { mcpReq } = sdkContext;
    const remote = args[1].getSession().transport !== 'stdio';
    const caller: Caller = {
      signal: mcpReq.signal,
      progress: progressOf(mcpReq),
      confirm: confirmerFor(args[1]),
      remote,
      client: clientOf(args[1].mcpServer, sdkContext, remote),
    };
    return from(
      this.runner.run(declaration, args[0], caller, (input) => {
        args[0] = input;
        return firstValueFrom(next.handle());
      }),
    );
  }
}

/** MCP wants progress that only rises, while each phase of a job counts from zero. */
export function progressOf(request: ServerContext['mcpReq']): Job['progress'] {
  const progressToken = request._meta?.progressToken;
  let base = 0;
  let progress = 0;
  return (message, step) => {
    if (progressToken === undefined) return;
    const done = step?.done ?? 1;
    if (base + done <= progress) base = progress;
    progress = base + done;
    const params = { progressToken, progress, total: step && base + step.total, message };
    // A client that has gone away misses nothing.
    request.notify({ method: 'notifications/progress', params }).catch(() => undefined);
  };
}
