import type { Config } from '@/config/config';
import type { Accounts } from './accounts';
import type { Store } from './store/store';

/** The one scope: the use of an account's Anki. */
export const SCOPE = 'anki';

export const ROUTES = {
  authorization: '/auth/authorize',
  token: '/auth/token',
  device_authorization: '/auth/device',
  registration: '/auth/register',
  revocation: '/auth/revoke',
  jwks: '/auth/keys',
  code_verification: '/device',
};
export const SIGN_IN_PATH = '/sign-in';
/** Under `SIGN_IN_PATH`: the page that says a computer is signed in. */
export const DONE_PATH = '/done';

export const tunnelUrlOf = ({ url }: Site): string => url.replace(/^http/, 'ws');

/** What differs between the relay and a server of one's own. */
export interface Site {
  /** The origin at which clients reach it. */
  url: string;
  config: Config;
  store: Store;
  accounts: Accounts;
  /** An account's MCP address, to which its tokens are bound. */
  addressOf(accountId: string): string;
  /** The id of the account that an address would belong to. */
  accountAt(address: string): string | undefined;
  /** The only account's name. Sign-in then asks for the passphrase alone. */
  owner?: string;
  /** The client that may use the device flow. */
  tunnelClientId?: string;
}
