import type { Setting } from './settings';

export type AliasFlag = 'url' | 'timeout';

interface Alias {
  flag?: AliasFlag;
  variable: string;
  convert?: (text: string) => string;
}

const PYTHON_LEVELS: Record<string, string> = { warning: 'warn', critical: 'fatal' };

/** PyAnkiConnectMCP's names for our settings, so that its users can keep theirs. */
export const ALIASES: Partial<Record<Setting, Alias>> = {
  ankiConnect: { flag: 'url', variable: 'ANKICONNECT_URL' },
  apiKey: { variable: 'ANKICONNECT_API_KEY' },
  timeoutMs: {
    flag: 'timeout',
    variable: 'ANKICONNECT_TIMEOUT',
    convert: (seconds) => String(Math.round(Number(seconds) * 1000)),
  },
  readOnly: { variable: 'ANKI_MCP_READ_ONLY' },
  logLevel: {
    variable: 'ANKI_MCP_LOG_LEVEL',
    convert: (level) => PYTHON_LEVELS[level.toLowerCase()] ?? level,
  },
};
