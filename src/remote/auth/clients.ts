import { type ClientMetadata, type Configuration, errors } from 'oidc-provider';
import { isLoopback } from '@/config/loopback';
import type { Site } from './site';

const APP_GRANTS = ['authorization_code', 'refresh_token'];
const DEVICE_GRANT = 'urn:ietf:params:oauth:grant-type:device_code';

/** Who may ask for tokens: the tunnel, and any chat app that registers or has a metadata document. */
export function clientSettings({ tunnelClientId, config }: Site): Configuration {
  return {
    clients: tunnelClientId ? [tunnelClient(tunnelClientId)] : [],
    clientDefaults: { grant_types: APP_GRANTS },
    // This hook is the only one that sees both kinds of chat app before they are validated.
    extraClientMetadata: {
      properties: ['software_id'],
      validator: (_context, _key, _value, metadata) => {
        if (metadata.client_id !== tunnelClientId) normalizeAppMetadata(metadata);
      },
    },
    clientBasedCORS: () => true,
    sectorIdentifierUriValidate: () => false,
    fetchResponseBodyLimits: { 'client_id metadata document': 16_384, jwks_uri: 65_536 },
    // The library's dispatcher hangs up on any address that is not public.
    fetch: (url, options) =>
      fetch(
        url,
        config.clientHosts.includes(new URL(url instanceof Request ? url.url : url).hostname)
          ? { ...options, dispatcher: undefined }
          : options,
      ),
  };
}

function tunnelClient(id: string): ClientMetadata {
  return {
    client_id: id,
    token_endpoint_auth_method: 'none',
    grant_types: [DEVICE_GRANT, 'refresh_token'],
    response_types: [],
    redirect_uris: [],
  };
}

/** Apps ask for grants and scopes that we lack, and seldom say that they are native. */
function normalizeAppMetadata(metadata: ClientMetadata): void {
  metadata.grant_types = APP_GRANTS;
  delete metadata.scope;
  const uris = Array.isArray(metadata.redirect_uris) ? (metadata.redirect_uris as string[]) : [];
  const urls = uris.filter((uri) => URL.canParse(uri)).map((uri) => new URL(uri));
  if (urls.some(({ protocol, hostname }) => protocol === 'http:' && !isLoopback(hostname))) {
    throw new errors.InvalidClientMetadata('redirect_uris must use https, apart from loopback');
  }
  // A native app may come back on any loopback port, or by a scheme of its own.
  if (urls.some(({ protocol }) => protocol !== 'https:')) metadata.application_type = 'native';
}
