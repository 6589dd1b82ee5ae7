import { Inject, Injectable } from '@nestjs/common';
import { Describer } from '@/anki/api/describer';
import { tooLarge } from '@/core/size-limit';
import { CONFIG, type Config } from '@/config/config';
import { Failure, failureAsValue, invalid } from '@/core/failure';
import { refusalOf } from '../../kit/availability';
import { readInput } from '../../kit/input';
import { ApiCatalog } from './catalog';
import type { MethodTool } from './declaration';
import { PathRules } from './path-rules';
import { validate } from './validation';

type Params = Record<string, unknown>;

interface Command {
  method: string;
  params?: Params;
}

/** Checks a method call before it is sent, whether it comes alone or inside `api.execute`. */
@Injectable()
export class CallChecker {
  constructor(
    private readonly catalog: ApiCatalog,
    private readonly describer: Describer,
    private readonly paths: PathRules,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  /** The parameters to send for a tool's input. */
  async check(tool: MethodTool, input: Params): Promise<Params> {
    const { method, flat } = tool;
    const given = Object.fromEntries(
      Object.entries(input).filter(([name]) => flat.properties?.[name]),
    );
    validate(method, given);
    const params = await this.paths.checked(tool, given);
    if (method.effect === 'batch') params.commands = await this.checkAll(params.commands);

    // Anki hangs up on a larger request, which would look like a lost reply.
    const maxBytes = this.describer.description?.maxRequestBytes ?? Infinity;
    if (Buffer.byteLength(JSON.stringify(params)) > maxBytes)
      throw tooLarge('The request', maxBytes);
    return params;
  }

  private async checkAll(commands: unknown): Promise<Command[]> {
    if (!Array.isArray(commands)) {
      throw new Failure('unsupported', 'This server cannot tell what that batch would do.');
    }
    const checked: Command[] = [];
    for (const [index, command] of (commands as Command[]).entries()) {
      const outcome = await this.checkCommand(command).catch(failureAsValue);
      if (outcome instanceof Failure) {
        throw new Failure(outcome.code, `commands[${index}]: ${outcome.message}`, outcome.hint);
      }
      checked.push(outcome);
    }
    return checked;
  }

  private async checkCommand({ method, params }: Command): Promise<Command> {
    const tool = await this.catalog.find(method);
    const refusal = refusalOf(tool.declaration, this.config);
    if (refusal) throw refusal;
    if (tool.method.effect === 'batch') throw invalid(`${method} cannot be a command.`);
    return {
      method: tool.method.name,
      params: await this.check(tool, readInput(tool.declaration, params)),
    };
  }
}
