import {
  type CanActivate,
  type ExecutionContext,
  Inject,
  Injectable,
  UnauthorizedException,
} from '@nestjs/common';
import type { Request, Response } from 'express';
import { bearerToken, challenge, isSameToken, NO_ENTRY } from '@/auth/bearer';
import type { OwnerSignIn } from '@/auth/owner';
import { CONFIG, type Config } from '@/config/config';

/** The injection token of {@link OwnerSignIn}, which is null without `--oauth`. */
export const OWNER = Symbol('Owner');

/** Wants the fixed token or one from OAuth, if either is turned on. */
@Injectable()
export class AuthGuard implements CanActivate {
  constructor(
    @Inject(CONFIG) private readonly config: Config,
    @Inject(OWNER) private readonly owner: OwnerSignIn | null,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const { authToken } = this.config;
    if (!authToken && !this.owner) return true;
    const http = context.switchToHttp();
    const request = http.getRequest<Request>();
    const token = bearerToken(request);
    if (token && authToken && isSameToken(token, authToken)) return true;
    if (await this.owner?.admits(token)) return true;

    const address = this.owner?.oauth.addressAskedFor(request);
    http.getResponse<Response>().set('WWW-Authenticate', challenge(request, address));
    throw new UnauthorizedException(NO_ENTRY);
  }
}
