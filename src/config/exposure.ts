import { type Config, ConfigError } from './config';
import { isLoopback } from './loopback';

/** Refuses settings with which others could use Anki unasked, or nobody could sign in. */
export function checkExposure(config: Config): void {
  const signIn = config.oauth || config.authToken !== undefined;
  if (signIn && config.noAuth) {
    throw new ConfigError('--no-auth cannot go with --oauth or --auth-token.');
  }
  const opening = config.ngrok
    ? '--ngrok'
    : config.publicUrl
      ? '--public-url'
      : !isLoopback(config.host) && `--host ${config.host}`;
  if (opening && !signIn && !config.noAuth) {
    throw new ConfigError(
      `${opening} would open your Anki to others. Add --oauth or --auth-token, or --no-auth if you mean it.`,
    );
  }
  if (config.oauth && !config.ngrok) checkSignInAddress(config);
}

export function checkSignInAddress({ host, publicUrl }: Config): void {
  if (isLoopback(host) || publicUrl) return;
  throw new ConfigError(
    `Sign-in on --host ${host} needs --public-url, the https address of your TLS proxy.`,
  );
}
