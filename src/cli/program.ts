import { Command, CommanderError, Option } from 'commander';
import { type Config, ConfigError } from '@/config/config';
import { Failure } from '@/core/failure';
import { log } from '@/core/log';
import { VERSION } from '@/core/package';
import { configure, type Options, expandReadOnly, withOptions } from './options';
import { tell } from './output';

/** Runs the program, and ends the process with its exit code. */
export async function main(argv = process.argv.slice(2)): Promise<never> {
  let exitCode = 0;
  try {
    await program((code) => (exitCode = code)).parseAsync(expandReadOnly(argv), { from: 'user' });
  } catch (error) {
    exitCode = error instanceof CommanderError ? error.exitCode : 1;
    if (error instanceof Failure) tell(error.explanation);
    else if (error instanceof ConfigError) tell(error.message);
    else if (!(error instanceof CommanderError)) log.fatal({ err: error }, 'anki-mcp stopped');
  }
  await new Promise((flushed) => process.stdout.write('', flushed));
  process.exit(exitCode);
}

/** Commands load their code when they run, so that each starts as fast as it can. */
function program(exitWith: (code: number) => void): Command {
  const root = withOptions(new Command('anki-mcp'))
    .description('An MCP server for Anki. With no command it serves HTTP.')
    .version(VERSION)
    .helpOption('--help')
    .exitOverride()
    .configureHelp({ showGlobalOptions: true });
  const config = (): Config => configure(root.opts<Options>());

  root.action(async (options: Options) => exitWith(await serve(options, config())));
  root
    .command('doctor')
    .description('check the way to Anki, and say how to mend it')
    .action(async () => exitWith(await (await import('./doctor.js')).doctor(config())));
  root
    .command('call <tool> [json]')
    .description('call one tool; - reads the JSON from stdin')
    .action(async (tool: string, json?: string) =>
      exitWith(await (await import('./call.js')).call(config(), tool, json)),
    );
  root
    .command('engine')
    .description("serve AnkiConnect's API for --collection on --port, with no desktop")
    .option('--classic', 'behave as AnkiConnect does, faults included')
    .action(async ({ classic }: { classic?: boolean }) =>
      exitWith(await (await import('./engine.js')).engine(config(), classic)),
    );
  root
    .command('install-addon [folder]')
    .description("put our add-on in desktop Anki's add-ons folder, or in this one")
    .action(async (folder?: string) =>
      (await import('./install-addon.js')).installAddon(config(), folder),
    );
  root
    .command('sync')
    .description('sync --collection with no desktop; also takes --login [url] and --logout')
    .addOption(
      new Option('--upload', "replace the server's collection with this one").conflicts('download'),
    )
    .option('--download', "replace this collection with the server's")
    .action(async (way: { upload?: true; download?: true }) => {
      // Here these two are about the sync server, and not about a relay.
      const { login, logout, ...options } = root.opts<Options>();
      const syncUrl = typeof login === 'string' ? login : undefined;
      const forEngine = configure({ ...options, syncUrl, backend: 'embedded' });
      await (
        await import('./sync.js')
      ).sync(forEngine, { ...way, login: !!login, logout: !!logout });
    });
  addRelay(root, config);
  return root;
}

async function serve(options: Options, config: Config): Promise<number> {
  if (options.logout) return (await import('./login.js')).logout(config);
  if (options.login) await (await import('./login.js')).login(config);
  if (options.tunnel) await (await import('./tunnel.js')).runTunnel(config);
  else if (options.stdio) await (await import('./stdio.js')).runStdio(config);
  else if (!options.login) await (await import('./http.js')).runHttp(config);
  return 0;
}

function addRelay(root: Command, config: () => Config): void {
  const accounts = root
    .command('relay')
    .description('run a relay on --port, through which chat apps reach tunnels')
    .action(async () => (await import('./relay.js')).runRelay(config()))
    .command('accounts')
    .description("manage the relay's accounts");
  for (const [command, argument, description] of [
    ['add', '<name>', 'add an account, and show its passphrase'],
    ['list', '', 'list the accounts'],
    ['reset', '<name>', 'sign everything out, and show a new passphrase'],
    ['remove', '<name>', 'remove an account'],
  ] as const) {
    const action = accounts.command(`${command} ${argument}`.trim()).description(description);
    action.action(async () =>
      (await import('./relay-accounts.js')).manageAccounts(config(), command, action.args[0]),
    );
  }
}
