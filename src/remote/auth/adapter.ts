import { createHash } from 'node:crypto';
import type { Adapter, AdapterPayload } from 'oidc-provider';
import type { Store } from './store/store';

/** Their ids are the secrets themselves, so only a hash is kept. */
const TOKENS = new Set(['AccessToken', 'RefreshToken', 'AuthorizationCode']);
/** Anyone may register, so a client that nobody has allowed is forgotten. */
const UNUSED_CLIENT_SECONDS = 86_400;
/** Expired entries are kept this long, so that a late caller gets "expired" instead of "unknown". */
const KEEP_EXPIRED_SECONDS = 60;
/**
 * How long a refresh token or a finished sign-in can be used again. Processes of one app refresh
 * together, an answer gets lost, and a person taps twice. A refresh token that comes later than this
 * counts as stolen, and revokes its grant.
 */
const REPEAT_SECONDS = 60;

const nowInSeconds = (): number => Math.floor(Date.now() / 1000);

function keyOf(model: string, id: string): string {
  return `${model}:${createHash('sha256').update(id).digest('base64url')}`;
}

/** Keeps one of oidc-provider's models in the store. */
export class StoreAdapter implements Adapter {
  constructor(
    private readonly store: Store,
    private readonly model: string,
    private readonly alreadyUsed: () => Error,
  ) {}

  async upsert(id: string, payload: AdapterPayload, expiresIn?: number): Promise<void> {
    const seconds = Math.max(0, expiresIn ?? UNUSED_CLIENT_SECONDS) + KEEP_EXPIRED_SECONDS;
    // With `inFlight`, a second tap on Continue would find the computer's code used.
    const kept = { ...payload, inFlight: undefined };
    if (TOKENS.has(this.model)) kept.jti = undefined;
    await this.store.set(keyOf(this.model, id), kept, seconds);
    const alias = this.model === 'Session' ? payload.uid : payload.userCode;
    if (alias) await this.store.set(keyOf(`${this.model}Alias`, alias), id, seconds);
  }

  async find(id: string): Promise<AdapterPayload | undefined> {
    const payload = await this.stored(id);
    if (this.model === 'RefreshToken' && nowInSeconds() - payload?.consumed <= REPEAT_SECONDS) {
      delete payload?.consumed;
    }
    return payload && TOKENS.has(this.model) ? { ...payload, jti: id } : payload;
  }

  async findByUid(alias: string): Promise<AdapterPayload | undefined> {
    const id = await this.store.get<string>(keyOf(`${this.model}Alias`, alias));
    return id === undefined ? undefined : this.find(id);
  }

  findByUserCode(userCode: string): Promise<AdapterPayload | undefined> {
    return this.findByUid(userCode);
  }

  /** Records the first use. Of two requests that bring the same code at the same moment, one wins. */
  async consume(id: string): Promise<void> {
    const payload = await this.stored(id);
    const first = await this.store.add(keyOf(`${this.model}Use`, id), true, KEEP_EXPIRED_SECONDS);
    if (!payload?.exp || (!first && this.model !== 'RefreshToken')) throw this.alreadyUsed();
    const now = nowInSeconds();
    await this.upsert(id, { consumed: now, ...payload }, payload.exp - now);
  }

  async destroy(id: string): Promise<void> {
    const signIn = this.model === 'Interaction' ? await this.stored(id) : undefined;
    if (!signIn?.exp) return this.store.delete(keyOf(this.model, id));
    const exp = Math.min(signIn.exp, nowInSeconds() + REPEAT_SECONDS);
    await this.upsert(id, { ...signIn, exp }, exp - nowInSeconds());
  }

  /** Every use of a token checks its grant, so the tokens can be left to expire. */
  revokeByGrantId(grantId: string): Promise<void> {
    return this.store.delete(keyOf('Grant', grantId));
  }

  private stored(id: string): Promise<AdapterPayload | undefined> {
    return this.store.get(keyOf(this.model, id));
  }
}

export async function keepClient(store: Store, clientId: string): Promise<void> {
  const key = keyOf('Client', clientId);
  const client = await store.get(key);
  if (client) await store.set(key, client);
}

export async function revokeGrantsOf(store: Store, accountId: string): Promise<void> {
  for (const grant of await store.list<AdapterPayload>('Grant:')) {
    if (grant.accountId === accountId && grant.jti) await store.delete(keyOf('Grant', grant.jti));
  }
}
