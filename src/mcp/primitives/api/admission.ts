import { Inject, Injectable } from '@nestjs/common';
import { Describer } from '@/anki/api/describer';
import { tooLarge } from '@/collection/outside/size-limit';
import { CONFIG, type Config } from '@/config/config';
import { Failure, failureAsValue, invalid } from '@/core/failure';
import { refusalOf } from '../../kit/availability';
import { readInput } from '../../kit/input';
import { ApiCatalog } from './catalog';
import type { MethodTool } from './declaration';
import { Places } from './places';
import { validate } from './validation';

type Params = Record<string, unknown>;

interface Command {
  method: string;
  params?: Params;
}

/** All that a raw call must pass before it is sent, whether it comes alone or inside `api.execute`. */
@Injectable()
export class Admission {
  constructor(
    private readonly catalog: ApiCatalog,
    private readonly describer: Describer,
    private readonly places: Places,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  /** The parameters to send for a tool's input. */
  async admit(tool: MethodTool, input: Params): Promise<Params> {
    const { method, flat } = tool;
    const given = Object.fromEntries(
      Object.entries(input).filter(([name]) => flat.properties?.[name]),
    );
    validate(method, given);
    const params = await this.places.checked(tool, given);
    if (method.effect === 'batch') params.commands = await this.admitAll(params.commands);

    // Anki hangs up on a larger request, which would look like a lost reply.
    const maxBytes = this.describer.description?.maxRequestBytes ?? Infinity;
    if (Buffer.byteLength(JSON.stringify(params)) > maxBytes)
      throw tooLarge('The request', maxBytes);
    return params;
  }

  private async admitAll(commands: unknown): Promise<Command[]> {
    if (!Array.isArray(commands)) {
      throw new Failure('unsupported', 'This server cannot tell what that batch would do.');
    }
    const admitted: Command[] = [];
    for (const [index, command] of (commands as Command[]).entries()) {
      const outcome = await this.admitCommand(command).catch(failureAsValue);
      if (outcome instanceof Failure) {
        throw new Failure(outcome.code, `commands[${index}]: ${outcome.message}`, outcome.hint);
      }
      admitted.push(outcome);
    }
    return admitted;
  }

  private async admitCommand({ method, params }: Command): Promise<Command> {
    const tool = await this.catalog.find(method);
    const refusal = refusalOf(tool.declaration, this.config);
    if (refusal) throw refusal;
    if (tool.method.effect === 'batch') throw invalid(`${method} cannot be a command.`);
    return {
      method: tool.method.name,
      params: await this.admit(tool, readInput(tool.declaration, params)),
    };
  }
}
