import { type Request, type RequestHandler, Router } from 'express';
import { type Options, rateLimit } from 'express-rate-limit';
import { normalizeName } from './accounts';
import { problemPage } from './pages';
import { ROUTES } from './site';
import type { Store } from './store/store';

const WINDOW_SECONDS = 600;
const MESSAGE = 'Too many tries. Wait ten minutes.';

/** Allows `limit` requests in the window from one network address. The counts are shared by all nodes. */
function limited(
  store: Store,
  name: string,
  limit: number,
  options?: Partial<Options>,
): RequestHandler {
  const keyOf = (key: string): string => `limit:${name}:${key}`;
  return rateLimit({
    limit,
    windowMs: WINDOW_SECONDS * 1000,
    legacyHeaders: false,
    validate: false,
    store: {
      increment: async (key) => ({
        totalHits: await store.count(keyOf(key), 1, WINDOW_SECONDS),
        resetTime: undefined,
      }),
      // This runs after the answer has gone, where nothing would catch a failure.
      decrement: (key) => void store.count(keyOf(key), -1, WINDOW_SECONDS).catch(() => undefined),
      resetKey: (key) => store.delete(keyOf(key)),
    },
    handler: (request, response) => {
      response.status(429).set('Retry-After', String(WINDOW_SECONDS));
      if (request.accepts('json', 'html') === 'html') response.send(problemPage(MESSAGE));
      else response.json({ error: 'temporarily_unavailable', error_description: MESSAGE });
    },
    ...options,
  });
}

/** Limits the endpoints that need no sign-in and that store data, fetch a URL or take a code. */
export function endpointLimits(store: Store): Router {
  return Router()
    .use(ROUTES.registration, limited(store, 'registration', 30))
    .use(ROUTES.device_authorization, limited(store, 'device', 30))
    .use(ROUTES.code_verification, limited(store, 'code', 100))
    .use(ROUTES.authorization, limited(store, 'authorization', 200))
    .use([ROUTES.token, ROUTES.revocation], limited(store, 'token', 3000));
}

/** Limits wrong passphrases, for each address and for each account. */
export function passphraseLimits(
  store: Store,
  accountOf: (request: Request) => string,
): RequestHandler[] {
  return [
    limited(store, 'passphrase', 10, { skipSuccessfulRequests: true }),
    limited(store, 'account', 50, {
      skipSuccessfulRequests: true,
      keyGenerator: (request) => normalizeName(accountOf(request)).slice(0, 100),
    }),
  ];
}
