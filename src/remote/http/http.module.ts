import { type DynamicModule, Inject, Module, type NestModule } from '@nestjs/common';
import { APP_GUARD, HttpAdapterHost } from '@nestjs/core';
import type { OwnerSignIn } from '@/remote/auth/owner';
import type { Config } from '@/config/config';
import { McpModule } from '@/mcp/mcp.module';
import { FetchTransport } from '@/mcp/transports/fetch.transport';
import { OWNER } from './auth.guard';
import { HostOriginGuard } from './host-origin.guard';
import { HttpController } from './http.controller';
import { Listener } from './listener';

@Module({})
export class HttpModule implements NestModule {
  constructor(
    private readonly host: HttpAdapterHost,
    @Inject(OWNER) private readonly owner: OwnerSignIn | null,
  ) {}

  static serving(config: Config, listener: Listener): DynamicModule {
    const transport = new FetchTransport(config.sessionIdleSeconds);
    const openOwner = async (): Promise<OwnerSignIn> =>
      (await import('@/remote/auth/owner.js')).OwnerSignIn.open(
        config,
        config.publicUrl ?? listener.url,
      );
    return {
      module: HttpModule,
      imports: [McpModule.over(config, transport)],
      controllers: [HttpController],
      providers: [
        { provide: FetchTransport, useValue: transport },
        { provide: Listener, useValue: listener },
        { provide: OWNER, useFactory: () => (config.oauth ? openOwner() : null) },
        { provide: APP_GUARD, useClass: HostOriginGuard },
      ],
    };
  }

  configure(): void {
    if (this.owner) this.host.httpAdapter.use(this.owner.oauth.routes());
  }
}
