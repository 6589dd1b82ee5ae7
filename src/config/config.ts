import { join } from 'node:path';
import type { z } from 'zod';
import { type AliasFlag, ALIASES } from './aliases';
import { type Setting, settings, VARIABLES } from './settings';

export { type Setting, type Toolset, TOOLSETS } from './settings';

/** The injection token of {@link Config}. */
export const CONFIG = Symbol('Config');

export type Flags = Partial<Record<Setting | AliasFlag, string>>;
type Environment = Record<string, string | undefined>;

type Settings = z.output<typeof settings>;

export interface Config extends Settings {
  backend: NonNullable<Settings['backend']>;
  /** Where desktop Anki may answer, in order of preference. */
  desktopUrls: string[];
  /** The collection that the engine opens, if it is used. */
  engineCollection: { file: string; isSample: boolean };
  /** What child processes inherit. */
  environment: Environment;
}

export class ConfigError extends Error {}

/** A flag wins over its variable. This is the only reader of the environment. */
export function loadConfig(flags: Flags = {}, environment: Environment = process.env): Config {
  const given = (Object.keys(VARIABLES) as Setting[]).map((name) => [
    name,
    sourceOf(name, flags, environment)?.value,
  ]);
  const { data, error } = settings.safeParse(Object.fromEntries(given));
  if (error) {
    const name = error.issues[0]?.path[0] as Setting;
    const source = sourceOf(name, flags, environment)?.source;
    throw new ConfigError(`Bad value for ${source}: ${error.issues[0]?.message}`);
  }

  const backend = data.backend ?? (data.collection ? 'embedded' : 'desktop');
  const ownFile = (folder: string): string => join(data.home, folder, 'collection.anki2');
  const file = data.collection ?? ownFile(backend === 'auto' ? 'sample' : 'collection');
  return {
    ...data,
    backend,
    desktopUrls: data.ankiConnect
      ? [data.ankiConnect]
      : ['http://127.0.0.1:8767', 'http://127.0.0.1:8765'],
    engineCollection: { file, isSample: file === ownFile('sample') },
    environment,
  };
}

/** Flags come before variables, and a setting's own name before its alias. */
function sourceOf(
  name: Setting,
  flags: Flags,
  environment: Environment,
): { source: string; value: string } | undefined {
  const { flag, variable, convert } = ALIASES[name] ?? {};
  const candidates = [
    { source: flagOf(name), text: flags[name] },
    flag && { source: flagOf(flag), text: flags[flag], convert },
    { source: VARIABLES[name], text: environment[VARIABLES[name]] },
    variable && { source: variable, text: environment[variable], convert },
  ];
  for (const candidate of candidates) {
    const value = candidate && valueOf(candidate.text);
    if (value) return { source: candidate.source, value: candidate.convert?.(value) ?? value };
  }
}

/** Claude Desktop passes the placeholder itself for a setting that was left empty. */
function valueOf(text: string | undefined): string | undefined {
  const value = text?.trim();
  return value && !/^\$\{user_config\.[^}]*\}$/.test(value) ? value : undefined;
}

function flagOf(name: string): string {
  return `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}
