import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { atEnd, scratchFolder } from '../../support/files';
import { launch, run, until } from '../../support/program';
import { freePort } from '../../support/proxy';
import { approveDevice, type Browser, FormBrowser, type Login } from './browser';

export const PASSPHRASE_LINE = /Passphrase: (\S+)/;

export async function launchRelay(variables: object, port?: string) {
  const relay = launch(['relay', '--port', port ?? String(await freePort())], variables);
  return { ...relay, url: await relay.url() };
}

export async function addAccount(name: string, variables: object): Promise<Login> {
  const { stdout } = await run(['relay', 'accounts', 'add', name], variables);
  return { name, passphrase: PASSPHRASE_LINE.exec(stdout)![1]! };
}

/** Starts the program's tunnel on a computer that has never signed in. */
export async function launchTunnel(
  relay: string,
  anki: string,
  login: Login,
  browser: Browser = new FormBrowser(),
) {
  const args = ['--tunnel', relay.replace(/^http/, 'ws'), '-a', anki];
  const tunnel = launch(args);
  await approveDevice(browser, await tunnel.printed(/open (\S+)/), login);
  const returns = () => tunnel.output.stderr.split('up again').length - 1;
  return { ...tunnel, returns, address: await tunnel.printed(/connector:\s+(\S+)/) };
}

export async function launchRedis() {
  const port = String(await freePort());
  const args = ['--bind', '127.0.0.1', '--port', port, '--dir', scratchFolder()];
  const start = async () => {
    const child = spawn('redis-server', [
      ...args,
      '--appendonly',
      'yes',
      '--appendfsync',
      'always',
    ]);
    let output = '';
    child.stdout.on('data', (text) => (output += text));
    await once(child, 'spawn');
    const ended = once(child, 'close');
    const stop = () => (child.kill('SIGKILL'), ended);
    atEnd(stop);
    await until(() => output.includes('Ready to accept'));
    return stop;
  };
  return { url: `redis://127.0.0.1:${port}`, start, stop: await start() };
}
