import { Accounts } from '@/remote/auth/accounts';
import { hashPassphrase, newPassphrase } from '@/remote/auth/passphrase';
import type { Config } from '@/config/config';
import { openRelayStore } from '@/remote/relay/relay-store';
import { print, showPassphrase, tell } from './output';

const COMMANDS = {
  async add(accounts: Accounts, name: string): Promise<void> {
    const passphrase = newPassphrase();
    const account = await accounts.add(name, await hashPassphrase(passphrase));
    print(`Added the account ${account.name}.`);
    showPassphrase(passphrase);
  },

  async list(accounts: Accounts): Promise<void> {
    const all = await accounts.list();
    if (all.length === 0) return tell('There are no accounts.');
    print(...all.map(({ id, created, name }) => `${id}  ${created.slice(0, 10)}  ${name}`));
  },

  async reset(accounts: Accounts, name: string): Promise<void> {
    const passphrase = newPassphrase();
    await accounts.reset(name, await hashPassphrase(passphrase));
    print(`Signed out every computer and app of ${name}.`);
    showPassphrase(passphrase);
  },

  async remove(accounts: Accounts, name: string): Promise<void> {
    await accounts.remove(name);
    print(`Removed the account ${name}.`);
  },
};

export type AccountCommand = keyof typeof COMMANDS;

/** It works on the relay's store, whether or not the relay runs. */
export async function manageAccounts(
  config: Config,
  command: AccountCommand,
  name = '',
): Promise<void> {
  const store = await openRelayStore(config);
  await COMMANDS[command](new Accounts(store), name).finally(() => store.close());
}
