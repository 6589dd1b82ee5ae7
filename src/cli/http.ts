import { join } from 'node:path';
import type { OwnerSignIn } from '@/remote/auth/owner';
import { serveHttp } from '@/bootstrap';
import type { AnkiStatus } from '@/anki/status';
import type { Config } from '@/config/config';
import { PACKAGE_ROOT } from '@/core/package';
import { OWNER } from '@/remote/http/auth.guard';
import { describeStatus, statusOf } from './doctor';
import { Ngrok } from './ngrok';
import { print, showPassphrase, tell } from './output';
import { stopRequested } from './stop-signal';

const SAFE_TOKEN_LENGTH = 16;

export async function runHttp(config: Config): Promise<void> {
  const stop = stopRequested(config);
  const ngrok = config.ngrok ? new Ngrok(config) : undefined;
  const { app, url, publicUrl } = await serveHttp(config, ngrok?.expose.bind(ngrok));
  print(`anki-mcp serves MCP at ${url}/mcp`);
  const passphrase = app.get<OwnerSignIn | null>(OWNER)?.generatedPassphrase;
  if (passphrase) showPassphrase(passphrase);
  if (config.noAuth) tell('There is no sign-in: whoever reaches this server can change your Anki.');
  if (config.authToken && config.authToken.length < SAFE_TOKEN_LENGTH) {
    tell(`A token of fewer than ${SAFE_TOKEN_LENGTH} characters can be guessed.`);
  }

  const introduced = statusOf(app).then((status) =>
    introduce(config, status, `${publicUrl ?? url}/mcp`),
  );
  const ends = [stop, introduced.then(() => stop), ...(ngrok ? [ngrok.failed] : [])];
  await Promise.race(ends).finally(() => app.close());
}

function introduce(config: Config, status: AnkiStatus, address: string): void {
  const args = [join(PACKAGE_ROOT, 'bin', 'anki-mcp.js'), '--stdio'];
  if (status.backend !== 'desktop' && status.location) args.push('--collection', status.location);
  else if (config.ankiConnect) args.push('--anki-connect', config.ankiConnect);
  const header = config.authToken && !config.oauth ? ' --header "Authorization: Bearer TOKEN"' : '';
  print(
    ...describeStatus(status),
    '',
    'Connect a client:',
    `  Claude Code     claude mcp add --transport http anki ${address}${header}`,
    '  Claude Desktop  add this to "mcpServers" in claude_desktop_config.json:',
    `                  "anki": ${JSON.stringify({ command: 'node', args })}`,
    `  Others          Streamable HTTP at ${address}`,
  );
}
