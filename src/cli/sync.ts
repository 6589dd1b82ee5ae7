import { serveStdio } from '@/bootstrap';
import { FullSyncDue } from '@/features/sync/full-sync-due';
import { SyncAccounts } from '@/anki/ports/sync-accounts';
import { Syncing } from '@/features/sync/syncing';
import type { Config } from '@/config/config';
import { invalid } from '@/core/failure';
import { runJob } from '@/core/job';
import { keepSecret } from '@/core/log';
import { counted } from '@/core/numbers';
import { print, tell } from './output';
import { Prompts } from './prompts';
import { ShellTransport } from './shell.transport';

type Request = Partial<Record<'login' | 'logout' | 'upload' | 'download', boolean>>;

/** The only way to run a full sync with no desktop, since a person must choose its direction. */
export async function sync(
  config: Config,
  { login, logout, upload, download }: Request,
): Promise<void> {
  const app = await serveStdio({ ...config, autoSync: false }, new ShellTransport());
  const syncing = app.get(Syncing);
  const replace = async (way: 'upload' | 'download'): Promise<void> => {
    const { notes, backup } = await syncing.replace(way);
    print(
      `Both sides now have ${counted(notes, 'note')}. What was replaced is backed up in ${backup}`,
    );
  };
  const prompts = new Prompts();

  const work = async (): Promise<void> => {
    if (logout) {
      await app.get(SyncAccounts).forget();
      return print('Signed out.');
    }
    if (login) await signIn(config, syncing, prompts);
    if (upload || download) return replace(upload ? 'upload' : 'download');
    try {
      print((await syncing.sync()).message);
    } catch (error) {
      if (!login || !(error instanceof FullSyncDue)) throw error;
      const offer = 'This collection is empty. Download the one on the server? [y/N] ';
      if (error.way === 'download' && /^y/i.test(await prompts.ask(offer)))
        await replace('download');
      else print(error.explanation);
    }
  };
  await runJob({ progress: tell, warn: tell }, work).finally(() => {
    prompts.close();
    return app.close();
  });
}

async function signIn(config: Config, syncing: Syncing, prompts: Prompts): Promise<void> {
  const server = config.syncUrl ?? 'AnkiWeb';
  const username = config.syncUsername ?? (await prompts.ask(`Your name at ${server}: `)).trim();
  const password = config.syncPassword ?? (await prompts.ask('Password: ', { secret: true }));
  if (!username || !password) throw invalid('Signing in needs a name and a password.');
  keepSecret(password);
  await syncing.signIn(username, password, config.syncUrl);
  print(`Signed in at ${server}, for ${config.engineCollection.file}`);
}
