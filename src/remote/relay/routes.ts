import express, { type ErrorRequestHandler, type Express } from 'express';
import { bearerToken, challenge, TOKEN_REQUIRED } from '@/remote/auth/bearer';
import { PAGE_HEADERS } from '@/remote/auth/html';
import type { OAuthServer } from '@/remote/auth/oauth-server';
import { relayPage } from '@/remote/auth/pages';
import { type Site, tunnelUrlOf } from '@/remote/auth/site';
import { messageOf } from '@/core/failure';
import { log } from '@/core/log';
import { VERSION } from '@/core/package';
import { checkOrigin, ORIGIN_REFUSAL, PREFLIGHT_HEADERS } from '@/remote/http/origins';
import { refuse } from './exchange';
import { RequestReader } from './request-reader';
import type { TunnelRouter } from './tunnel-router';

export const pathOf = (accountId: string): string => `/u/${accountId}/mcp`;
export const ACCOUNT_PATH = new RegExp(`^${pathOf('([0-9a-f]{20})')}/?$`);

export function relayRoutes(site: Site, oauth: OAuthServer, router: TunnelRouter): Express {
  const reader = new RequestReader();
  return express()
    .all(ACCOUNT_PATH, async (request, response) => {
      const accountId = String(request.params[0]);
      if (!checkOrigin(site.config, request, response))
        return refuse(response, 403, ORIGIN_REFUSAL);
      if (request.method === 'OPTIONS') return response.writeHead(204, PREFLIGHT_HEADERS).end();
      if (!(await oauth.isAuthorized(bearerToken(request), accountId))) {
        response.set('WWW-Authenticate', challenge(request, site.addressOf(accountId)));
        return refuse(response, 401, TOKEN_REQUIRED);
      }
      const exchange = await reader.read(accountId, request, response);
      if (exchange) await router.deliver(accountId, exchange);
    })
    .get('/', (_request, response) => response.set(PAGE_HEADERS).send(relayPage(tunnelUrlOf(site))))
    .get('/health', async (_request, response) => {
      await site.store.get('format');
      response.json({ status: 'ok', version: VERSION });
    })
    .use(oauth.routes())
    .use((_request, response) =>
      refuse(response, 404, 'This is a relay. Use the address that anki-mcp --tunnel prints.'),
    )
    .use(unavailable);
}

const unavailable: ErrorRequestHandler = (error, _request, response, next) => {
  if (response.headersSent) return next(error);
  log.warn(`Relay: ${messageOf(error)}`);
  refuse(response, 503, 'The relay cannot serve this now. Nothing was changed.');
};
