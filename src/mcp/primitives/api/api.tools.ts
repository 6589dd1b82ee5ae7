import type { CallToolResult, McpServer, Tool as Listing } from '@modelcontextprotocol/server';
import { Inject } from '@nestjs/common';
import { MCP_STRATEGY, McpController, Tool } from '@rekog/mcp-nest';
import { z } from 'zod';
import { MethodCaller } from '@/anki/api/method-caller';
import { AutoSync } from '@/features/sync/auto-sync';
import { CONFIG, type Config } from '@/config/config';
import { Failure, failureAsValue } from '@/core/failure';
import { runJob } from '@/core/job';
import { log } from '@/core/log';
import { mayBeMethod } from '../../kit/availability';
import { clientNameOf, currentCaller } from '../../kit/caller';
import { failureResult, listedFor } from '../../kit/result';
import type { AnkiStrategy } from '../../kit/strategy';
import { ToolRunner } from '../../kit/tool-runner';
import { CallChecker } from './call-checker';
import { ApiCatalog } from './catalog';
import type { MethodTool } from './declaration';
import { failureKeys, outputOf } from './outcome';

/**
 * mcp-nest must know a tool before it is called, but a call may arrive before Anki has described its
 * methods. So every method call is redirected to this one unlisted tool.
 */
const ANY_METHOD = {
  name: 'api.*',
  description: 'Call a method of API v1.',
  parameters: z.object({ name: z.string(), args: z.unknown().optional() }),
};

/** Serves one tool for each method of API v1. */
@McpController()
export class ApiTools {
  constructor(
    private readonly catalog: ApiCatalog,
    private readonly checker: CallChecker,
    private readonly anki: MethodCaller,
    private readonly autoSync: AutoSync,
    private readonly runner: ToolRunner,
    @Inject(CONFIG) private readonly config: Config,
    @Inject(MCP_STRATEGY) strategy: AnkiStrategy,
  ) {
    strategy.extensions.push((server) => this.addMethods(server));
  }

  @Tool(ANY_METHOD)
  async call({ name, args }: z.output<typeof ANY_METHOD.parameters>): Promise<CallToolResult> {
    // Finding the tool may start the engine, which reports progress.
    const job = {
      progress: currentCaller().progress,
      warn: (warning: string) => log.warn(warning),
    };
    const tool = await runJob(job, () => this.catalog.find(name)).catch(failureAsValue);
    if (tool instanceof Failure) return failureResult(tool, failureKeys(tool));
    return this.runner.run(tool.declaration, args, async (input) => {
      const params = await this.checker.check(tool, input);
      try {
        return await this.perform(tool, params, input);
      } finally {
        // A call that failed or was cancelled may have written a part.
        if (/write|media|batch/i.test(tool.method.effect)) this.autoSync.syncSoon();
      }
    });
  }

  private addMethods(mcp: McpServer): void {
    const { server } = mcp;
    server.use('tools/list', async (request, context, next) => {
      const listed = await next(request, context);
      const methods = listedFor(clientNameOf(mcp, context), await this.catalog.list());
      return { ...listed, tools: [...(listed.tools as Listing[]), ...methods] };
    });
    server.use('tools/call', (request, context, next) => {
      const { name, arguments: args } = request.params ?? {};
      if (
        typeof name !== 'string' ||
        this.catalog.isBuiltIn(name) ||
        !mayBeMethod(name, this.config)
      ) {
        return next(request, context);
      }
      const params = { ...request.params, name: ANY_METHOD.name, arguments: { name, args } };
      return next({ ...request, params }, context);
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
