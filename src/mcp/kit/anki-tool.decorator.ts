import { applyDecorators, SetMetadata, type Type, UseInterceptors } from '@nestjs/common';
import { Tool } from '@rekog/mcp-nest';
import { z } from 'zod';
import type { ToolDeclaration } from './declaration';
import { DECLARATION, ToolInterceptor } from './tool.interceptor';

// The kit reads arguments and lists schemas itself, so mcp-nest lets everything through.
const ANY_ARGUMENTS = z.looseObject({});

/** Makes a controller method the tool that a declaration describes. */
export function AnkiTool(declaration: ToolDeclaration): MethodDecorator {
  const { name, description } = declaration;
  return applyDecorators(
    Tool({ name, description, parameters: ANY_ARGUMENTS }),
    SetMetadata(DECLARATION, declaration),
    UseInterceptors(ToolInterceptor),
  );
}

export interface DeclaredTool {
  declaration: ToolDeclaration;
  controller: Type;
  method: (input: unknown) => Promise<object>;
}

export function toolsOf(controllers: readonly Type[]): DeclaredTool[] {
  return controllers.flatMap((controller) => {
    const prototype = controller.prototype as Record<string, DeclaredTool['method']>;
    return Object.getOwnPropertyNames(prototype).flatMap((key) => {
      const method = prototype[key] as DeclaredTool['method'];
      const declaration = Reflect.getMetadata(DECLARATION, method) as ToolDeclaration | undefined;
      return declaration ? [{ declaration, controller, method }] : [];
    });
  });
}
