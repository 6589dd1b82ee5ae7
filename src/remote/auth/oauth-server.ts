import { type ErrorRequestHandler, type Request, type RequestHandler, Router } from 'express';
import { errors, type Provider } from 'oidc-provider';
import { log } from '@/core/log';
import { RESOURCE_METADATA_PATH } from './bearer';
import { PAGE_HEADERS } from './html';
import { problemPage } from './pages';
import { createProvider } from './provider';
import { endpointLimits } from './rate-limits';
import { signInRoutes } from './sign-in';
import { ROUTES, SCOPE, SIGN_IN_PATH, type Site } from './site';

/** The account and grant that a token belongs to. */
export interface Access {
  accountId: string;
  grantId: string;
}

/** The authorization server, and the check of its tokens. */
export class OAuthServer {
  private constructor(
    private readonly site: Site,
    readonly provider: Provider,
  ) {}

  static async create(site: Site): Promise<OAuthServer> {
    return new OAuthServer(site, await createProvider(site));
  }

  routes(): Router {
    const { protocol, host } = new URL(this.site.url);
    const provide = this.provider.callback();
    const paths = ['/.well-known', '/auth', ROUTES.code_verification, SIGN_IN_PATH];
    return Router()
      .use(paths, (request, response, next) => {
        // The provider builds its links from these, and a caller must not choose them.
        request.headers['x-forwarded-proto'] = protocol.slice(0, -1);
        request.headers['x-forwarded-host'] = host;
        response.set(PAGE_HEADERS);
        next();
      })
      .use(RESOURCE_METADATA_PATH, this.resourceMetadata)
      .use(endpointLimits(this.site.store))
      .use(SIGN_IN_PATH, signInRoutes(this.site, this.provider))
      .all(
        paths.map((path) => `${path}{/*rest}`),
        (request, response) => provide(request, response),
      )
      .use(showProblem);
  }

  /** A client requires exactly the address that its user typed, which may say `localhost`. */
  requestedAddress({ headers, path }: Request): string | undefined {
    return [`http://${headers.host}`, this.site.url]
      .map((origin) => origin + path.replace(/\/$/, ''))
      .find((address) => this.site.accountAt(address));
  }

  /** Whether a chat app's token is good for this account's address. */
  async isAuthorized(token: string | undefined, accountId: string): Promise<boolean> {
    const found = await this.find(token);
    return found?.accountId === accountId && found.aud === this.site.addressOf(accountId);
  }

  /** A tunnel's token opens a tunnel and nothing else, and no other token does. */
  async tunnelAccess(token: string | undefined): Promise<Access | undefined> {
    const found = await this.find(token);
    if (!found || found.clientId !== this.site.tunnelClientId) return undefined;
    return { accountId: found.accountId, grantId: found.grantId };
  }

  async accessStatus({ accountId, grantId }: Access): Promise<'good' | 'revoked' | 'removed'> {
    const [name, grant] = await Promise.all([
      this.site.accounts.nameOf(accountId),
      this.provider.Grant.find(grantId),
    ]);
    return !name ? 'removed' : grant ? 'good' : 'revoked';
  }

  private async find(token = ''): Promise<InstanceType<Provider['AccessToken']> | undefined> {
    const found = await this.provider.AccessToken.find(token);
    return found && !found.isExpired && (await this.accessStatus(found)) === 'good'
      ? found
      : undefined;
  }

  private readonly resourceMetadata: RequestHandler = (request, response, next) => {
    const resource = this.requestedAddress(request);
    if (!resource) return next();
    response.set({ 'Access-Control-Allow-Origin': '*', 'Access-Control-Allow-Headers': '*' }).json({
      resource,
      resource_name: 'Anki',
      authorization_servers: [this.site.url],
      scopes_supported: [SCOPE],
      bearer_methods_supported: ['header'],
    });
  };
}

const showProblem: ErrorRequestHandler = (error, _request, response, next) => {
  if (response.headersSent) return next(error);
  const { status = 500 } = error as { status?: number };
  if (status >= 500) log.error({ err: error }, 'Sign-in failed');
  const problem =
    error instanceof errors.SessionNotFound
      ? 'This sign-in has expired, or it began in another browser.'
      : 'The server could not handle this request.';
  response.status(status).send(problemPage(problem));
};
