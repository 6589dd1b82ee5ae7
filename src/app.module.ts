import { type DynamicModule, Module } from '@nestjs/common';
import type { McpTransport } from '@rekog/mcp-nest';
import type { Config } from '@/config/config';
import type { Listener } from '@/remote/http/listener';
import { McpModule } from '@/mcp/mcp.module';

@Module({})
export class AppModule {
  /** The commands `call`, `doctor` and `sync` pass a `ShellTransport`. */
  static forStdio(config: Config, transport: McpTransport): DynamicModule {
    return { module: AppModule, imports: [McpModule.over(config, transport)] };
  }

  /** The HTTP code is loaded here, to keep a start over stdio fast. */
  static async forHttp(config: Config, listener: Listener): Promise<DynamicModule> {
    const { HttpModule } = await import('@/remote/http/http.module.js');
    return { module: AppModule, imports: [HttpModule.serving(config, listener)] };
  }

  static async forTunnel(config: Config): Promise<DynamicModule> {
    const { TunnelModule } = await import('@/remote/tunnel/tunnel.module.js');
    return { module: AppModule, imports: [TunnelModule.serving(config)] };
  }
}
