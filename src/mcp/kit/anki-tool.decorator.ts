import type { CallToolResult } from '@modelcontextprotocol/server';
import {
  applyDecorators,
  type CallHandler,
  type ExecutionContext,
  Injectable,
  type NestInterceptor,
  SetMetadata,
  type Type,
  UseInterceptors,
} from '@nestjs/common';
import { type McpContext, Tool } from '@rekog/mcp-nest';
import { firstValueFrom, from, type Observable } from 'rxjs';
import { z } from 'zod';
import { confirmerFor } from './confirmation';
import type { ToolDeclaration } from './declaration';
import { ToolRunner } from './tool-runner';

const DECLARATION = Symbol('ToolDeclaration');

// `ToolRunner` validates the arguments, so mcp-nest accepts any.
const ANY_ARGUMENTS = z.looseObject({});

const declarationOf = (method: object): ToolDeclaration =>
  Reflect.getMetadata(DECLARATION, method) as ToolDeclaration;

/** Runs a controller method inside `ToolRunner`, with the validated input as its argument. */
@Injectable()
class ToolInterceptor implements NestInterceptor {
  constructor(private readonly runner: ToolRunner) {}

  intercept(context: ExecutionContext, next: CallHandler<object>): Observable<CallToolResult> {
    const args = context.getArgs<[payload: unknown, mcp: McpContext]>();
    const handler = (input: object): Promise<object> => {
      args[0] = input;
      return firstValueFrom(next.handle());
    };
    const tool = declarationOf(context.getHandler());
    return from(this.runner.run(tool, args[0], handler, confirmerFor(args[1])));
  }
}

/** Makes a controller method the tool that a declaration describes. */
export function AnkiTool(declaration: ToolDeclaration): MethodDecorator {
  const { name, description } = declaration;
  return applyDecorators(
    Tool({ name, description, parameters: ANY_ARGUMENTS }),
    SetMetadata(DECLARATION, declaration),
    UseInterceptors(ToolInterceptor),
  );
}

export function declarationsOf(controller: Type): ToolDeclaration[] {
  const methods = controller.prototype as Record<string, object>;
  return Object.getOwnPropertyNames(methods).flatMap(
    (key) => declarationOf(methods[key] as object) ?? [],
  );
}
