import { randomUUID } from 'node:crypto';
import type { CallToolResult } from '@modelcontextprotocol/server';
import { Inject, Injectable } from '@nestjs/common';
import { Pictures } from '@/features/pictures/pictures';
import { Selector } from '@/features/selection/selector';
import { ShownTexts } from '@/changes/shown-texts';
import { AutoSync } from '@/features/sync/auto-sync';
import { CONFIG, type Config } from '@/config/config';
import { Failure, messageOf } from '@/core/failure';
import { type Job, type Origin, runJob, type WriteFacts } from '@/core/job';
import { log } from '@/core/log';
import { refusalOf } from './availability';
import { currentCaller } from './caller';
import { Question } from './confirmation';
import type { CommonOutput, ToolDeclaration } from './declaration';
import { readInput } from './input';
import { failureResult, toolResult } from './result';

const MAX_CALLS = 1000;

/** Runs every tool call: checks that the tool is on, validates the input, and formats the result or the error. */
@Injectable()
export class ToolRunner {
  private running = 0;

  constructor(
    @Inject(CONFIG) private readonly config: Config,
    private readonly autoSync: AutoSync,
    private readonly selector: Selector,
    private readonly shownTexts: ShownTexts,
    private readonly pictures: Pictures,
  ) {}

  async run(
    tool: ToolDeclaration,
    args: unknown,
    handler: (input: Record<string, unknown>) => Promise<object>,
    confirm?: Job['confirm'],
  ): Promise<CallToolResult> {
    const { signal, progress, remote, client } = currentCaller();
    const origin: Origin = { tool: tool.name, callId: randomUUID(), remote, client };
    const deliver = (result: CallToolResult): CallToolResult => {
      this.shownTexts.delivered(origin, result.structuredContent);
      return result;
    };
    const started = performance.now();
    const facts: WriteFacts = {};
    this.running += 1;
    try {
      const refusal = refusalOf(tool, this.config);
      if (refusal) throw refusal;
      if (this.running > MAX_CALLS) {
        throw new Failure(
          'ankiBusy',
          `${MAX_CALLS} calls are waiting for Anki, which is the limit.`,
        );
      }
      const input = readInput(tool, args);
      const warnings = new Set<string>();
      const job: Job = {
        signal,
        progress,
        confirm,
        origin,
        warn: (warning) => void warnings.add(warning),
        tell: (more) => void Object.assign(facts, more),
      };
      const output = await runJob(job, async () => {
        await this.autoSync.beforeCall();
        const output: CommonOutput = await handler(input);
        if (!output.attachments?.length) return output;
        return { ...output, attachments: await this.pictures.fit(output.attachments) };
      });
      this.selector.shown.record(output, tool.effect === 'read');
      return deliver(toolResult(tool, input, { ...output, ...facts }, [...warnings], client));
    } catch (error) {
      if (error instanceof Question) return error.result;
      const failure = asFailure(error, tool, signal);
      // A write that failed partway has a `changeId` too.
      return deliver(
        failureResult(failure, { changeId: facts.changeId, ...tool.failureKeys?.(failure) }),
      );
    } finally {
      this.running -= 1;
      log.debug({ tool: tool.name, ms: Math.round(performance.now() - started) }, 'Tool call');
    }
  }
}

function asFailure(
  error: unknown,
  { name, effect }: ToolDeclaration,
  signal?: AbortSignal,
): Failure {
  if (error instanceof Failure) return error;
  if (!signal?.aborted) log.error({ err: error, tool: name }, 'A tool broke');
  const message = `${name} stopped unexpectedly: ${messageOf(error)}`;
  return effect === 'read'
    ? new Failure('ankiError', message)
    : new Failure('outcomeUnknown', message, 'Look at the collection before you repeat the call.');
}
