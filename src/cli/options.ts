import { type Command, Option } from 'commander';
import { type Config, type Flags, loadConfig } from '@/config/config';
import { keepSecret, log } from '@/core/log';

export interface Options extends Omit<Flags, 'tunnel' | 'oauth' | 'ngrok' | 'autoSync'> {
  stdio?: true;
  tunnel?: string | true;
  login?: string | true;
  logout?: string | true;
  oauth?: true;
  ngrok?: true;
  autoSync?: true;
  auth: boolean;
  debug?: true;
}

const HTTP_ONLY = ['oauth', 'authToken', 'auth', 'publicUrl', 'ngrok'];

export function withOptions(command: Command): Command {
  return command
    .addOption(new Option('--stdio', 'serve over stdin and stdout').conflicts('ngrok'))
    .addOption(
      new Option('--tunnel [url]', 'serve through your relay').conflicts(['stdio', ...HTTP_ONLY]),
    )
    .addOption(
      new Option(
        '--login [url]',
        'sign in at your relay; with sync, at AnkiWeb or this sync server',
      ).conflicts('stdio'),
    )
    .addOption(
      new Option('--logout [url]', 'sign out of one relay, or of all').conflicts([
        'stdio',
        'login',
      ]),
    )
    .option('-p, --port <port>', 'the port to listen on (default: 3000)')
    .option('-h, --host <host>', 'the address to listen on (default: 127.0.0.1)')
    .option('--oauth', 'make HTTP clients sign in with your passphrase')
    .option('--auth-token <token>', 'make HTTP clients send this bearer token')
    .option('--no-auth', 'allow HTTP beyond loopback with no sign-in')
    .option('--public-url <url>', 'the https address of your TLS proxy')
    .option('--ngrok', 'get a public address from your ngrok program')
    .option('-a, --anki-connect <url>', "desktop Anki's address")
    .option('--collection <file>', 'work on this collection with no desktop; made if missing')
    .option('--backend <backend>', 'desktop, embedded or auto')
    .option('--auto-sync', 'sync after a quiet spell, and shortly after writes')
    .option('--read-only [mode]', 'protect content but allow studying; =strict allows reads alone')
    .option('--toolsets <names>', 'groups of tools, or core, default or all')
    .option('--include <patterns>', 'only the tools that match')
    .option('--exclude <patterns>', 'not the tools that match')
    .option('--enable <names>', 'turn on tools that are off')
    .option('--url <url>', 'the same as --anki-connect')
    .option('--api-key <key>', "AnkiConnect's key; ANKI_CONNECT_API_KEY is safer")
    .option('--timeout <seconds>', 'how long Anki may take over a request (default: 20)')
    .option('-d, --debug', 'log more');
}

export function configure(options: Options): Config {
  const { tunnel, login, logout, oauth, ngrok, auth, debug } = options;
  const config = loadConfig({
    ...options,
    tunnel: [tunnel, login, logout].find((url) => typeof url === 'string'),
    oauth: oauth && 'true',
    ngrok: ngrok && 'true',
    autoSync: options.autoSync && 'true',
    noAuth: auth ? undefined : 'true',
    logLevel: debug && 'debug',
  });
  [
    config.apiKey,
    config.authToken,
    config.passphrase,
    config.redisUrl,
    config.syncPassword,
  ].forEach(keepSecret);
  log.level = config.logLevel;
  return config;
}

/** A bare `--read-only` would take a command's name for its value. */
export function expandReadOnly(argv: string[]): string[] {
  return argv.map((arg, index) =>
    arg === '--read-only' && !/^(strict|true|false)$|^\$\{/.test(argv[index + 1] ?? '')
      ? '--read-only=true'
      : arg,
  );
}
