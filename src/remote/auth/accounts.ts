import { randomBytes } from 'node:crypto';
import { Failure, invalid } from '@/core/failure';
import { revokeGrantsOf } from './adapter';
import { matches, type PassphraseHash } from './passphrase';
import type { Store } from './store/store';

export interface Account {
  /** Part of its address. A name that is used again gets a new one. */
  id: string;
  name: string;
  passphrase: PassphraseHash;
  created: string;
}

export const normalizeName = (name: string): string => name.trim().toLowerCase();

export class Accounts {
  constructor(private readonly store: Store) {}

  async add(givenName: string, passphrase: PassphraseHash): Promise<Account> {
    const name = normalizeName(givenName);
    if (!/^[a-z0-9][a-z0-9@._+-]{0,99}$/.test(name)) {
      throw invalid('A name has up to 100 letters, digits and @ . _ + -');
    }
    const id = randomBytes(10).toString('hex');
    const account = { id, name, passphrase, created: new Date().toISOString() };
    await this.store.set(`account-name:${id}`, name);
    if (await this.store.add(`account:${name}`, account)) return account;
    await this.store.delete(`account-name:${id}`);
    throw new Failure('duplicate', `There is an account "${name}" already.`);
  }

  named(name: string): Promise<Account | undefined> {
    return this.store.get(`account:${normalizeName(name)}`);
  }

  /** Undefined once the account is removed. */
  nameOf(id: string): Promise<string | undefined> {
    return this.store.get(`account-name:${id}`);
  }

  async list(): Promise<Account[]> {
    const accounts = await this.store.list<Account>('account:');
    return accounts.sort((a, b) => a.name.localeCompare(b.name));
  }

  async authenticate(name: string, passphrase: string): Promise<Account | undefined> {
    const account = await this.named(name);
    return (await matches(passphrase, account?.passphrase)) ? account : undefined;
  }

  /** Signs out whatever the old passphrase let in. The address stays. */
  async reset(name: string, passphrase: PassphraseHash): Promise<void> {
    const account = await this.existing(name);
    await this.store.set(`account:${account.name}`, { ...account, passphrase });
    await revokeGrantsOf(this.store, account.id);
  }

  async remove(name: string): Promise<void> {
    const account = await this.existing(name);
    await this.store.delete(`account-name:${account.id}`);
    await revokeGrantsOf(this.store, account.id);
    await this.store.delete(`account:${account.name}`);
  }

  private async existing(name: string): Promise<Account> {
    const account = await this.named(name);
    if (!account) throw new Failure('notFound', `There is no account "${name}".`);
    return account;
  }
}
