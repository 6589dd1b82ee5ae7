import { type DynamicModule, Module } from '@nestjs/common';
import type { Config } from '@/config/config';
import type { Listener } from '@/http/listener';
import { McpModule } from '@/mcp/mcp.module';
import { StdioTransport } from '@/mcp/transports/stdio.transport';

@Module({})
export class AppModule {
  static forStdio(config: Config): DynamicModule {
    const transport = new StdioTransport();
    return {
      module: AppModule,
      imports: [McpModule.over(config, transport)],
      providers: [{ provide: StdioTransport, useValue: transport }],
    };
  }

  /** It loads the HTTP code itself, which a start over stdio should not pay for. */
  static async forHttp(config: Config, listener: Listener): Promise<DynamicModule> {
    const { HttpModule } = await import('./http/http.module.js');
    return { module: AppModule, imports: [HttpModule.serving(config, listener)] };
  }

  static async forTunnel(config: Config): Promise<DynamicModule> {
    const { TunnelModule } = await import('./tunnel/tunnel.module.js');
    return { module: AppModule, imports: [TunnelModule.serving(config)] };
  }

  /** The tools with no transport, for calling them from a shell. */
  static forShell(config: Config): DynamicModule {
    return { module: AppModule, imports: [McpModule.over(config)] };
  }
}
