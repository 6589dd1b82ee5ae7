import type { IncomingMessage, ServerResponse } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { All, Controller, Get, Options, Req, Res, UseGuards } from '@nestjs/common';
import { log } from '@/core/log';
import { VERSION } from '@/core/package';
import { FetchTransport } from '@/mcp/transports/fetch.transport';
import { MAX_REQUEST_BYTES } from '@/mcp/transports/limits';
import { AuthGuard } from './auth.guard';
import { PREFLIGHT_HEADERS } from './origins';

const MCP_PATHS = ['/', '/mcp'];

@Controller()
export class HttpController {
  private readonly handle: ReturnType<typeof toNodeHandler>;

  constructor(transport: FetchTransport) {
    this.handle = toNodeHandler(transport, {
      maxRequestBodySize: MAX_REQUEST_BYTES,
      onerror: (error) => log.warn(`HTTP: ${error.message}`),
    });
  }

  /** The server's own health. Anki may be closed at any time, and `ankiStatus` reports on Anki. */
  @Get('health')
  health(): { status: 'ok'; version: string } {
    return { status: 'ok', version: VERSION };
  }

  /** `HostOriginGuard` has checked the origin already. */
  @Options(MCP_PATHS)
  preflight(@Res() response: ServerResponse): void {
    response.writeHead(204, PREFLIGHT_HEADERS).end();
  }

  @All(MCP_PATHS)
  @UseGuards(AuthGuard)
  mcp(@Req() request: IncomingMessage, @Res() response: ServerResponse): Promise<void> {
    return this.handle(request, response);
  }
}
