import { type DynamicModule, Module } from '@nestjs/common';
import { MCP_STRATEGY, type McpTransport } from '@rekog/mcp-nest';
import { CollectionModule } from '@/collection/collection.module';
import { CONFIG, type Config } from '@/config/config';
import { DECLARATIONS } from './catalog';
import { checkToolNames, isToolsetOn } from './kit/availability';
import { ToolRunner } from './kit/tool-runner';
import { EssentialModule } from './primitives/essential/essential.module';
import { GuiModule } from './primitives/gui/gui.module';
import { AnkiStrategy } from './strategy';

/** The tools, and the one strategy that serves them over the given transports. */
@Module({})
export class McpModule {
  static over(config: Config, ...transports: McpTransport[]): DynamicModule {
    checkToolNames(DECLARATIONS, config);
    const providers = [
      { provide: CONFIG, useValue: config },
      { provide: MCP_STRATEGY, useValue: new AnkiStrategy(config, DECLARATIONS, transports) },
      ToolRunner,
    ];
    return {
      module: McpModule,
      global: true,
      imports: [
        CollectionModule,
        EssentialModule,
        GuiModule,
        ...(isToolsetOn('api', config) ? [loadApi()] : []),
      ],
      providers,
      exports: providers,
    };
  }
}

/** A start without this toolset should not pay for its code. */
async function loadApi(): Promise<DynamicModule> {
  return { module: (await import('./primitives/api/api.module.js')).ApiModule };
}
