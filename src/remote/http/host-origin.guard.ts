import type { IncomingMessage } from 'node:http';
import { localhostAllowedHostnames, validateHostHeader } from '@modelcontextprotocol/server';
import {
  type CanActivate,
  type ExecutionContext,
  ForbiddenException,
  Inject,
  Injectable,
} from '@nestjs/common';
import { CONFIG, type Config } from '@/config/config';
import { checkOrigin, ORIGIN_REFUSAL } from './origins';

/** Refuses requests from web pages: by Origin, and by Host for a page that points its own name at this machine. */
@Injectable()
export class HostOriginGuard implements CanActivate {
  private readonly allowedHosts: string[];

  constructor(@Inject(CONFIG) private readonly config: Config) {
    const { allowedHosts, publicUrl } = config;
    const names = allowedHosts.map((host) => host.toLowerCase().replace(/:\d+$/, ''));
    if (publicUrl) names.push(new URL(publicUrl).hostname);
    this.allowedHosts = [...localhostAllowedHostnames(), ...names];
  }

  canActivate(context: ExecutionContext): boolean {
    const http = context.switchToHttp();
    const request = http.getRequest<IncomingMessage>();
    if (!validateHostHeader(request.headers.host, this.allowedHosts).ok) {
      throw new ForbiddenException(
        'This Host is not allowed. ALLOWED_HOSTS lists the ones that are.',
      );
    }
    if (checkOrigin(this.config, request, http.getResponse())) return true;
    throw new ForbiddenException(ORIGIN_REFUSAL);
  }
}
