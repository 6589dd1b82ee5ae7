import 'reflect-metadata';
import type { DynamicModule, INestApplicationContext } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { AsyncMicroserviceOptions } from '@nestjs/microservices';
import type { NestExpressApplication } from '@nestjs/platform-express';
import { MCP_STRATEGY, type McpStrategy, type McpTransport } from '@rekog/mcp-nest';
import { AppModule } from '@/app.module';
import type { Config } from '@/config/config';
import { checkExposure } from '@/config/exposure';
import { nestLogger } from '@/core/log';

const NEST_OPTIONS = { logger: nestLogger, abortOnError: false };

export function serveStdio(
  config: Config,
  transport: McpTransport,
): Promise<INestApplicationContext> {
  return startMicroservice(AppModule.forStdio(config, transport));
}

/** This does not connect to the relay: the app's `Tunnel` does. */
export async function serveTunnel(config: Config): Promise<INestApplicationContext> {
  return startMicroservice(await AppModule.forTunnel(config));
}

/** `expose` puts the local address on the internet, and gives the public one. */
export async function serveHttp(
  given: Config,
  expose?: (url: string) => Promise<string>,
): Promise<{ app: INestApplicationContext; url: string; publicUrl?: string }> {
  checkExposure(given);
  const listener = await (await import('@/remote/http/listener.js')).Listener.open(given);
  try {
    const config = { ...given, publicUrl: (await expose?.(listener.url)) ?? given.publicUrl };
    const app = await NestFactory.create<NestExpressApplication>(
      await AppModule.forHttp(config, listener),
      // The MCP route reads bodies itself, after the guards have passed the request.
      { ...NEST_OPTIONS, bodyParser: false },
    );
    app.connectMicroservice({ strategy: app.get<McpStrategy>(MCP_STRATEGY) });
    await app.startAllMicroservices();
    await app.init();
    listener.serve(app.getHttpAdapter().getInstance(), config);
    return { app, url: listener.url, publicUrl: config.publicUrl };
  } catch (error) {
    listener.close();
    throw error;
  }
}

async function startMicroservice(module: DynamicModule): Promise<INestApplicationContext> {
  const app = await NestFactory.createMicroservice<AsyncMicroserviceOptions>(module, {
    ...NEST_OPTIONS,
    inject: [MCP_STRATEGY],
    useFactory: (strategy: McpStrategy) => ({ strategy }),
  });
  await app.listen();
  return app;
}
