import { setTimeout as sleep } from 'node:timers/promises';
import ky from 'ky';
import { z } from 'zod';
import { type Config, ConfigError } from '@/config/config';
import { keepSecret } from '@/core/log';
import { describeConnectionError } from './connection-error';
import { CredentialsFile } from './credentials';

const link = z.url({ protocol: /^https?$/ });
const deviceCode = z.object({
  device_code: z.string(),
  user_code: z.string(),
  verification_uri: link,
  verification_uri_complete: link.optional(),
  expires_in: z.number(),
  interval: z.number().min(1).catch(5),
});
const tokens = z.object({
  access_token: z.string(),
  refresh_token: z.string().optional(),
  expires_in: z.number().catch(300),
  user: z.object({ email: z.string() }).optional().catch(undefined),
});
const refusal = z.object({ error: z.string(), error_description: z.string().optional() });

/** The relay neither accepted nor refused, so a later try may work. */
export class RelayUnreachable extends ConfigError {}

class RelayRefusal extends ConfigError {
  constructor(
    readonly code: string,
    description = code,
  ) {
    super(`The relay refused: ${description}.`);
  }
}

export type ShowCode = (code: string, url: string) => void;

/** This computer's sign-in at one relay. */
export class RelayAccount {
  private readonly file: CredentialsFile;

  constructor(
    private readonly config: Config,
    readonly relay: string,
  ) {
    this.file = new CredentialsFile(config.home, relay);
  }

  /** The device flow of RFC 8628. Gives the account's name, if the relay tells it. */
  async signIn(show: ShowCode, signal?: AbortSignal): Promise<string | undefined> {
    const device = await this.post('device', { scope: 'openid offline_access' }, deviceCode);
    show(device.user_code, device.verification_uri_complete ?? device.verification_uri);
    const grant = {
      grant_type: 'urn:ietf:params:oauth:grant-type:device_code',
      device_code: device.device_code,
    };
    const deadline = Date.now() + device.expires_in * 1000;
    for (let seconds = device.interval; Date.now() < deadline;) {
      await sleep(seconds * 1000, undefined, { signal });
      try {
        return (await this.obtain(grant)).user?.email;
      } catch (error) {
        const code = error instanceof RelayRefusal ? error.code : undefined;
        if (code === 'access_denied') throw new ConfigError('The sign-in was cancelled.');
        if (code === 'expired_token') break;
        if (code === 'slow_down' || error instanceof RelayUnreachable) seconds += 5;
        else if (code !== 'authorization_pending') throw error;
      }
    }
    throw new ConfigError('The code has expired. Try again.');
  }

  /** Undefined when signed out. The file is read each time, since another process may renew it. */
  async accessToken({ renew = false } = {}): Promise<string | undefined> {
    const kept = await this.file.read();
    if (!kept) return undefined;
    keepSecret(kept.accessToken);
    if (!renew && Date.now() < kept.renewAt) return kept.accessToken;
    try {
      const grant = { grant_type: 'refresh_token', refresh_token: kept.refreshToken };
      return (await this.obtain(grant)).access_token;
    } catch (error) {
      if (error instanceof RelayRefusal && error.code === 'invalid_grant') return undefined;
      throw error;
    }
  }

  /** The tokens are forgotten even if the relay cannot be told. */
  async signOut(): Promise<void> {
    const kept = await this.file.read().finally(() => this.file.forget());
    if (kept) await this.post('revoke', { token: kept.refreshToken }, z.unknown());
  }

  private async obtain(grant: Record<string, string>): Promise<z.output<typeof tokens>> {
    const reply = await this.post('token', grant, tokens);
    await this.file.write({
      accessToken: reply.access_token,
      refreshToken: reply.refresh_token ?? grant.refresh_token ?? '',
      renewAt: Date.now() + reply.expires_in * 900,
    });
    return reply;
  }

  /** Never sent twice, since another relay may end the sign-in when a refresh token comes again. */
  private async post<T>(path: string, form: object, expected: z.ZodType<T>): Promise<T> {
    const unreachable = (reason: string): Error =>
      new RelayUnreachable(`Cannot reach the relay at ${this.relay}: ${reason}.`);
    const response = await ky
      .post(`${this.relay.replace(/^ws/, 'http')}/auth/${path}`, {
        body: new URLSearchParams({ client_id: this.config.tunnelClientId, ...form }),
        headers: { accept: 'application/json' },
        redirect: 'error',
        retry: 0,
        throwHttpErrors: false,
        timeout: false,
        signal: AbortSignal.timeout(30_000),
      })
      .catch((error: Error) => {
        throw unreachable(describeConnectionError(error.cause ?? error));
      });
    const body: unknown = await response.json().catch(() => undefined);
    const answer = expected.safeParse(body);
    if (response.ok && answer.success) return answer.data;
    const { data } = refusal.safeParse(body);
    if (data && [400, 401, 403].includes(response.status)) {
      throw new RelayRefusal(data.error, data.error_description);
    }
    throw unreachable(data?.error_description ?? `the answer was HTTP ${response.status}`);
  }
}
