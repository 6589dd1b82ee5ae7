import {
  type CanActivate,
  type ExecutionContext,
  ForbiddenException,
  Inject,
  Injectable,
} from '@nestjs/common';
import { CONFIG, type Config } from '@/config/config';
import { admitOrigin, ORIGIN_REFUSAL } from './origins';

@Injectable()
export class OriginGuard implements CanActivate {
  constructor(@Inject(CONFIG) private readonly config: Config) {}

  canActivate(context: ExecutionContext): boolean {
    const http = context.switchToHttp();
    if (admitOrigin(this.config, http.getRequest(), http.getResponse())) return true;
    throw new ForbiddenException(ORIGIN_REFUSAL);
  }
}
