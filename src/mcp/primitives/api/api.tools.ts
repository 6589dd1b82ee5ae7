import type { CallToolResult, McpServer, Tool } from '@modelcontextprotocol/server';
import { Inject, Injectable } from '@nestjs/common';
import { MCP_STRATEGY } from '@rekog/mcp-nest';
import { MethodCaller } from '@/anki/api/method-caller';
import { AutoSync } from '@/collection/sync/auto-sync';
import { CONFIG, type Config } from '@/config/config';
import { Failure, failureAsValue } from '@/core/failure';
import { runJob } from '@/core/job';
import { log } from '@/core/log';
import { mayBeMethod } from '../../kit/availability';
import { clientNameOf, clientOf, listedFor } from '../../kit/clients';
import { failureResult } from '../../kit/result';
import { type Caller, ToolRunner } from '../../kit/tool-runner';
import { progressOf } from '../../kit/tool.interceptor';
import type { AnkiStrategy } from '../../strategy';
import { Admission } from './admission';
import { ApiCatalog, isOrdinary } from './catalog';
import type { MethodTool } from './declaration';
import { failureKeys, outputOf } from './outcome';

/** Serves one tool for each method of API v1. */
@Injectable()
export class ApiTools {
  constructor(
    private readonly catalog: ApiCatalog,
    private readonly admission: Admission,
    private readonly anki: MethodCaller,
    private readonly autoSync: AutoSync,
    private readonly runner: ToolRunner,
    @Inject(CONFIG) private readonly config: Config,
    @Inject(MCP_STRATEGY) strategy: AnkiStrategy,
  ) {
    strategy.extend = (server, { transport }) => this.serve(server, transport !== 'stdio');
  }

  async call(name: string, args: unknown, caller: Caller): Promise<CallToolResult> {
    // Finding the tool may be what starts the engine, which has things to tell.
    const job = { progress: caller.progress, warn: (warning: string) => log.warn(warning) };
    const tool = await runJob(job, () => this.catalog.find(name)).catch(failureAsValue);
    if (tool instanceof Failure) return failureResult(tool, failureKeys(tool));
    return this.runner.run(tool.declaration, args, caller, async (input) => {
      const params = await this.admission.admit(tool, input);
      try {
        return await this.perform(tool, params, input);
      } finally {
        // A call that failed or was cancelled may have written a part.
        if (/write|media|batch/i.test(tool.method.effect)) this.autoSync.syncSoon();
      }
    });
  }

  /** mcp-nest's dynamic tools must be known before a call, but a call may come before the description. */
  private serve(mcp: McpServer, remote: boolean): void {
    const { server } = mcp;
    server.use('tools/list', async (request, context, next) => {
      const listed = await next(request, context);
      const methods = listedFor(clientNameOf(mcp, context), await this.catalog.list());
      return { ...listed, tools: [...(listed.tools as Tool[]), ...methods] };
    });
    server.use('tools/call', (request, context, next) => {
      const { name, arguments: args } = request.params ?? {};
      if (typeof name !== 'string' || isOrdinary(name) || !mayBeMethod(name, this.config)) {
        return next(request, context);
      }
      const { mcpReq } = context;
      return this.call(name, args, {
        signal: mcpReq.signal,
        progress: progressOf(mcpReq),
        remote,
        client: clientOf(mcp, context, remote),
      });
    });
  }

  private async perform(
    tool: MethodTool,
    params: object,
    input: Record<string, unknown>,
  ): Promise<object> {
    if (!input.waitForCompletion) return outputOf(await this.anki.send(tool.method, params));

    const { result, pending } = await this.anki.complete(
      tool.method,
      params,
      Number(input.timeoutSeconds),
    );
    if (!pending) return outputOf(result);
    return { ...pending, hint: 'The work goes on in Anki. Follow it with operations_get.' };
  }
}
