import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { installApart, PROGRAM } from '../../../scripts/support/programs';
import { atEnd, scratchFolder, scratchHome } from '../../support/files';
import { type ModelApi, type Script, ScriptedModel } from './model';

export interface Setup {
  /** The `node_modules` that holds the client. */
  installed: string;
  home: string;
  modelUrl: string;
  server: { command: string; args: string[]; env: Record<string, string> };
}

export interface RealClient {
  name: string;
  /** Its package on npm, with the version. */
  release: string;
  api: ModelApi;
  /** Writes its settings, and gives the command that sends one prompt. */
  prepare(setup: Setup): { command: string; args: string[]; env: Record<string, string> };
}

/** Installs the clients, and gives a function that runs one chat in one of them. */
export function install(clients: RealClient[]) {
  const installed = installApart('clients', ...clients.map(({ release }) => release));

  return async function chat(client: RealClient, ankiUrl: string, script: Script) {
    const model = await ScriptedModel.start(client.api);
    const home = scratchFolder();
    const server = {
      command: process.execPath,
      args: [PROGRAM, '--stdio'],
      env: {
        ANKI_CONNECT_URL: ankiUrl,
        ANKI_MCP_HOME: scratchHome(),
        ANKI_MCP_MATCH_BY_MEANING: 'false',
      },
    };
    const { command, args, env } = client.prepare({ installed, home, modelUrl: model.url, server });
    const proxy = { HTTP_PROXY: model.url, HTTPS_PROXY: model.url, NO_PROXY: '127.0.0.1' };
    // Nothing else is inherited, so it cannot find the developer's account or settings.
    const child = spawn(command, args, {
      cwd: home,
      env: { PATH: process.env.PATH, HOME: home, ...proxy, ...env },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    let output = '';
    for (const stream of [child.stdout, child.stderr])
      stream.on('data', (text) => (output += text));
    const ended = once(child, 'close').then(([code]) => code);
    atEnd(() => (child.kill(), ended));

    const played = await Promise.race([
      model.play(script).then(() => true),
      ended.then(() => false),
    ]);
    if (!played || (await ended) !== 0) throw new Error(`${client.name} failed:\n${output}`);
    expect(model.otherHosts).toEqual([]);
  };
}
