import { type DynamicModule, Module } from '@nestjs/common';
import type { Config } from '@/config/config';
import { McpModule } from '@/mcp/mcp.module';
import { FetchTransport } from '@/mcp/transports/fetch.transport';
import { Responder } from './responder';
import { Tunnel } from './tunnel';

@Module({})
export class TunnelModule {
  static serving(config: Config): DynamicModule {
    const transport = new FetchTransport(config.sessionIdleSeconds);
    return {
      module: TunnelModule,
      imports: [McpModule.over(config, transport)],
      providers: [{ provide: Tunnel, useValue: new Tunnel(config, new Responder(transport)) }],
    };
  }
}
