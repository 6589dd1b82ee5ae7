import {
  type CanActivate,
  type ExecutionContext,
  Inject,
  Injectable,
  UnauthorizedException,
} from '@nestjs/common';
import type { Request, Response } from 'express';
import { bearerToken, challenge, isSameToken, TOKEN_REQUIRED } from '@/remote/auth/bearer';
import type { OwnerSignIn } from '@/remote/auth/owner';
import { CONFIG, type Config } from '@/config/config';

/** The injection token of {@link OwnerSignIn}, which is null without `--oauth`. */
export const OWNER = Symbol('Owner');

/** Requires the fixed token or one from OAuth, if either is turned on. */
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
    if (await this.owner?.isAuthorized(token)) return true;

    const address = this.owner?.oauth.requestedAddress(request);
    http.getResponse<Response>().set('WWW-Authenticate', challenge(request, address));
    throw new UnauthorizedException(TOKEN_REQUIRED);
  }
}
