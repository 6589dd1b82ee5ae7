import Provider, { type Configuration, errors, type KoaContextWithOIDC } from 'oidc-provider';
import { log } from '@/core/log';
import { StoreAdapter } from './adapter';
import { clientSettings } from './clients';
import { keysOf } from './keys';
import { codePage, confirmDevicePage, problemPage } from './pages';
import { allowRepeat, isRepeatedSignIn } from './repeats';
import { DONE_PATH, ROUTES, SCOPE, SIGN_IN_PATH, type Site } from './site';

const DAY = 86_400;
export const SIGN_IN_SECONDS = 900;

export async function createProvider(site: Site): Promise<Provider> {
  const keys = await keysOf(site.store);
  const provider = new Provider(site.url, {
    ...clientSettings(site),
    adapter: (model) =>
      new StoreAdapter(site.store, model, () => new errors.InvalidGrant('it is used already')),
    jwks: { keys: [keys.signing] },
    cookies: { keys: [keys.cookies] },
    routes: ROUTES,
    scopes: ['openid', 'offline_access', SCOPE],
    responseTypes: ['code'],
    pkce: { required: () => true },
    interactions: { url: (_context, { uid }) => `${SIGN_IN_PATH}/${uid}` },
    findAccount: async (_context, accountId) =>
      (await site.accounts.nameOf(accountId))
        ? { accountId, claims: () => ({ sub: accountId }) }
        : undefined,
    // Chat apps expect a refresh token without asking for `offline_access`.
    issueRefreshToken: () => true,
    rotateRefreshToken: true,
    expiresWithSession: () => false,
    ttl: {
      AccessToken: site.config.tokenSeconds,
      IdToken: site.config.tokenSeconds,
      RefreshToken: 90 * DAY,
      Grant: 3650 * DAY,
      DeviceCode: SIGN_IN_SECONDS,
      Interaction: SIGN_IN_SECONDS,
      Session: SIGN_IN_SECONDS,
    },
    renderError: (context, { error, error_description }) => {
      context.body = problemPage(error_description ?? error);
    },
    features: features(site),
  });
  provider.proxy = true;
  provider.on('server_error', (_context, error) => log.error({ err: error }, 'OAuth failed'));
  provider.use(async (context, next) => {
    if (context.path === ROUTES.authorization) {
      // There is one scope, and apps that ask for none or for their own mean that one.
      const scopes = new Set([SCOPE, ...String(context.query.scope ?? SCOPE).split(' ')]);
      context.query = { ...context.query, scope: [...scopes].join(' ').trim() };
    }
    await next();
    await afterRequest(site, context as KoaContextWithOIDC);
  });
  return provider;
}

function features(site: Site): Configuration['features'] {
  return {
    devInteractions: { enabled: false },
    dPoP: { enabled: false },
    pushedAuthorizationRequests: { enabled: false },
    rpInitiatedLogout: { enabled: false },
    userinfo: { enabled: false },
    registration: { enabled: true, issueRegistrationAccessToken: false },
    clientIdMetadataDocument: { enabled: true, ack: 'draft-03' },
    revocation: {
      enabled: true,
      allowedPolicy: (_context, client, token) => token.clientId === client.clientId,
    },
    resourceIndicators: {
      // An app that names no address gets that of whoever signs in. A tunnel's token has none.
      defaultResource: ({ oidc }, client, oneOf) => {
        const accountId = oidc.session?.accountId;
        const isApp = client.clientId !== site.tunnelClientId;
        return oneOf ?? (accountId && isApp ? site.addressOf(accountId) : undefined);
      },
      getResourceServerInfo: (_context, resource, client) => {
        const accountId = client.clientId !== site.tunnelClientId && site.accountAt(resource);
        if (!accountId) throw new errors.InvalidTarget('this is not an MCP address of this server');
        return { scope: SCOPE, audience: site.addressOf(accountId), accessTokenFormat: 'opaque' };
      },
    },
    deviceFlow: {
      enabled: site.tunnelClientId !== undefined,
      userCodeInputSource: async (context, _form, _out, error) => {
        if (await isRepeatedSignIn(context)) showSignedIn(context);
        else context.body = codePage(formSecret(context), error);
      },
      userCodeConfirmSource: (context, _form, _client, _device, code) => {
        context.body = confirmDevicePage(formSecret(context), code);
      },
      successSource: showSignedIn,
    },
  };
}

/** At an address of its own, so that it can be reloaded. */
function showSignedIn(context: KoaContextWithOIDC): void {
  context.status = 303;
  context.redirect(SIGN_IN_PATH + DONE_PATH);
}

function formSecret({ oidc }: KoaContextWithOIDC): string {
  return String(oidc.session?.state?.secret);
}

async function afterRequest(site: Site, context: KoaContextWithOIDC): Promise<void> {
  const oidc = context.oidc as KoaContextWithOIDC['oidc'] | undefined;
  if (oidc) await allowRepeat(context);
  // A browser never stays signed in, so each app and computer has a grant of its own.
  if (oidc?.session?.accountId) await oidc.session.destroy();

  // Without this a tunnel asks only every five seconds whether its user has signed in.
  if (oidc?.route === 'device_authorization' && context.status === 200) {
    context.body = { ...(context.body as object), interval: 1 };
  }
  const id = oidc?.entities.AccessToken?.accountId;
  const isTunnel = oidc?.client?.clientId === site.tunnelClientId;
  if (id && isTunnel && oidc.route === 'token' && context.status === 200) {
    // The tunnel's wire format wants this beside the tokens.
    const user = { id, email: await site.accounts.nameOf(id), tier: 'free' };
    context.body = { ...(context.body as object), user };
  }
}
