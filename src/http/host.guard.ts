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

/** Stops DNS rebinding: a web page that points its own name at this machine. */
@Injectable()
export class HostGuard implements CanActivate {
  private readonly allowed: string[];

  constructor(@Inject(CONFIG) { allowedHosts, publicUrl }: Config) {
    const names = allowedHosts.map((host) => host.toLowerCase().replace(/:\d+$/, ''));
    if (publicUrl) names.push(new URL(publicUrl).hostname);
    this.allowed = [...localhostAllowedHostnames(), ...names];
  }

  canActivate(context: ExecutionContext): boolean {
    const { host } = context.switchToHttp().getRequest<IncomingMessage>().headers;
    if (validateHostHeader(host, this.allowed).ok) return true;
    throw new ForbiddenException(
      'This Host is not allowed. ALLOWED_HOSTS lists the ones that are.',
    );
  }
}
