import { minimatch } from 'minimatch';
import { noWindow } from '@/anki/ports/window';
import { type Config, ConfigError, type Toolset } from '@/config/config';
import { setting } from '@/core/advice';
import { readOnlyRefusal } from '@/core/effect';
import { Failure } from '@/core/failure';
import { suggest } from '@/text/names';
import type { ToolDeclaration } from './declaration';

const PLAIN_GLOB = { nocase: true, nonegate: true, nobrace: true, noext: true };

/** Why a tool cannot be called under these settings, if it cannot. Such a tool is not listed. */
export function refusalOf(tool: ToolDeclaration, config: Config): Failure | undefined {
  const { name, toolset, optIn, effect } = tool;
  const off = (reason: string, remedy: string): Failure =>
    new Failure('disabled', `${name} is turned off: ${reason}.`, `The user can ${remedy}.`);
  const enabled = isNamed(tool, config.enable);

  if (isNamed(tool, config.exclude)) return off('it is excluded', 'take it out of --exclude');
  if (!enabled) {
    if (optIn)
      return off('it has to be enabled', `add ${name} to ${setting('--enable', 'Extra tools')}`);
    if (!isToolsetOn(toolset, config, tool.core))
      return off('its toolset is off', `add ${toolset} to ${setting('--toolsets', 'Toolsets')}`);
    if (config.include.length > 0 && !isNamed(tool, config.include)) {
      return off('it is not included', 'add it to --include');
    }
  }
  const lacksWindow = toolset === 'gui' && config.backend === 'embedded';
  return readOnlyRefusal(name, effect, config.readOnly) ?? (lacksWindow ? noWindow() : undefined);
}

/** A misspelt `--exclude` would leave a tool on that the user meant to be off. */
export function checkToolNames(tools: readonly ToolDeclaration[], config: Config): void {
  const names = tools.map(({ name }) => name);
  const isDescribed = tools.some(({ method }) => method);
  for (const setting of ['include', 'exclude', 'enable'] as const) {
    const unknown = config[setting].find(
      (pattern) =>
        !pattern.includes('*') &&
        (isDescribed || !mayBeMethod(pattern, config)) &&
        !tools.some((tool) => isNamed(tool, [pattern])),
    );
    if (unknown) {
      throw new ConfigError(
        `Bad value for --${setting}: no tool is named ${unknown}. ${suggest(unknown, names)}`,
      );
    }
  }
}

/** True if the name could be a method of the `api` toolset. Only Anki's description can confirm it. */
export function mayBeMethod(name: string, config: Config): boolean {
  return /[._]/.test(name) && isToolsetOn('api', config);
}

export function isToolsetOn(toolset: Toolset, { toolsets }: Config, core = false): boolean {
  return (toolsets.length > 0 ? toolsets : ['default']).some(
    (chosen) =>
      chosen === toolset ||
      chosen === 'all' ||
      (chosen === 'core' && core) ||
      (chosen === 'default' && toolset !== 'api'),
  );
}

function isNamed({ name, method = name }: ToolDeclaration, patterns: readonly string[]): boolean {
  return patterns.some((pattern) =>
    [name, method].some((text) => minimatch(text, pattern, PLAIN_GLOB)),
  );
}
