// Real desktop Anki, offscreen, in a throwaway profile with our add-on.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cp, mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { install } from '@/anki/addon/install';
import { ENGINE_FOLDER, ensurePython } from '@/anki/backends/python';
import { PACKAGE_ROOT } from '@/core/package';
import { freePort } from '../support/programs';

const MARK = '\x1eprobe ';

interface Options {
  /** Settings for our add-on. */
  config?: object;
  /** Changes the add-ons folder before Anki starts. */
  prepare?: (addons: string) => unknown;
  /** A file to open a copy of. */
  collection?: string;
}

export async function desktopPython(): Promise<string> {
  return (
    process.env.ANKI_TEST_PYTHON ??
    ensurePython({
      home: join(PACKAGE_ROOT, '.cache'),
      requirements: 'requirements-desktop.txt',
      environment: process.env,
      onProgress: console.error,
    })
  );
}

export class RealAnki {
  /** All that Anki has printed. */
  log = '';
  private readonly waiting: ((reply: { result?: unknown; error?: string }) => void)[] = [];
  private readonly exited: Promise<unknown>;

  private constructor(
    private readonly child: ChildProcessWithoutNullStreams,
    private readonly base: string,
    readonly url: string,
    /** Where the AnkiConnect of `ANKI_TEST_ADDON` listens, if there is one. */
    readonly ankiConnectUrl?: string,
  ) {
    child.stderr.on('data', (chunk) => (this.log += String(chunk)));
    createInterface(child.stdout).on('line', (line) => {
      const [printed, reply] = line.split(MARK);
      if (printed) this.log += `${printed}\n`;
      if (reply) this.waiting.shift()?.(JSON.parse(reply) as object);
    });
    this.exited = once(child, 'exit').then(() => {
      for (const settle of this.waiting.splice(0)) settle({ error: `Anki ended.\n${this.log}` });
    });
  }

  static async start({ config, prepare, collection }: Options = {}): Promise<RealAnki> {
    const python = await desktopPython();
    const base = await mkdtemp(join(tmpdir(), 'anki-mcp-desktop-'));
    const addons = join(base, 'addons21');
    const port = await freePort();
    await configure((await install(addons)).folder, { port, ...config });
    const ankiConnectUrl = await addAnkiConnect(addons);
    await prepare?.(addons);
    if (collection) await cp(collection, join(base, 'Test', 'collection.anki2'));

    const child = spawn(python, ['-u', join(ENGINE_FOLDER, 'tools', 'run_desktop.py'), base], {
      env: {
        ...process.env,
        LANG: 'C.UTF-8',
        QT_QPA_PLATFORM: 'offscreen',
        // Chromium's sandbox refuses to run as root, and only our own pages are shown.
        QTWEBENGINE_CHROMIUM_FLAGS: '--no-sandbox',
      },
    });
    const anki = new RealAnki(child, base, `http://127.0.0.1:${port}`, ankiConnectUrl);
    await anki.run('pass');
    return anki;
  }

  /** Runs Python on Anki's main thread, and gives its `result`. Open windows go by their names. */
  async run(code: string): Promise<unknown> {
    const { result, error } = await new Promise<{ result?: unknown; error?: string }>((settle) => {
      this.waiting.push(settle);
      this.child.stdin.write(`${JSON.stringify(code)}\n`);
    });
    if (error) throw new Error(`${code}\n${error}`);
    return result;
  }

  async stop(): Promise<void> {
    this.child.kill('SIGKILL');
    await this.exited;
    await rm(this.base, { recursive: true, force: true, maxRetries: 5 });
  }
}

export async function configure(addon: string, config: object): Promise<void> {
  await mkdir(addon, { recursive: true });
  await writeFile(join(addon, 'meta.json'), JSON.stringify({ config }));
}

async function addAnkiConnect(addons: string): Promise<string | undefined> {
  const source = process.env.ANKI_TEST_ADDON;
  if (!source) return undefined;
  const [folder, webBindPort] = [join(addons, '2055492159'), await freePort()];
  await cp(source, folder, { recursive: true });
  await configure(folder, { webBindPort });
  return `http://127.0.0.1:${webBindPort}`;
}
