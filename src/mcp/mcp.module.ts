import { type DynamicModule, Module } from '@nestjs/common';
import { MCP_STRATEGY, type McpTransport } from '@rekog/mcp-nest';
import { type Config, CONFIG } from '@/config/config';
import { FeaturesModule } from '@/features/features.module';
import { DECLARATIONS } from './catalog';
import { checkToolNames, isToolsetOn } from './kit/availability';
import { AnkiStrategy } from './kit/strategy';
import { ToolRunner } from './kit/tool-runner';
import { EssentialModule } from './primitives/essential/essential.module';
import { resourcesFor } from './primitives/essential/resources';
import { GuiModule } from './primitives/gui/gui.module';
import { serveResources } from './resources';

/** The tools, and the one strategy that serves them over the given transport. */
@Module({})
export class McpModule {
  static over(config: Config, transport: McpTransport): DynamicModule {
    checkToolNames(DECLARATIONS, config);
    const strategy = new AnkiStrategy(config, DECLARATIONS, transport);
    const resources = resourcesFor(config);
    strategy.extensions.push((server) => serveResources(server, resources));
    const providers = [
      { provide: CONFIG, useValue: config },
      { provide: MCP_STRATEGY, useValue: strategy },
      ToolRunner,
    ];
    return {
      module: McpModule,
      global: true,
      imports: [
        FeaturesModule,
        EssentialModule,
        GuiModule,
        ...(isToolsetOn('api', config) ? [loadApi()] : []),
      ],
      providers,
      exports: providers,
    };
  }
}

/** Loaded only if the toolset is on, to keep the start fast. */
async function loadApi(): Promise<DynamicModule> {
  return { module: (await import('./primitives/api/api.module.js')).ApiModule };
}
